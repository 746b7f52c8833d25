"""Hard attention over any number of positions."""

from fractions import Fraction
from typing import Any

from exactcert.proofs.engine.declaration import INDUCTION, proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import length, total
from exactcert.proofs.transformers.formats import ROUNDING, any_format
from exactcert.spec.transformers.attention import Projected, attend_from, compete, dot
from exactcert.spec.types.attention import Affine, Transformer


@proved(
    "equal-scores-average",
    "Depth ceiling",
    about=[attend_from, compete, dot],
    broken={
        "a tie goes to the later position": Edit(compete, "score > leaders", "score >= leaders")
    },
    trusts=[ROUNDING, INDUCTION],
)
def equal_scores_give_the_mean(path: Path) -> None:
    """If every position has the same key, average attention gives the mean of all their values,
    rounded once (any length, query and symmetric format, with keys and values of one coordinate)."""

    def invariant(positions: Any, sum_of_values: Any, leaders: Any) -> Any:
        is_everyone = leaders.size == positions and leaders.total == [sum_of_values]
        if positions == 0:
            return is_everyone and sum_of_values == 0
        return is_everyone and positions > 0 and leaders.score == score

    with any_format(path) as fmt:
        query, key = [fmt.member("query")], [fmt.member("key")]
        score = fmt.truncate(dot(query, key))
        values = Induction(path, invariant).sequence(fmt.member("value"))
        positions, sum_of_values = length(values), total(values, Fraction())
        path.assume(positions >= 1)
        model = Transformer(fmt, (), (), Affine((), ()), "average")
        visible = (Projected(query, key, [value]) for value in values)
        found = attend_from(Projected(query, key, [Fraction()]), visible, model)
        assert found == [fmt.truncate(sum_of_values / positions)]
