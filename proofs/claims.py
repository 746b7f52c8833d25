"""Add a proof to a claim by decorating the function that states its obligation."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import z3
from typeguard import suppress_type_checks

from exactcert.spec.types.claims import Check, Failure, Replacements, Trial

TIMEOUT_MILLISECONDS = 20_000


@dataclass(frozen=True)
class Obligation:
    """For all values of the variables, the premises imply the conclusion."""

    premises: list[z3.BoolRef]
    conclusion: z3.BoolRef


def proved(
    claim: str, broken: Mapping[str, Replacements], source: str | None = None
) -> Callable[[Callable[[], Obligation]], Check]:
    """Discharge the obligation with Z3. Give a `source` only if no property declares the claim."""

    def declare(state: Callable[[], Obligation]) -> Check:
        def run(trial: Trial, replacements: Replacements) -> Failure | None:
            # The spec is annotated for numbers, and here it runs on symbols.
            with suppress_type_checks():
                return _discharge(state(**replacements))

        statement = " ".join(inspect.cleandoc(state.__doc__ or "").split())
        return Check(claim, source, statement, "proved", run, broken)

    return declare


def _discharge(obligation: Obligation) -> Failure | None:
    solver = z3.Solver()
    solver.set(timeout=TIMEOUT_MILLISECONDS)
    solver.add(*obligation.premises)
    if solver.check() != z3.sat:
        return Failure("none", "the premises were not shown to be satisfiable")
    verdict = solver.check(z3.Not(obligation.conclusion))
    if verdict == z3.sat:
        return Failure(str(solver.model()), f"refuted: {obligation.conclusion}")
    return None if verdict == z3.unsat else Failure("none", f"unknown: {solver.reason_unknown()}")
