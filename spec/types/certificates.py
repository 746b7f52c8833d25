"""A certificate, together with what is known of the smallest one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cover:
    """Points that meet every error set. Points and hypotheses are given by position."""

    points: tuple[int, ...]
    lower_bound: int
    witness: tuple[int, ...] | None = None
    """As many hypotheses as there are points, no two with an error in common."""

    @property
    def optimal(self) -> bool:
        return len(self.points) == self.lower_bound


Name = str | int
"""What the user calls an example or a hypothesis."""


@dataclass(frozen=True)
class Certificate:
    """A cover in the user's own names, with the class and the domain for which it holds."""

    size: int
    lower_bound: int
    optimal: bool
    examples: list[Name]
    indistinguishable: list[Name]
    """Hypotheses with no error on this domain, which no example can rule out."""
    witness: list[Name] | None
    """One hypothesis an example, no two with an error in common: a proof that fewer cannot do."""
    method: str
    mistakes: int
    epsilon: str | None
    """The exact fraction that `mistakes` was derived from, if any."""
    scope: str
