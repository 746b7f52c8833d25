"""What slips past a random test set, and how large must one be?"""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack, cast, overload

import numpy as np
from numpy.typing import NDArray

from exactcert.certificates.certification import certify
from exactcert.certificates.populations import (
    Counts,
    Population,
    counts_up_to,
    from_counts,
    from_source,
)
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.files import PathLike, keeping
from exactcert.formats.numbers import Number, probability, whole_number
from exactcert.impl.certificates.confidence import samples_needed
from exactcert.impl.certificates.survival import survivors
from exactcert.impl.runtime.arrays import Floats
from exactcert.progress import ProgressLike
from exactcert.reports import FIGURE, REPORT
from exactcert.results import Result, some
from exactcert.sources.reading import SourceLike, as_source
from exactcert.sources.source import ReadingOptions, SourceOptions
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

REPORT_CERTIFICATE_SECONDS = 10.0
LEAST_PRINTED_LOGARITHM = -700
"""A float loses digits below about e^−708."""


@dataclass(frozen=True)
class Survival(Result):
    """What passes a uniform sample of some size."""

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

    def lines(self) -> Iterator[str]:
        """The sample size, the survivors, and those that no sample catches."""
        yield f"For {self.scope}:"
        if self.confidence is not None:
            quality = "the fewest" if self.method == "exact" else "an upper bound: fewer may do"
            yield (
                f"Samples to catch every catchable hypothesis with probability {self.confidence}: "
                f"{self.samples:,} ({quality})"
            )
        expected, logarithm = f"{self.expected_survivors:.6g}", self.log_expected_survivors
        if logarithm is not None and logarithm < LEAST_PRINTED_LOGARITHM:
            expected = f"exp({logarithm:.12g})"
        yield f"Expected survivors of a uniform sample of {self.samples:,}: {expected}"
        if names := self.never_caught:
            yield f"Never caught, and counted above ({len(names):,}): {some(names)}"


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
    known = from_counts(population, errors, copies)
    sizes = counts_up_to(known.size, samples, "`samples`")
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
    progress: ProgressLike = False,
    **source_options: Unpack[ReadingOptions],
) -> Survival:
    """Survival under `samples` uniform examples, or under the fewest that reach `confidence`.

    The hypotheses come from `source`, or from a `population` and their counts of `errors`.
    `within` restricts sampling to some examples: their names, or a file with a name a line. Other
    keywords say how to read the source, as in `read_source`.
    """
    if (samples is None) == (confidence is None):
        raise InputError("give either `samples` or `confidence`")
    level = None if confidence is None else probability(confidence, "`confidence`")
    destinations = Destination("plot", plot, FIGURE), Destination("report", report, REPORT)
    if source is None and source_options:
        raise InputError(f"`{min(source_options)}` needs a `source`")
    if source is not None and errors is None:
        options = cast(SourceOptions, source_options)
        if population is not None:
            options["population"] = whole_number(population, "`population`")
        source = as_source(source, **options)
        names_file = [within] if isinstance(within, str | os.PathLike) else []
        check_destinations(*destinations, inputs=[*source.files, *names_file])
        known = from_source(source, within)
    elif source is None and population is not None and errors is not None and within is None:
        check_destinations(*destinations)
        known = from_counts(population, errors, copies)
    else:
        raise InputError("give either a `source`, or `population` and `errors` without `within`")

    is_exact = True
    if level is not None:
        weights, are_weights_exact = known.escape_terms()
        samples = samples_needed(known.size, weights, level)
        is_exact = are_weights_exact or level in (0, 1)
    assert samples is not None
    [size] = counts_up_to(known.size, samples, "`samples`")
    [expected], [logarithm] = survivors(known.size, known.tally, [size])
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
    with keeping(result):
        if plot is not None:
            from exactcert.reports import figures  # Loads Matplotlib.

            figures.save_figure(figures.survivor_curve(known.size, known.tally, size), Path(plot))
        if report is not None:
            _write_report(report, result, known, progress)
    return result


def _write_report(
    path: PathLike, result: Survival, known: Population, progress: ProgressLike
) -> None:
    from exactcert.certificates import reports  # Loads Matplotlib.
    from exactcert.reports.sections import survival_of, write_report

    sections = [survival_of(known.size, known.tally, result.samples)]
    if known.source is not None:
        cover = certify(known.source, time_limit=REPORT_CERTIFICATE_SECONDS, progress=progress)
        sections.append(reports.errors_of_a_listing(known.source.listed()))
        sections.append(reports.certificate_of(cover))
    write_report(path, "Survival", result, sections)
