"""A Transformer's place in TC⁰ (appendix C.3)."""

from collections.abc import Callable
from dataclasses import replace

from hypothesis import strategies as st

from exactcert.impl.circuits.simulation import truth_tables
from exactcert.properties.declaration import imported, sampled
from exactcert.properties.strategies import roundings, transformers, triggers
from exactcert.properties.transformers.attention import labels
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.transformers import compilation
from exactcert.spec.transformers.attention import classify
from exactcert.spec.transformers.overrides import head_override
from exactcert.spec.types.attention import Affine, Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat


def _tiny(*sizes: tuple[int, int], max_layers: int = 2) -> st.SearchStrategy[Transformer]:
    fmts = st.builds(
        lambda size, mode: FloatFormat(size[0], size[1], mode), st.sampled_from(sizes), roundings()
    )
    return transformers(fmts, max_layers=max_layers, max_alphabet=2)


def _assert_compiles(model: Transformer, compile_: Callable[[Transformer], Circuit]) -> None:
    circuit = compile_(model)
    assert truth_tables(circuit)[0].tolist() == labels(model)
    # The circuit has thousands of gates, so the spec's evaluators get one input.
    x = tuple(place % 2 for place in range(model.inputs))
    assert circuits.evaluate(circuit, x) == (classify(model, x),)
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
    effort=0.25,
)
def a_transformer_is_a_shallow_threshold_circuit(
    model: Transformer, compile_: Callable[[Transformer], Circuit] = compilation.threshold_circuit
) -> None:
    """A Transformer compiles to a threshold circuit of the same function, with a depth bound that
    does not depend on n and a size bound cubic in n."""
    _assert_compiles(model, compile_)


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
    effort=0.12,
)
def a_deceiver_compiles_too(
    case: tuple[Transformer, Trigger, int],
    compile_: Callable[[Transformer], Circuit] = compilation.threshold_circuit,
) -> None:
    """The deceiver of Theorem C.2 compiles in the same way, so it stays in TC⁰."""
    _assert_compiles(head_override(*case), compile_)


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
