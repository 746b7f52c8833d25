"""Declare a proof by decorating it. Its docstring is its statement.

A proof takes a `Path`, makes symbols, assumes its premises and asserts, as a property does. It holds
if no path fails an assertion and some path reaches the end with premises that can be satisfied.
"""

import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from contextvars import copy_context
from functools import partial
from typing import Any, cast

from typeguard import suppress_type_checks

from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Closed, Path, Search
from exactcert.proofs.engine.stand_ins import lent_to_the_spec
from exactcert.proofs.engine.symbols import Unknown
from exactcert.spec.types.claims import Check, Evidence, Failure, Replacements, Trial, statement_of

Proof = Callable[[Path], None]

ENGINE = "Z3, and the symbolic execution in proofs/engine"
INDUCTION = "the induction rule, and that a generator in the spec treats each item on its own"


def _declared(
    evidence: Evidence,
    claim: str,
    source: str | None = None,
    *,
    about: Sequence[Callable[..., Any]],
    broken: Mapping[str, Edit],
    trusts: Sequence[str] = (),
) -> Callable[[Proof], Check]:
    def declare(proof: Proof) -> Check:
        return Check(
            claim,
            source,
            statement_of(proof),
            evidence,
            run=partial(_run, proof),
            broken={mistake: {"edit": edit} for mistake, edit in broken.items()},
            trusts=(*trusts, ENGINE),
            about=tuple(about),
        )

    return declare


proved = partial(_declared, "proved")
"""A claim of its own, whose whole statement is shown. `about` names every function that it runs."""
lemma = partial(_declared, "lemma")
"""A step toward a claim. `trusts` says what is left between the step and the claim."""
exhaustive = partial(_declared, "exhaustive")
"""A claim on symbols, for each shape within the bound that the statement gives."""


def _run(proof: Proof, _: Trial, replacements: Replacements) -> Failure | None:
    with ExitStack() as stack:
        if "edit" in replacements:
            stack.enter_context(cast(Edit, replacements["edit"]).applied())
        # The spec is annotated for numbers, and here it runs on symbols.
        stack.enter_context(suppress_type_checks())
        stack.enter_context(lent_to_the_spec())
        try:
            return _on_every_path(proof)
        except Unknown as unknown:
            return Failure("none", f"unknown: {unknown}")


def _on_every_path(proof: Proof) -> Failure | None:
    is_satisfiable = False
    for path in Search().paths():
        try:
            # Each path starts with no induction under way.
            copy_context().run(proof, path)
        except Closed:
            continue
        except Unknown:
            raise
        except Exception as error:
            if (example := path.example()) is not None:
                return Failure(example, _reason(error))
        is_satisfiable = is_satisfiable or path.example() is not None
    return None if is_satisfiable else Failure("none", "the premises cannot be satisfied")


def _reason(error: Exception) -> str:
    if isinstance(error, AssertionError):
        return str(traceback.extract_tb(error.__traceback__)[-1].line)
    return f"{type(error).__name__}: {error}"
