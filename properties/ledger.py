"""Every check that ships with the package, found where it is declared."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from types import ModuleType

from exactcert.spec.types.claims import Check, Failure, Trial
from exactcert.spec.types.errors import InputError

PACKAGES = ("exactcert.properties", "exactcert.proofs", "exactcert.claims")
"""Where checks are declared. The last holds those that call the public functions."""


@cache
def checks_by_claim() -> dict[str, list[Check]]:
    """The checks of each claim, with the one that declares it first."""
    return by_claim(check for module in _modules() for check in checks_in(module))


def checks_in(module: ModuleType) -> Iterator[Check]:
    """The checks that a module holds, each under its own name or in a list."""
    for value in vars(module).values():
        candidates = value if isinstance(value, list) else [value]
        yield from (check for check in candidates if isinstance(check, Check))


def by_claim(checks: Iterable[Check]) -> dict[str, list[Check]]:
    """Group checks by claim, and insist that each claim is declared once."""
    grouped: dict[str, list[Check]] = {}
    for check in checks:
        known = grouped.setdefault(check.claim, [])
        if check not in known:
            known.append(check)
    for claim, group in grouped.items():
        group.sort(key=lambda check: check.source is None)
        declarations = sum(check.source is not None for check in group)
        if declarations != 1:
            raise InputError(
                f"exactly one check of the claim {claim!r} must give a source, not {declarations}"
            )
    return grouped


def unless_rejected(check: Check, mistake: str, seed: int = 0) -> Failure | None:
    """None if an assertion of the check rejects that broken variant, and otherwise a failure."""
    assert check.run is not None
    failure = check.run(Trial("thorough", seed, shrink=False), check.broken[mistake])
    if failure is None:
        return Failure("none", f"the broken variant {mistake!r} passes the check too")
    if not failure.reason.startswith("assert"):
        reason = f"the broken variant {mistake!r} must be wrong, but it crashes: {failure.reason}"
        return Failure(failure.counterexample, reason)
    return None


def _modules() -> Iterator[ModuleType]:
    for name in PACKAGES:
        package = importlib.import_module(name)
        for module in pkgutil.walk_packages(package.__path__, f"{name}."):
            if ".test_" not in module.name:
                yield importlib.import_module(module.name)
