"""The cliff and the tail mean, against the chapter's own tables."""

from collections.abc import Callable
from fractions import Fraction

from exactcert.impl.ceiling.composition import TASKS
from exactcert.properties.declaration import CHAPTER, exhaustive
from exactcert.spec import published
from exactcert.spec.ceiling import cliffs


def _last_good_length(accuracy: dict[int, Fraction], classes: int) -> int:
    return max(n for n in accuracy if 2 * accuracy[n] >= 1 + Fraction(1, classes))


@exhaustive(
    "printed-cliffs",
    CHAPTER,
    lambda: published.ACCURACY_PERCENT,
    broken={"a recovery counts": {"cliff_position": _last_good_length}},
)
def the_statistics_give_the_chapters_figures(
    row: tuple[str, int], cliff_position: Callable[..., int] = cliffs.cliff_position
) -> None:
    """On the chapter's printed tables the cliffs are 3/6/6 and 5/5/5, and the tail means are the
    printed ones to within 0.001."""
    percents = published.ACCURACY_PERCENT[row]
    accuracy = {
        n: Fraction(percent, 100)
        for n, percent in zip(cliffs.TESTED_LENGTHS, percents, strict=True)
    }
    assert cliff_position(accuracy, TASKS[row[0]].classes) == published.CLIFFS[row]
    assert abs(1000 * cliffs.tail_mean(accuracy) - published.TAIL_THOUSANDTHS[row]) <= 1
