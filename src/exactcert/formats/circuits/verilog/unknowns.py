"""An x or a z is harmless if no output depends on it, as in a case that never occurs."""

from exactcert.formats.bits import as_text
from exactcert.impl.circuits.sat import accepted_input
from exactcert.impl.runtime.deadline import NO_LIMIT, OutOfTime
from exactcert.spec.circuits.netlists import instantiate
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.errors import InputError

MOST_SECONDS = 30


def require_known_outputs(circuit: Circuit, inputs: int) -> None:
    """Refuse a circuit whose outputs depend on its unknowns, which follow its true inputs."""
    draft = Draft(circuit.inputs)
    zeros = [draft.add("or", [])] * (circuit.inputs - inputs)
    with_zeros = instantiate(draft, circuit, [*range(inputs), *zeros])
    with_any = instantiate(draft, circuit, range(circuit.inputs))
    pairs = zip(with_zeros, with_any, strict=True)
    changes = draft.circuit(*[draft.add("xor", pair) for pair in pairs])
    try:
        example = accepted_input(changes, NO_LIMIT.share(1, MOST_SECONDS))
    except OutOfTime:
        raise InputError(
            f"it has an x or z value, and {MOST_SECONDS} s did not show that no output depends on it"
        ) from None
    if example is not None:
        assert circuit.output_names is not None
        name = circuit.output_names[evaluate(changes, example).index(1)]
        where = f" on input {as_text(example[:inputs])[:200]}" if inputs else ""
        raise InputError(
            f"output {name!r} is x or z{where}; give it a value in every case, with no index out of "
            "range and no division by 0"
        )
