"""A certificate, together with what is known of the smallest one."""

from dataclasses import KW_ONLY, dataclass, field

Name = str | int
"""What the user calls an example or a hypothesis."""


@dataclass(frozen=True)
class Cover:
    """Points that meet every error set. Points and hypotheses are given by position."""

    points: tuple[int, ...]
    lower_bound: int
    witness: tuple[int, ...] | None = None
    """As many hypotheses as the lower bound, no two with an error in common."""
    core: tuple[int, ...] = field(default=(), compare=False)
    """Hypotheses that alone need `lower_bound` points, and so are all that a proof has to name."""

    @property
    def optimal(self) -> bool:
        """Whether the cover is known to be a smallest one."""
        return len(self.points) == self.lower_bound


@dataclass(frozen=True)
class Packing:
    """Hypotheses with whole weights. Over the most weight on any example, a fractional packing."""

    weights: tuple[tuple[Name, int], ...]


@dataclass(frozen=True)
class Branch:
    """A proof by cases: a certificate has one of these examples, or it has none of them."""

    examples: tuple[Name, ...]
    some: "Packing | Branch"
    none: "Packing | Branch"


Proof = Packing | Branch
"""Why no certificate is smaller than some bound."""


@dataclass(frozen=True)
class CertificateFields:
    """A cover in the user's own names, with the class and the domain for which it holds."""

    size: int
    lower_bound: int
    optimal: bool
    examples: list[Name]
    indistinguishable: list[Name]
    """Hypotheses with no error on this domain, which no example can rule out."""
    witness: list[Name] | None
    """As many hypotheses as `lower_bound`, no two with an error in common, which proves it."""
    method: str
    mistakes: int
    epsilon: str | None
    """The exact fraction that `mistakes` was derived from, if any."""
    scope: str
    _: KW_ONLY
    undecided: list[Name] = field(default_factory=list)
    """Hypotheses that pass the examples, and were not shown to be right before time ran out."""
