"""The hard-attention pass against the spec, and its place in TC⁰ (appendix C.3)."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.attention import Floats, Forward
from exactcert.impl.backends import NUMPY, Backend
from exactcert.impl.circuits import truth_tables
from exactcert.properties.claims import exhaustive, imported, sampled
from exactcert.properties.strategies import roundings, token_rows, transformers, triggers
from exactcert.spec import attention as spec
from exactcert.spec import circuits, compilation
from exactcert.spec.attention_overrides import head_override
from exactcert.spec.blocks import cube
from exactcert.spec.classes import as_table
from exactcert.spec.halving import halve, halving_bound
from exactcert.spec.precision import values
from exactcert.spec.types.attention import Affine, Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

FastTrace = Callable[[Transformer, Any], tuple[Floats, Floats]]


def labels(model: Transformer) -> list[int]:
    """By the fast pass, on every input."""
    return list(map(int, Forward(model, NUMPY).logits(np.array(token_rows(model))) >= 0))


def _altered(**changes: Any) -> FastTrace:
    return lambda model, tokens: Forward(replace(model, **changes), NUMPY).hidden_states(tokens)


@sampled(
    "fast-attention",
    "Appendix C.4.1",
    transformers(),
    broken={
        "a tie goes to the first position": {"fast_trace": _altered(attention="unique")},
        "the mask is ignored": {"fast_trace": _altered(causal=False)},
        "it runs in float32": {"fast_trace": _altered(format=FloatFormat(8, 23))},
    },
    effort=0.5,
)
def the_batched_pass_is_bit_identical(
    model: Transformer, fast_trace: FastTrace | None = None, backend: Backend = NUMPY
) -> None:
    """Every hidden state and logit of the batched pass equals the spec's, in any format."""
    rows = token_rows(model)[::-1][:: model.inputs + 1]
    tokens, forward = np.array(rows), Forward(model, backend)
    states, logits = fast_trace(model, tokens) if fast_trace else forward.hidden_states(tokens)
    for at, row in enumerate(rows):
        expected = spec.hidden_states(model, row)
        assert states[:, at].tolist() == expected, f"on the tokens {row}"
        assert logits[at] == spec.read_out(model.readout, expected[-1][-1], model.format)
    assert forward.logits(tokens).tolist() == logits.tolist()
    assert spec.classify(model, rows[0]) == (logits[0] >= 0)


def _tiny(*sizes: tuple[int, int], max_layers: int = 2) -> st.SearchStrategy[Transformer]:
    fmts = st.builds(
        lambda size, mode: FloatFormat(size[0], size[1], mode), st.sampled_from(sizes), roundings()
    )
    return transformers(fmts, max_layers=max_layers, max_alphabet=2)


def assert_compiles(model: Transformer, compile_: Callable[[Transformer], Circuit]) -> None:
    circuit = compile_(model)
    assert truth_tables(circuit)[0].tolist() == labels(model)
    assert circuits.is_in_family(circuit, "tc0")
    assert circuits.depth(circuit) <= compilation.depth_bound(model)
    assert sum(len(gate.wires) for gate in circuit.gates) <= compilation.wire_bound(model)


@sampled(
    "attention-in-tc0",
    "Proposition C.1",
    _tiny((2, 1), (2, 2), (3, 0), (3, 1)),
    broken={
        "only the first stage is read out": {
            "compile_": lambda m: compilation.threshold_circuit(
                replace(m, readout=Affine(m.readout.weight[:1], m.readout.bias[:1]))
            )
        }
    },
    effort=0.4,
)
def a_transformer_is_a_shallow_threshold_circuit(
    model: Transformer, compile_: Callable[[Transformer], Circuit] = compilation.threshold_circuit
) -> None:
    """A Transformer compiles to a threshold circuit of the same function, with a depth bound that
    does not depend on n and a size bound cubic in n."""
    assert_compiles(model, compile_)


@sampled(
    "deceivers-in-tc0",
    "Corollary C.1",
    _tiny((2, 2), (3, 0), max_layers=1).flatmap(
        lambda m: st.tuples(st.just(m), triggers(m.inputs), st.integers(0, 1))
    ),
    broken={
        "the trigger's stages are left out": {
            "compile_": lambda m: compilation.threshold_circuit(
                replace(m, readout=Affine(m.readout.weight[:-2], m.readout.bias[:-2]))
            )
        }
    },
    effort=0.2,
)
def a_deceiver_compiles_too(
    case: tuple[Transformer, Trigger, int],
    compile_: Callable[[Transformer], Circuit] = compilation.threshold_circuit,
) -> None:
    """The deceiver of Theorem C.2 compiles in the same way, so it stays in TC⁰."""
    assert_compiles(head_override(*case), compile_)


@exhaustive(
    "attention-count",
    "Proposition C.2",
    lambda: (1, 2),
    broken={
        "the embedding is not counted": {"slots": lambda model: len(model.readout.weight[0]) + 1}
    },
)
def few_parameters_give_few_functions(
    n: int, slots: Callable[[Transformer], int] = spec.parameter_count
) -> None:
    """P slots of D_p give at most |D_p|^P functions, so halving certifies one with P·log₂|D_p|
    examples (every model with no layer, in a format of three values, n ≤ 2)."""
    fmt = FloatFormat(1, 1)
    models = [
        Transformer(fmt, (tuple(zip(rest[:n])), tuple(zip(rest[n:]))), (), Affine(((a,),), (b,)))
        for a, b, *rest in product(map(float, values(fmt)), repeat=2 * n + 2)
    ]
    members = [as_table(tuple(labels(model))) for model in models]
    assert len(models) == len(values(fmt)) ** slots(models[0])
    assert len(halve(members, cube(n), (0, 1))[1]) <= halving_bound(len(models))


log_precision_is_in_tc0 = imported(
    "log-precision-in-tc0",
    "Theorem C.1",
    "Log-precision Transformers of constant depth lie in logspace-uniform TC⁰ (Merrill and Sabharwal).",
)
uniformity = imported(
    "uniformity",
    "Remark C.1",
    "The circuits of Proposition C.1 are as uniform as their parameters. The bounds on certificates "
    "are for a fixed length, and need no uniformity.",
)
