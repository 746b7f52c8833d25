"""A certificate, together with what is known of the smallest one."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

Name = str | int
"""What the user calls an example or a hypothesis."""

Subject = Name | tuple[Name, Name]
"""A hypothesis that is to be caught, or two that are to be told apart."""


@dataclass(frozen=True)
class Question:
    """What a certificate has to do. Examples are given by position."""

    mistakes: int = 0
    times: int = 1
    distinguish: bool = False
    contested: bool = False
    keep: frozenset[int] = frozenset()
    costs: Mapping[int, int] | None = None
    """In whole units. Without them, each example costs 1."""

    @property
    def is_plain(self) -> bool:
        """Whether it asks only for the fewest examples that catch each deceiver once."""
        return self == Question(self.mistakes)

    def cost_of(self, example: int) -> int:
        """The cost of one example."""
        return 1 if self.costs is None else self.costs[example]


@dataclass(frozen=True)
class Need:
    """A certificate has at least `times` of these examples."""

    examples: frozenset[Name]
    times: int = 1


@dataclass(frozen=True)
class Cover:
    """Points that meet every error set. Points and hypotheses are given by position."""

    points: tuple[int, ...]
    lower_bound: int
    """On the cost of any cover, which is its number of points unless the question has costs."""
    witness: tuple[int, ...] | None = None
    """As many hypotheses as the lower bound, no two with an error in common."""
    core: tuple[int, ...] = field(default=(), compare=False)
    """Hypotheses that alone need `lower_bound` points, and so are all that a proof has to name."""
    pairs: tuple[tuple[int, int], ...] = field(default=(), compare=False)
    """Pairs of hypotheses to be told apart, which count with the `core`."""
    fewest_points: int = field(default=0, compare=False)
    """A bound on the number of points that holds whatever they cost."""

    @property
    def optimal(self) -> bool:
        """Whether the cover is known to be a smallest one, where each point costs 1."""
        return len(self.points) == self.lower_bound


@dataclass(frozen=True)
class Packing:
    """Needs with whole weights. Divided by the scale, they are a fractional packing."""

    weights: tuple[tuple[Subject, int], ...]
    scale: int | None = None
    """The weight that a unit of cost stands for. By default, the most that lies on any example."""


@dataclass(frozen=True)
class Branch:
    """A proof by cases: a certificate has one of these examples, or it has none of them."""

    examples: tuple[Name, ...]
    some: "Packing | Branch"
    none: "Packing | Branch"


Proof = Packing | Branch
"""Why no certificate costs less than some bound."""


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
    failed_by_all: int | None = None
    """How many examples every hypothesis fails, if every hypothesis and example is listed."""
    times: int = 1
    distinguish: bool = False
    contested: bool = False
    keep: list[Name] = field(default_factory=list)
    cost: int | float | None = None
    """The number nearest to `exact_cost`."""
    cost_bound: int | float | None = None
    """The number nearest to `exact_cost_bound`."""
    exact_cost: str | None = None
    """The total cost of the examples, as a decimal or else as a fraction."""
    exact_cost_bound: str | None = None
    """No certificate costs less. With costs, `optimal` says that the two meet."""
