"""Run suspected errors on their own, and describe those that hold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.audits.result import Audit, Mismatch
from exactcert.domains.protocols import Domain
from exactcert.formats.bits import as_text
from exactcert.impl.audit.batches import Batch, as_plain
from exactcert.impl.audit.comparison import MODEL, TARGET, Comparison, Outcome
from exactcert.impl.audit.loop import Example
from exactcert.models.protocols import HasGates, Model

SIDES = {MODEL: "model", TARGET: "target"}


@dataclass(frozen=True)
class Replay:
    """An input that was wrong, and what it gave when it was run again: None if it was then right."""

    example: Example
    mismatch: Mismatch | None


def replays(comparison: Comparison, model: Model, domain: Domain, wrong: Batch) -> list[Replay]:
    """Each input again. If one is right on its own, its batch mattered, and the reading is revised."""
    found = []
    for place, example in enumerate(domain.examples(wrong)):
        outcome = comparison.alone(wrong.take([place]))
        if not outcome.differs.any():
            on_trust = [at for at in SIDES if comparison.sides[at].is_on_trust]
            if on_trust:
                raise comparison.without_batches(on_trust)
            found.append(Replay(example, None))
            continue
        found.append(Replay(example, mismatch_of(outcome, model, wrong.take([place]), example)))
    return found


def mismatch_of(outcome: Outcome, model: Model, wrong: Batch, example: Example) -> Mismatch:
    """What went wrong on one input, from its outcome on its own."""
    ports = _ports(model, outcome.differs[0])
    return Mismatch(
        input=wrong.plain(0) if isinstance(example, int) else example,
        got=_label(outcome.given.labels[0], as_bits=ports is not None),
        expected=_label(outcome.wanted.labels[0], as_bits=ports is not None),
        ports=ports,
    )


def with_replays(result: Audit, found: list[Replay]) -> Audit:
    """The result, with those that held as its counterexamples."""
    return replace(
        result,
        counterexamples=[replay.example for replay in found if replay.mismatch],
        mismatches=[replay.mismatch for replay in found if replay.mismatch],
        unrepeatable=[replay.example for replay in found if not replay.mismatch],
    )


def with_reading(result: Audit, comparison: Comparison) -> Audit:
    """The result, saying how each side's outputs were read."""
    return replace(
        result,
        decided=[name for at, name in SIDES.items() if comparison.is_decided(at)],
        run_alone=[name for at, name in SIDES.items() if comparison.sides[at].runs_alone],
    )


def _label(entry: NDArray[Any], as_bits: bool) -> Any:
    entry = np.asarray(entry)
    if entry.dtype == bool:
        entry = entry.astype(int)
    if entry.size == 1:
        return as_plain(entry.item())
    return as_text(entry.ravel()) if as_bits else as_plain(entry)


def _ports(model: Model, differs: NDArray[np.bool_]) -> list[str | int] | None:
    if not isinstance(model, HasGates) or model.is_compiled:
        return None
    names = model.gates().output_names or range(len(differs))
    return [names[at] for at in np.flatnonzero(differs).tolist()]
