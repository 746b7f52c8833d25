"""Declare a claim by decorating its check.

A check takes one case and asserts. Its docstring is the claim's statement. The definitions that it
is about are keyword arguments with defaults, so that a `broken` variant can stand in for one.
"""

import inspect
import linecache
import math
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import DidNotReproduce, InvalidArgument
from hypothesis.strategies import SearchStrategy
from hypothesis.vendor.pretty import pretty

from exactcert.spec.types.claims import (
    Check,
    Evidence,
    Failure,
    Profile,
    Replacements,
    Trial,
    statement_of,
)
from exactcert.spec.types.errors import InputError

Case = TypeVar("Case")
Broken = Mapping[str, Replacements]

EXAMPLES: Mapping[Profile, int] = {"quick": 100, "thorough": 2_000}
DEVICE_EFFORT = 0.15
"""A device compiles its kernels anew for each shape of array, so it gets fewer cases."""


def sampled(
    claim: str, source: str, cases: SearchStrategy[Case], broken: Broken, effort: float = 1.0
) -> Callable[[Callable[[Case], None]], Check]:
    """Try the check on random cases. A slow check takes fewer, by an `effort` below 1."""

    def declare(check: Callable[[Case], None]) -> Check:
        def run(trial: Trial, replacements: Replacements) -> Failure | None:
            failing: list[Case] = []

            @hypothesis.seed(trial.seed)
            @_settings(trial, effort * (DEVICE_EFFORT if "backend" in replacements else 1))
            @hypothesis.given(cases)
            def attempt(case: Case) -> None:
                try:
                    check(case, **replacements)
                except Exception:
                    failing[:] = [case]
                    raise

            if trial.replay is not None:
                version = hypothesis.__version__
                attempt = hypothesis.reproduce_failure(version, trial.replay.encode())(attempt)
            try:
                attempt()
            except DidNotReproduce:
                return None
            except Exception as error:
                if failing:
                    return _failure(failing[0], error)
                if trial.replay is not None and isinstance(error, InvalidArgument):
                    raise InputError(f"--replay {trial.replay} does not encode a case") from None
                raise
            return None

        return _declared(claim, source, check, "sampled", run, broken)

    return declare


def exhaustive(
    claim: str, source: str, cases: Callable[[], Iterable[Case]], broken: Broken
) -> Callable[[Callable[[Case], None]], Check]:
    """Try the check on every case, simplest first. Its statement must give the bound."""

    def declare(check: Callable[[Case], None]) -> Check:
        def run(trial: Trial, replacements: Replacements) -> Failure | None:
            for case in cases():
                try:
                    check(case, **replacements)
                except Exception as error:
                    return _failure(case, error)
            return None

        return _declared(claim, source, check, "exhaustive", run, broken)

    return declare


def _declared(
    claim: str,
    source: str,
    check: Callable[..., None],
    evidence: Evidence,
    run: Callable[[Trial, Replacements], Failure | None],
    broken: Broken,
) -> Check:
    parts = frozenset(inspect.signature(check).parameters)
    return Check(claim, source, statement_of(check), evidence, run, broken, parts)


def imported(claim: str, source: str, statement: str) -> Check:
    """A result that is cited, or a conjecture. Nothing here is evidence for it."""
    return Check(claim, source, statement, "imported", None, {})


def _settings(trial: Trial, effort: float) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=math.ceil(EXAMPLES[trial.profile] * effort),
        phases=[Phase.generate, Phase.shrink] if trial.shrink else [Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=True,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
        verbosity=Verbosity.normal,
    )


def _failure(case: object, error: Exception) -> Failure:
    reason = f"{type(error).__name__}: {error}"
    shown = pretty(case) if len(repr(case)) > 200 else repr(case)
    if isinstance(error, AssertionError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        lines = linecache.getlines(frame.filename)[(frame.lineno or 1) - 1 : frame.end_lineno]
        reason = "assert " + " ".join(map(str.strip, lines)).removeprefix("assert ")
        shown += f": {error}" if error.args else ""
    notes = "\n".join(getattr(error, "__notes__", ()))
    encoded = re.search(r"@reproduce_failure\('[^']*', b'([^']*)'\)", notes)
    return Failure(shown, reason, encoded[1] if encoded else None)


CHAPTER = "Depth ceiling"
