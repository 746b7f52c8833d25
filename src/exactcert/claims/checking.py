"""`check` and `list_claims`, with their result."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from exactcert.claims.running import Job, Outcomes
from exactcert.formats.files import PathLike
from exactcert.impl.runtime.backends import Backend
from exactcert.progress import ProgressLike, progress_display
from exactcert.results import Judgement, Status
from exactcert.spec.types.claims import Check, Evidence, Profile, Trial
from exactcert.spec.types.errors import InputError

ClaimStatus = Literal["passed", "failed", "skipped", "not-run"]


@dataclass(frozen=True)
class CheckResult:
    """One piece of evidence for a claim: what it shows itself, and what it assumes."""

    evidence: Evidence
    statement: str
    trusts: list[str]
    status: ClaimStatus = "not-run"


@dataclass(frozen=True)
class ClaimResult:
    """A claim of the ledger. `evidence` and `checks` hold only the checks that were asked for."""

    id: str
    source: str
    statement: str
    evidence: list[Evidence]
    status: ClaimStatus = "not-run"
    counterexample: str | None = None
    reason: str | None = None
    replay: str | None = None
    """The command that shows the failure again."""
    checks: list[CheckResult] = field(default_factory=list)


@dataclass(frozen=True)
class Ledger(Judgement):
    """Claims with their status. It is false if one failed, or if a run stopped before the end."""

    claims: list[ClaimResult]
    was_run: bool = True
    """False for a plain list of the claims."""

    @property
    def holds(self) -> bool:
        """Every claim has passed, or has nothing to run."""
        return all(claim.status in ("passed", "skipped") for claim in self.claims)

    @property
    def exit_status(self) -> Status:
        """1 if a claim failed, and 3 if one was left unfinished."""
        if any(claim.status == "failed" for claim in self.claims):
            return Status.DOES_NOT_HOLD
        return Status.DONE if self.holds or not self.was_run else Status.UNDECIDED

    def lines(self) -> Iterator[str]:
        """A line for each claim, then each failure, then the totals."""
        listed = [claim for claim in self.claims if claim.status != "skipped"] or self.claims
        id_width = max(len(claim.id) for claim in listed)
        source_width = max(len(claim.source) for claim in listed)
        for claim in listed:
            status = f"{claim.status:8}" if self.was_run else ""
            evidence = ", ".join(claim.evidence)
            yield f"{status}{claim.id:{id_width}}  {claim.source:{source_width}}  {evidence}"
        for claim in self.claims:
            if claim.status == "failed":
                yield from _failure_lines(claim)
        if self.was_run:
            counts = Counter(claim.status for claim in self.claims)
            totals = [f"{counts[status]} {status}" for status in ("passed", "failed", "skipped")]
            if counts["not-run"]:
                totals.append(f"{counts['not-run']} not run")
            yield ", ".join(totals)


def list_claims(
    *names: str, evidence: Evidence | None = None, claims: PathLike | None = None
) -> Ledger:
    """The claims that `check` would run with these arguments. Nothing is run."""
    job = Job(_as_text(claims), evidence)
    listed = [_unfinished(job, claim, job.listed(claim)) for claim in _chosen(job, names)]
    return Ledger(listed, was_run=False)


def check(
    *names: str,
    profile: Profile = "quick",
    seed: int = 0,
    replay: str | None = None,
    backend: str | Backend = "numpy",
    impl: PathLike | None = None,
    evidence: Evidence | None = None,
    claims: PathLike | None = None,
    workers: int = 1,
    progress: ProgressLike = False,
) -> Ledger:
    """Run the checks of the claims with those ids or sources, or of all of them.

    `evidence` keeps only the checks of that kind. `claims` names a module or file whose claims are
    run in place of ours, and `impl` one whose kernels are checked in place of ours. With `impl`, or
    with a `backend` other than NumPy, the claims that it does not touch are skipped. Ctrl-C leaves
    the unfinished claims `not-run`.
    """
    if not __debug__:
        raise InputError("Python's -O removes the assertions that the checks are made of")
    if profile not in get_args(Profile):
        raise InputError(f"`profile` is 'quick' or 'thorough', not {profile!r}")
    trial = Trial(profile, seed, replay=replay)
    job = Job(_as_text(claims), evidence, trial, backend, _as_text(impl))
    chosen = _chosen(job, names)
    if replay is not None and len(chosen) != 1:
        raise InputError("`replay` needs the one claim that failed")
    if impl is not None and not any(map(job.to_run, chosen)):
        raise InputError(f"{impl} defines no kernel that these claims check")
    results = {
        claim: _unfinished(job, claim, job.to_run(claim) or job.listed(claim)) for claim in chosen
    }
    with progress_display(progress) as tell, suppress(KeyboardInterrupt):
        for done, (claim, outcomes) in enumerate(job.run_all(chosen, workers), 1):
            results[claim] = _finished(job, results[claim], outcomes)
            tell("Checking claims", done / len(chosen))
    return Ledger(list(results.values()))


def _as_text(path: PathLike | None) -> str | None:
    return None if path is None else str(path)


def _chosen(job: Job, names: Sequence[str]) -> list[str]:
    """The ids of the claims that the names mean, and that have the evidence asked for."""
    if job.evidence not in (None, *get_args(Evidence)):
        kinds = ", ".join(get_args(Evidence))
        raise InputError(f"`evidence` is one of {kinds}, not {job.evidence!r}")
    names_of = {claim: (claim, str(checks[0].source)) for claim, checks in job.ledger.items()}
    spellings = {name.casefold(): name for pair in names_of.values() for name in pair}
    wanted = {name.strip().casefold() for name in names} or set(spellings)
    for name in sorted(wanted - set(spellings)):
        close = difflib.get_close_matches(name, spellings, n=1)
        hint = f"did you mean {spellings[close[0]]!r}?" if close else "see `exactcert check --list`"
        raise InputError(f"there is no claim {name!r}; {hint}")
    named = [claim for claim, pair in names_of.items() if wanted & set(map(str.casefold, pair))]
    chosen = [claim for claim in named if job.listed(claim)]
    if not chosen:
        raise InputError(f"none of these claims has a check of the kind {job.evidence!r}")
    return chosen


def _unfinished(job: Job, claim: str, checks: Sequence[Check]) -> ClaimResult:
    declaration = job.ledger[claim][0]
    kinds = {check.evidence for check in checks}
    return ClaimResult(
        id=claim,
        source=str(declaration.source),
        statement=declaration.statement,
        evidence=[kind for kind in get_args(Evidence) if kind in kinds],
        checks=[CheckResult(c.evidence, c.statement, list(c.trusts)) for c in checks],
    )


def _finished(job: Job, claim: ClaimResult, outcomes: Outcomes) -> ClaimResult:
    if not outcomes:
        skipped = [replace(check, status="skipped") for check in claim.checks]
        return replace(claim, status="skipped", checks=skipped)
    checks = list(claim.checks)
    for at, outcome in enumerate(outcomes):
        checks[at] = replace(checks[at], status="passed" if outcome is None else "failed")
    failure = outcomes[-1]
    if failure is None:
        return replace(claim, status="passed", checks=checks)
    return replace(
        claim,
        status="failed",
        counterexample=failure.counterexample,
        reason=failure.reason,
        replay=job.replay_command(claim.id, failure),
        checks=checks,
    )


def _failure_lines(claim: ClaimResult) -> Iterator[str]:
    [failed] = [check for check in claim.checks if check.status == "failed"]
    yield ""
    yield f"{claim.id}: {failed.statement}"
    yield from f"  Fails at: {claim.reason}".splitlines()
    yield from f"  Counterexample: {claim.counterexample}".splitlines()
    yield f"  Replay: {claim.replay}"
