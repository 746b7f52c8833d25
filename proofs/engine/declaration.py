"""Declare a proof by decorating it.

A proof takes a `Path`, makes symbols, assumes its premises and asserts, as a property does. It holds
if no path fails an assertion and some path reaches the end, which shows the premises satisfiable.
"""

import traceback
from collections.abc import Callable, Mapping
from typing import Any

from typeguard import suppress_type_checks

from exactcert.proofs.engine.symbols import Impossible, Path, Unknown
from exactcert.spec.types.claims import Check, Failure, Replacements, Trial, statement_of

Proof = Callable[[Path], None]
Function = Callable[..., Any]
"""One of the spec's functions, run on symbols."""


def proved(
    claim: str, broken: Mapping[str, Replacements], source: str | None = None
) -> Callable[[Proof], Check]:
    """Give a `source` only if no other check declares the claim."""

    def declare(proof: Proof) -> Check:
        def run(trial: Trial, replacements: Replacements) -> Failure | None:
            # The spec is annotated for numbers, and here it runs on symbols.
            with suppress_type_checks():
                return _on_every_path(lambda path: proof(path, **replacements))

        return Check(claim, source, statement_of(proof), "proved", run, broken)

    return declare


def _on_every_path(proof: Proof) -> Failure | None:
    pending: list[list[bool]] = [[]]
    finished = 0
    while pending:
        path = Path(pending.pop())
        try:
            proof(path)
            finished += 1
        except Impossible:
            pass
        except Unknown as unknown:
            return Failure("none", f"unknown: {unknown}")
        except AssertionError as error:
            path.solver.check()
            return Failure(
                str(path.solver.model()), str(traceback.extract_tb(error.__traceback__)[-1].line)
            )
        except Exception as error:
            return Failure("none", f"{type(error).__name__}: {error}")
        pending += path.alternatives
    return None if finished else Failure("none", "the premises cannot be satisfied")
