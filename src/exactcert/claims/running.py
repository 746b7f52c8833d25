"""Find the checks that a run of `check` asks for, and run them, in several processes if it can."""

import multiprocessing
import shlex
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from exactcert.claims.kernels import kernels_in
from exactcert.impl.runtime.backends import Backend, backend_named
from exactcert.models.isolation import Namespace
from exactcert.properties.ledger import by_claim, checks_by_claim, checks_in, unless_rejected
from exactcert.spec.types.claims import Check, Evidence, Failure, Trial
from exactcert.spec.types.errors import InputError

CLAIMS_A_WORKER = 4
"""A worker takes about as long to start as this many claims take to check."""

Outcomes = list[Failure | None]
"""For each check of a claim in turn, up to the first that fails."""


@dataclass(frozen=True)
class Job:
    """Whose claims are checked, by which evidence, on whose kernels, and how hard."""

    claims: str | None = None
    evidence: Evidence | None = None
    trial: Trial = field(default_factory=Trial)
    backend: str | Backend = "numpy"
    impl: str | None = None
    folder: Path = field(default_factory=Path.cwd)

    @cached_property
    def _namespace(self) -> Namespace | None:
        return None if self.claims is None else Namespace(self.claims, self.folder)

    @cached_property
    def ledger(self) -> dict[str, list[Check]]:
        """The checks of each claim: ours, or those in the user's file."""
        if self._namespace is None:
            return checks_by_claim()
        found = by_claim(checks_in(self._namespace.load()))
        if not found:
            raise InputError(
                f"{self.claims} declares no claim; use the decorators in exactcert.claims"
            )
        return found

    @cached_property
    def replacements(self) -> dict[str, object]:
        """The user's kernels and backend, by the keywords under which checks take them."""
        parts: dict[str, object] = {}
        if self.impl is not None:
            parts.update(kernels_in(self.impl, self.folder))
        if self.backend != "numpy":
            parts["backend"] = backend_named(self.backend)
        return parts

    def listed(self, claim: str) -> list[Check]:
        """The claim's checks that give the kind of evidence asked for."""
        return [check for check in self.ledger[claim] if self.evidence in (None, check.evidence)]

    def to_run(self, claim: str) -> list[Check]:
        """Those of the listed checks that can run, and that reach the kernels or the backend."""
        checks = [check for check in self.listed(claim) if check.run is not None]
        under_test = set(self.replacements)
        if self.impl is not None:
            under_test.discard("backend")
        if not under_test:
            return checks
        return [check for check in checks if check.parts & under_test]

    def run_all(self, claims: Sequence[str], workers: int) -> Iterator[tuple[str, Outcomes]]:
        """Each claim with its outcomes, as it finishes."""
        workers = min(workers, len(claims) // CLAIMS_A_WORKER)
        # A user's code is loaded once, and a device is not shared.
        if workers <= 1 or self.claims is not None or self.replacements:
            yield from map(self._run_claim, claims)
            return
        without_caches = replace(self)
        ignore_interrupt = (signal.SIGINT, signal.SIG_IGN)
        spawning = multiprocessing.get_context("spawn")
        with spawning.Pool(workers, signal.signal, ignore_interrupt) as pool:
            yield from pool.imap_unordered(without_caches._run_claim, claims)
            pool.close()
            pool.join()

    def _run_claim(self, claim: str) -> tuple[str, Outcomes]:
        outcomes: Outcomes = []
        with _scratch_for_hypothesis(), self._namespace or nullcontext():
            for check in self.to_run(claim):
                outcomes.append(self._run_check(check))
                if outcomes[-1] is not None:
                    break
        return claim, outcomes

    def _run_check(self, check: Check) -> Failure | None:
        assert check.run is not None
        parts = {name: part for name, part in self.replacements.items() if name in check.parts}
        failure = check.run(self.trial, parts)
        # Our own broken variants run under pytest. A user's have no other place.
        if failure is None and self.claims is not None and self.trial.replay is None:
            failures = (unless_rejected(check, name, self.trial.seed) for name in check.broken)
            return next(filter(None, failures), None)
        return failure

    def replay_command(self, claim: str, failure: Failure) -> str:
        """The command that shows the failure again."""
        words = ["exactcert", "check", claim]
        if failure.replay is not None:
            words.append(f"--replay={failure.replay}")
        elif self.trial.seed:
            words.append(f"--seed={self.trial.seed}")
        if isinstance(self.backend, str) and self.backend != "numpy":
            words += ["--backend", self.backend]
        flags = {"--evidence": self.evidence, "--impl": self.impl, "--claims": self.claims}
        for flag, value in flags.items():
            if value is not None:
                words += [flag, value]
        return shlex.join(words)


@contextmanager
def _scratch_for_hypothesis() -> Iterator[None]:
    """Hypothesis would otherwise leave its cache in the user's working folder."""
    with tempfile.TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)
