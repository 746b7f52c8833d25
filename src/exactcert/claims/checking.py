"""List the claims of the ledger, and run their checks."""

import difflib
import multiprocessing
import shlex
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, get_args

from hypothesis.configuration import set_hypothesis_home_dir

from exactcert.claims.kernels import kernels_in
from exactcert.formats.files import PathLike
from exactcert.impl.runtime.backends import Backend, backend_named
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.properties.ledger import checks_by_claim
from exactcert.spec.types.claims import Check, Evidence, Failure, Profile, Trial
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True)
class ClaimResult:
    id: str
    source: str
    statement: str
    evidence: list[Evidence]
    status: Literal["passed", "failed", "skipped", "not-run"] = "not-run"
    counterexample: str | None = None
    reason: str | None = None
    replay: str | None = None
    """The command that shows the failure again."""


@dataclass(frozen=True)
class Ledger:
    claims: list[ClaimResult]

    @property
    def holds(self) -> bool:
        return all(claim.status in ("passed", "skipped") for claim in self.claims)


@dataclass(frozen=True)
class _Setting:
    trial: Trial
    backend: str | Backend
    impl: str | None
    folder: Path

    @cached_property
    def replacements(self) -> dict[str, object]:
        parts: dict[str, object] = dict(kernels_in(self.impl, self.folder)) if self.impl else {}
        return (
            parts if self.backend == "numpy" else parts | {"backend": backend_named(self.backend)}
        )

    def flags(self, failure: Failure) -> list[str]:
        flags = [f"--replay={failure.replay}"] if failure.replay else []
        flags += ["--backend", str(self.backend)] if self.backend in ("jax", "cupy") else []
        return flags + (["--impl", self.impl] if self.impl else [])


def list_claims(*claims: str) -> Ledger:
    """The claims with those ids or sources, or all of them. Nothing is run."""
    known = [
        ClaimResult(claim, str(checks[0].source), checks[0].statement, _evidence(checks))
        for claim, checks in checks_by_claim().items()
    ]
    names = {name.casefold(): name for claim in known for name in (claim.id, claim.source)}
    wanted = {name.strip().casefold() for name in claims}
    for name in sorted(wanted - set(names)):
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"did you mean {names[close[0]]!r}?" if close else "see `exactcert check --list`"
        raise InputError(f"there is no claim {name!r}; {hint}")
    return Ledger([c for c in known if not wanted or wanted & {c.id, c.source.casefold()}])


def check(
    *claims: str,
    profile: Profile = "quick",
    seed: int = 0,
    replay: str | None = None,
    backend: str | Backend = "numpy",
    impl: PathLike | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> Ledger:
    """Run the checks of the claims with those ids or sources, or of all of them.

    `impl` names a module or file whose kernels are checked in place of ours. With it, or with a
    `backend` other than NumPy, the claims that it does not touch are skipped. Ctrl-C leaves the
    unfinished claims `not-run`.
    """
    if not __debug__:
        raise InputError("Python's -O removes the assertions that the checks are made of")
    if profile not in get_args(Profile):
        raise InputError(f"the profile is 'quick' or 'thorough', not {profile!r}")
    chosen = list_claims(*claims).claims
    if replay is not None and len(chosen) != 1:
        raise InputError("--replay needs the one claim that failed")
    setting = _Setting(
        Trial(profile, seed, replay=replay),
        backend,
        None if impl is None else str(impl),
        Path.cwd(),
    )
    parts = setting.replacements
    if impl and not any(
        parts.keys() - {"backend"} & c.parts
        for claim in chosen
        for c in checks_by_claim()[claim.id]
    ):
        raise InputError(f"{impl} defines no kernel that these claims check")
    finished: dict[str, ClaimResult] = {}
    is_portable = impl is None and backend == "numpy"
    with suppress(KeyboardInterrupt):
        for result in _run_all(chosen, setting, workers if is_portable else 1):
            finished[result.id] = result
            progress("Checking claims", len(finished) / len(chosen))
    return Ledger([finished.get(claim.id, claim) for claim in chosen])


def _evidence(checks: Sequence[Check]) -> list[Evidence]:
    return [kind for kind in get_args(Evidence) if any(c.evidence == kind for c in checks)]


def _run_all(
    claims: Sequence[ClaimResult], setting: _Setting, workers: int
) -> Iterator[ClaimResult]:
    run = partial(_run, setting=setting)
    # A worker takes as long to start as a few claims take to check.
    workers = min(workers, len(claims) // 4)
    if workers <= 1:
        yield from map(run, claims)
        return
    ignore_interrupt = (signal.SIGINT, signal.SIG_IGN)
    with multiprocessing.get_context("spawn").Pool(
        workers, signal.signal, ignore_interrupt
    ) as pool:
        yield from pool.imap_unordered(run, claims)


def _run(claim: ClaimResult, setting: _Setting) -> ClaimResult:
    parts, checks = setting.replacements, checks_by_claim()[claim.id]
    if wanted := parts.keys() - {"backend"} or parts.keys():
        checks = [check for check in checks if check.parts & wanted]
    runs = [
        partial(c.run, setting.trial, {p: parts[p] for p in c.parts & parts.keys()})
        for c in checks
        if c.run
    ]
    if not runs:
        return replace(claim, status="skipped")
    # Hypothesis would otherwise leave its cache in the user's working folder.
    with tempfile.TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            failure = next(filter(None, (run() for run in runs)), None)
        finally:
            set_hypothesis_home_dir(None)
    if failure is None:
        return replace(claim, status="passed")
    replay = shlex.join(["exactcert", "check", claim.id, *setting.flags(failure)])
    return replace(
        claim,
        status="failed",
        counterexample=failure.counterexample,
        reason=failure.reason,
        replay=replay,
    )
