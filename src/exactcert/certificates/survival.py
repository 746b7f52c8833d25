"""What slips past a random test set, and how large must one be?"""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from exactcert.certificates.certification import certify
from exactcert.formats.files import PathLike, blaming, check_destination, numbered_lines
from exactcert.formats.numbers import Number, probability, whole_number
from exactcert.impl.certificates.confidence import escape_terms, samples_needed, tally_of
from exactcert.impl.certificates.survival import LARGEST_POPULATION, Tally, survivors
from exactcert.impl.runtime.arrays import Floats, indices
from exactcert.names import positions
from exactcert.results import counted
from exactcert.sources.classes import listed_anyway
from exactcert.sources.reading import SourceLike, as_source
from exactcert.sources.source import Source
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

REPORT_CERTIFICATE_SECONDS = 10.0

Counts = Number | Sequence[Number] | NDArray[Any]


@dataclass(frozen=True)
class Survival:
    expected_survivors: float
    """How many hypotheses pass a uniform sample, on average. Those never caught are included."""
    log_expected_survivors: float | None
    """The natural logarithm, which does not underflow. None if no hypothesis can survive."""
    samples: int
    never_caught: list[Name]
    """Hypotheses with no error in the population."""
    population: int
    confidence: float | None
    method: str
    """`exact`, or `union bound` if `samples` is enough for the confidence but fewer might be."""
    scope: str


@dataclass(frozen=True)
class _Population:
    size: int
    tally: Tally
    never_caught: list[Name]
    scope: str
    source: Source | None = None
    """With only the errors that can be sampled."""


@overload
def expected_survivors(
    population: Number, errors: Counts, samples: int, *, copies: Counts = 1, log: bool = False
) -> float: ...
@overload
def expected_survivors(
    population: Number,
    errors: Counts,
    samples: Sequence[int] | NDArray[Any],
    *,
    copies: Counts = 1,
    log: bool = False,
) -> Floats: ...
def expected_survivors(
    population: Number, errors: Counts, samples: Counts, *, copies: Counts = 1, log: bool = False
) -> float | Floats:
    """Σ C(N − k, m) / C(N, m) over the error counts k, each taken `copies` times.

    With one error count this is the survival probability. Several sample sizes give a curve, and
    `log` gives natural logarithms, which do not underflow.
    """
    known = _from_counts(population, errors, copies)
    sizes = _counts_up_to(known.size, samples, "--samples")
    expected, logarithm = survivors(known.size, known.tally, sizes)
    curve = logarithm if log else expected
    return curve if np.ndim(samples) else float(curve[0])  # type: ignore[arg-type]


def survive(
    source: SourceLike | None = None,
    *,
    population: Number | None = None,
    errors: Counts | None = None,
    copies: Counts = 1,
    samples: Number | None = None,
    confidence: Number | None = None,
    within: PathLike | Iterable[Name] | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
) -> Survival:
    """Survival under `samples` uniform examples, or under the fewest that reach `confidence`.

    The hypotheses come from `source`, or from a `population` and their counts of `errors`.
    `within` restricts sampling to some examples: their names, or a file with a name a line.
    """
    if (samples is None) == (confidence is None):
        raise InputError("give either --samples or --confidence")
    if source is not None and population is None and errors is None:
        known = _from_source(listed_anyway(as_source(source)), within)
    elif source is None and population is not None and errors is not None and within is None:
        known = _from_counts(population, errors, copies)
    else:
        raise InputError("give either a SOURCE, or --population and --errors without --within")
    read = [*(known.source.files if known.source else ()), within]
    for destination in (plot, report):
        check_destination(destination, read)
    level = None if confidence is None else probability(confidence, "--confidence")
    is_exact = True
    if level is not None:
        weights, is_exact = _escape_terms(known)
        samples = samples_needed(known.size, weights, level)
        is_exact = is_exact or level in (0, 1)
    assert samples is not None
    [size] = _counts_up_to(known.size, samples, "--samples")
    [expected], [logarithm] = survivors(known.size, known.tally, [size])
    if plot is not None:
        from exactcert.reports.figures import (
            save_figure,  # Loads Matplotlib.
            survivor_curve,  # Loads Matplotlib.
        )

        save_figure(survivor_curve(known.size, known.tally, size), Path(plot))
    result = Survival(
        expected_survivors=float(expected),
        log_expected_survivors=float(logarithm) if math.isfinite(logarithm) else None,
        samples=size,
        never_caught=known.never_caught,
        population=known.size,
        confidence=None if level is None else float(level),
        method="exact" if is_exact else "union bound",
        scope=known.scope,
    )
    if report is not None:
        _write_report(report, result, known)
    return result


