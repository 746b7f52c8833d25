"""The form in which `properties/` and `proofs/` hand their checks to the ledger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

Evidence = Literal["proved", "lemma", "exhaustive", "sampled", "imported"]
"""From the strongest to the weakest. A lemma proves one step, and never the claim itself."""

Profile = Literal["quick", "thorough"]

Replacements = Mapping[str, object]
"""Parts of a check to swap out, by the name of the keyword argument that holds each."""


@dataclass(frozen=True)
class Trial:
    """How to run a check."""

    profile: Profile = "quick"
    seed: int = 0
    shrink: bool = True
    replay: str | None = None
    """Try only the case that an earlier failure encoded."""


@dataclass(frozen=True)
class Failure:
    """The case on which a check fails, why, and how `Trial.replay` encodes the case."""

    counterexample: str
    reason: str
    replay: str | None = None


@dataclass(frozen=True)
class Check:
    """Evidence for a claim. The one check that names a `source` declares the claim."""

    claim: str
    source: str | None
    statement: str
    evidence: Evidence
    run: Callable[[Trial, Replacements], Failure | None] | None
    """None for a result that is only cited."""
    broken: Mapping[str, Replacements]
    """Deliberate mistakes, by description. The check must reject each one."""
    parts: frozenset[str] = frozenset()
    """The keyword arguments that can be replaced."""
    trusts: tuple[str, ...] = ()
    """What the check assumes and does not itself show."""
    about: tuple[Callable[..., object], ...] = ()
    """The functions of the spec that a proof runs, so that breaking one must break the proof."""


def statement_of(check: Callable[..., object]) -> str:
    """The docstring of a check, on one line."""
    return " ".join((check.__doc__ or "").split())
