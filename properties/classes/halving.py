"""The halving lemma (appendix A.2)."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import LABELS, Problem, problems
from exactcert.spec.certificates.definitions import is_certificate, version_space
from exactcert.spec.classes import halving as spec

Table = Mapping[int, str]


def _follow_the_first(
    hypotheses: Sequence[Table], domain: Iterable[int], _: object
) -> tuple[Table, list[int]]:
    target, sample = hypotheses[0], list[int]()
    for x in domain:
        if any(h[x] != target[x] for h in version_space(target, hypotheses, sample)):
            sample.append(x)
    return target, sample


@sampled(
    "halving-bound",
    "Lemma A.1",
    problems(8, 10),
    broken={"the side is chosen without counting": {"halve": _follow_the_first}},
)
def some_target_has_a_logarithmic_certificate(
    problem: Problem, halve: Callable[..., tuple[Table, list[int]]] = spec.halve
) -> None:
    """Halving returns a member of the class, and a certificate for it of at most ⌈log₂|H|⌉
    examples."""
    hypotheses = [problem.target, *problem.hypotheses]
    target, sample = halve(hypotheses, problem.target, LABELS)
    class_size = len({tuple(h.values()) for h in hypotheses})
    assert target in hypotheses
    assert is_certificate(target, hypotheses, sample)
    assert len(sample) <= spec.halving_bound(class_size)
    assert class_size <= 2 ** spec.halving_bound(class_size) < 2 * class_size
