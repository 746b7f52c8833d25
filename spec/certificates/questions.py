"""Certificates that do more than catch each deceiver once. `verify` judges by this module.

Each part of a question adds a condition of its own, so the parts combine freely.
"""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm

from exactcert.spec.types.certificates import Need, Question

Examples = frozenset[int]


def failed_by_all(error_sets: Iterable[Examples]) -> Examples:
    """The examples on which every hypothesis errs. With no hypothesis there are none."""
    remaining = iter(error_sets)
    common = next(remaining, frozenset())
    while common and (error_set := next(remaining, None)) is not None:
        common &= error_set
    return common


def barred(error_sets: Iterable[Examples], question: Question) -> Examples:
    """The examples that catch nobody for this question, and that only `keep` can bring in."""
    return failed_by_all(error_sets) if question.contested else frozenset()


def times_to_catch(error_set: Examples, unusable: Examples, question: Question) -> int:
    """A deceiver is caught so many times, or on all its usable errors if it has fewer."""
    if len(error_set) <= question.mistakes:
        return 0
    usable = len(error_set) - len(error_set & unusable)
    return min(question.times, usable)


def is_caught(
    error_set: Examples, sample: Examples, unusable: Examples, question: Question
) -> bool:
    """The sample shows as many of the hypothesis's usable errors as the question asks for."""
    shown = (error_set & sample) - unusable
    return len(shown) >= times_to_catch(error_set, unusable, question)


def tells_apart(sample: Examples, error_sets: Collection[Examples]) -> bool:
    """Any two hypotheses whose errors differ do so on the sample too."""
    return len({error_set & sample for error_set in error_sets}) == len(set(error_sets))


def answers(sample: Examples, error_sets: Collection[Examples], question: Question) -> bool:
    """The sample is a certificate for this question."""
    unusable = barred(error_sets, question)
    return (
        question.keep <= sample
        and unusable.isdisjoint(sample - question.keep)
        and all(is_caught(error_set, sample, unusable, question) for error_set in error_sets)
        and (not question.distinguish or tells_apart(sample, error_sets))
    )


def need_to_catch(error_set: Examples, unusable: Examples, question: Question) -> Need:
    """What `is_caught` asks of the examples besides those kept."""
    usable = error_set - unusable
    times = times_to_catch(error_set, unusable, question) - len(usable & question.keep)
    return Need(usable - question.keep, max(times, 0))


def need_to_tell_apart(one: Examples, other: Examples, question: Question) -> Need:
    """What `tells_apart` asks of the examples besides those kept, for these two hypotheses."""
    is_open = question.distinguish and not tells_apart(question.keep, [one, other])
    return Need(one ^ other, times=1 if is_open else 0)


def cost(sample: Iterable[int], question: Question) -> int:
    """The total cost of the examples."""
    return sum(map(question.cost_of, sample))


def least_cost(error_sets: Collection[Examples], question: Question) -> int:
    """The cost of a cheapest certificate. Besides those kept, only an example in error can help."""
    useful = frozenset().union(*error_sets) - question.keep
    additions = (more for size in range(len(useful) + 1) for more in combinations(useful, size))
    samples = (question.keep.union(more) for more in additions)
    return min(
        cost(sample, question) for sample in samples if answers(sample, error_sets, question)
    )


def fewest_to_tell_apart(error_sets: Collection[Examples], question: Question) -> int:
    """k examples have 2^k outcomes. Passing them all is not open to those who must be caught."""
    unusable = barred(error_sets, question)
    distinct = set(error_sets)
    must_all_be_caught = all(times_to_catch(errors, unusable, question) for errors in distinct)
    outcomes = len(distinct) + 1 if must_all_be_caught else len(distinct)
    return (outcomes - 1).bit_length()


def least_cost_of_size(size: int, question: Question) -> int:
    """A certificate of at least this size costs as much as those kept and the cheapest others."""
    more = max(size - len(question.keep), 0)
    if question.costs is None:
        return len(question.keep) + more
    others = sorted(question.costs[x] for x in question.costs if x not in question.keep)
    return cost(question.keep, question) + sum(others[:more])


def least_size_of_cost(bound: int, question: Question) -> int:
    """A certificate that costs so much is as large as those kept and enough of the dearest others."""
    if question.costs is None:
        return bound
    unpaid, size = bound - cost(question.keep, question), len(question.keep)
    others = sorted(question.costs[x] for x in question.costs if x not in question.keep)
    while unpaid > 0 and others:
        unpaid -= others.pop()
        size += 1
    return size


def in_whole_units(costs: Mapping[int, Fraction]) -> tuple[Fraction, dict[int, int]]:
    """The largest unit of which every cost is a whole multiple, and those multiples."""
    denominator = lcm(*(value.denominator for value in costs.values()))
    whole = {x: value.numerator * denominator // value.denominator for x, value in costs.items()}
    divisor = gcd(*whole.values()) or 1
    return Fraction(divisor, denominator), {x: value // divisor for x, value in whole.items()}
