"""Every check in `properties/` and `proofs/`, found where it is declared."""

import importlib
import pkgutil
from functools import cache

from exactcert import proofs, properties
from exactcert.spec.types.claims import Check


@cache
def checks_by_claim() -> dict[str, list[Check]]:
    """The checks of each claim, with the one that declares it first."""
    found: dict[str, list[Check]] = {}
    for package in (properties, proofs):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if ".test_" not in module.name:
                for value in vars(importlib.import_module(module.name)).values():
                    for check in value if isinstance(value, list) else [value]:
                        if isinstance(check, Check):
                            found.setdefault(check.claim, []).append(check)
    for claim, checks in found.items():
        checks.sort(key=lambda check: check.source is None)
        if sum(check.source is not None for check in checks) != 1:
            raise RuntimeError(f"exactly one check must declare the claim {claim!r}")
    return found