def _write_report(path: PathLike, result: Survival, known: _Population) -> None:
    from exactcert.certificates import reports  # Loads Matplotlib.
    from exactcert.reports.sections import survival_of, write_report

    sections = [survival_of(known.size, known.tally, result.samples)]
    if known.source is not None:
        certificate = certify(known.source, time_limit=REPORT_CERTIFICATE_SECONDS)
        sections += [reports.errors_of_a_source(known.source), reports.certificate_of(certificate)]
    write_report(path, "Survival", result, sections)


def _escape_terms(known: _Population) -> tuple[Tally, bool]:
    if known.source is not None:
        return escape_terms(known.source.errors)
    catchable = {errors: copies for errors, copies in known.tally.items() if errors}
    return catchable, sum(catchable.values()) <= 1


def _from_counts(population: Number, errors: Counts, copies: Counts) -> _Population:
    size = _population_size(population)
    counts = _counts_up_to(size, errors, "--errors")
    times = _counts_up_to(LARGEST_POPULATION, copies, "copies")
    if len(times) not in (1, len(counts)):
        raise InputError("give one number of copies, or one for each error count")
    entries = list(zip(counts, times * len(counts) if len(times) == 1 else times, strict=True))
    tally: Counter[int] = Counter()
    for count, repeats in entries:
        tally[count] += repeats
    never_caught: list[Name] = [at for at, (k, repeats) in enumerate(entries) if repeats and not k]
    scope = f"{counted(tally.total(), 'hypothesis', 'hypotheses')} on {counted(size, 'example')}"
    return _Population(size, +tally, never_caught, scope)


def _from_source(source: Source, within: PathLike | Iterable[Name] | None) -> _Population:
    errors, scope = source.errors, source.scope
    if within is None:
        size = _population_size(source.require_population())
    else:
        names = _sampling_set(within)
        found = positions(source.examples, names)
        # A list of errors leaves out the examples that every hypothesis gets right.
        if "errors_only" not in source.options and len(found) < len(names):
            raise InputError(f"--within: the source has no example {min(names - set(found))!r}")
        size = len(names)
        errors = errors.restricted_to(indices(found.values()))
        scope += f", sampling from {size:,} of them"
    counts = errors.counts()
    never_caught = [source.hypotheses[row] for row in np.flatnonzero(counts == 0).tolist()]
    return _Population(
        size, tally_of(counts), never_caught, scope, replace(source, errors=errors, title=scope)
    )


def _sampling_set(within: PathLike | Iterable[Name]) -> set[str]:
    if isinstance(within, str | os.PathLike):
        with blaming(within):
            names = {line for _, line in numbered_lines(Path(within))}
    else:
        names = set(map(str, within))
    if not names:
        raise InputError("--within names no example")
    return names


def _population_size(population: Number) -> int:
    size = whole_number(population, "--population")
    if not 1 <= size <= LARGEST_POPULATION:
        raise InputError("--population must be between 1 and 2^1000")
    return size


def _counts_up_to(limit: int, values: Counts, what: str) -> list[int]:
    cells = np.array(values, dtype=object, ndmin=1)
    if cells.ndim > 1:
        raise InputError(f"{what} must be a number or a flat list of numbers")
    counts = [whole_number(value, what) for value in cells.tolist()]
    if max(counts, default=0) > limit:
        raise InputError(f"{what} of {max(counts):,} is more than the population of {limit:,}")
    return counts
