"""Declare a claim by decorating its check.

A check takes one case and asserts. Its docstring is the claim's statement. The definitions and the
fast code that it is about are keyword arguments with defaults, so that a `broken` variant can stand
in for one. A variant never replaces a part of the check itself, which would show nothing.
"""

import inspect
import linecache
import math
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import DidNotReproduce, InvalidArgument
from hypothesis.strategies import SearchStrategy
from hypothesis.vendor.pretty import pretty

from exactcert.properties.guard import guarded_spec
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
Body = Callable[..., object]
"""The function under the decorator."""

CHAPTER = "Depth ceiling"
"""The source of the claims of *The Transformer Depth Ceiling*."""

EXAMPLES: Mapping[Profile, int] = {"quick": 100, "thorough": 2_000}
DEVICE_EFFORT = 0.15
"""A device compiles its kernels anew for each shape of array, so it gets fewer cases."""

LONGEST_ONE_LINE_CASE = 200
NO_CASE = "none, since no case could be made"


def sampled(
    claim: str,
    source: str | None,
    cases: SearchStrategy[Case],
    broken: Broken | None = None,
    effort: float = 1.0,
    trusts: tuple[str, ...] = (),
) -> Callable[[Callable[[Case], None]], Check]:
    """Try the check on random cases. A slow check takes fewer, by an `effort` below 1.

    A further check of a claim that is declared elsewhere has None as its `source`.
    """
    if not isinstance(cases, SearchStrategy):
        raise InputError(f"the cases of {claim!r} must be a Hypothesis strategy")

    def declare(body: Callable[[Case], None]) -> Check:
        run = partial(_try_some, body, cases, effort)
        return _declared(claim, source, body, "sampled", run, broken or {}, trusts)

    return declare


def exhaustive(
    claim: str,
    source: str | None,
    cases: Callable[[], Iterable[Case]],
    broken: Broken | None = None,
    trusts: tuple[str, ...] = (),
) -> Callable[[Callable[[Case], None]], Check]:
    """Try the check on every case, simplest first. Its statement must give the bound."""
    if not callable(cases):
        raise InputError(f"the cases of {claim!r} must be a function that lists them")

    def declare(body: Callable[[Case], None]) -> Check:
        run = partial(_try_all, body, cases)
        return _declared(claim, source, body, "exhaustive", run, broken or {}, trusts)

    return declare


def imported(claim: str, source: str, statement: str) -> Check:
    """A result that is cited, or a conjecture. Nothing here is evidence for it."""
    return Check(claim, source, statement, "imported", run=None, broken={})


def _declared(
    claim: str,
    source: str | None,
    body: Body,
    evidence: Evidence,
    run: Callable[[Trial, Replacements], Failure | None],
    broken: Broken,
    trusts: tuple[str, ...],
) -> Check:
    statement = statement_of(body)
    if not statement:
        raise InputError(f"the check of {claim!r} needs a docstring that states the claim")
    parts = frozenset(list(inspect.signature(body).parameters)[1:])
    for mistake, replacements in broken.items():
        if not isinstance(replacements, Mapping) or not replacements.keys() <= parts:
            raise InputError(
                f"the broken variant {mistake!r} of {claim!r} must map keyword arguments of the "
                f"check to what replaces them; it has {', '.join(sorted(parts)) or 'none'}"
            )
    return Check(claim, source, statement, evidence, run, broken, parts, trusts)


def _try_one(body: Body, case: object, replacements: Replacements) -> None:
    if body(case, **replacements) is not None:
        raise TypeError("a check must assert, and this one returns a value")


def _try_all(
    body: Body, cases: Callable[[], Iterable[Any]], trial: Trial, replacements: Replacements
) -> Failure | None:
    latest: list[object] = []
    try:
        with guarded_spec() as start_case:
            for case in list(cases()):
                latest = [case]
                start_case()
                _try_one(body, case, replacements)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return _failure(latest, error)
    return None if latest else Failure(NO_CASE, "the list of cases is empty")


def _try_some(
    body: Body, cases: SearchStrategy[Any], effort: float, trial: Trial, replacements: Replacements
) -> Failure | None:
    failing: list[object] = []
    if "backend" in replacements:
        effort *= DEVICE_EFFORT

    @hypothesis.seed(trial.seed)
    @_settings(trial, effort)
    @hypothesis.given(cases)
    def attempt(case: object) -> None:
        start_case()
        try:
            _try_one(body, case, replacements)
        except BaseException:
            failing[:] = [case]
            raise

    if trial.replay is not None:
        replaying = hypothesis.reproduce_failure(hypothesis.__version__, trial.replay.encode())
        attempt = replaying(attempt)
    try:
        with guarded_spec() as start_case:
            attempt()
    except DidNotReproduce:
        return None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if trial.replay is not None and isinstance(error, InvalidArgument):
            raise InputError(f"`replay` {trial.replay} does not encode a case") from None
        return _failure(failing, error)
    return None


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


def _failure(cases: list[object], error: BaseException) -> Failure:
    """The failure on the one case given. With none, the error came from making the cases."""
    shown = _shown(cases[0]) if cases else NO_CASE
    reason = f"{type(error).__name__}: {error}"
    if isinstance(error, AssertionError):
        reason = _failed_assertion(error)
        if error.args:
            shown += f": {error}"
    notes = "\n".join(getattr(error, "__notes__", ()))
    encoded = re.search(r"@reproduce_failure\('[^']*', b'([^']*)'\)", notes)
    return Failure(shown, reason, encoded[1] if encoded else None)


def _shown(case: object) -> str:
    return pretty(case) if len(repr(case)) > LONGEST_ONE_LINE_CASE else repr(case)


def _failed_assertion(error: AssertionError) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    first = (frame.lineno or 1) - 1
    lines = linecache.getlines(frame.filename)[first : frame.end_lineno]
    return "assert " + " ".join(map(str.strip, lines)).removeprefix("assert ")
