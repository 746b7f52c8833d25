"""Evaluations to the first error, by search and by uniform draws: the median of nine seeds.

Set PUBLIC_ADDER to the file that public_adder.py names, to have its rows too.
"""

import os
import statistics
import tempfile

import numpy as np

import exactcert as ec
from benchmarks import public_adder
from benchmarks.timing import Row, not_run
from exactcert.experiments.searches import (
    RUNS,
    TabulatedRecogniser,
    median_by_draws,
    median_by_search,
)
from exactcert.impl.ceiling import networks
from exactcert.impl.recogniser.adder import bits_of, true_sums

HEADER = "| Model | Search | Uniform draws | Fewer by | Target | |\n|---|---|---|---|---|---|"
ONE_ERROR_IN = 4000
GAIN, GAIN_ON_THE_PUBLIC_ADDER = 5, 50
SEED = 1000
"""The search was tuned with other seeds. Of the models here, only the recognisers were used for that."""

RECOGNISERS, RECOGNISER_BITS = 2, 8


def number(bits):
    return bits @ (1 << np.arange(bits.shape[1])[::-1])


# For each task: the size of a column, the columns, the classes, and the function.
TASKS = {
    "majority of 21 bits": (2, 21, 2, lambda x: (x.sum(axis=1) > 10).astype(int)),
    "multiplexer of 19 bits": (2, 19, 2, lambda x: x[np.arange(len(x)), 3 + number(x[:, :3])]),
    "least of 6 digits": (10, 6, 10, lambda x: x.min(axis=1)),
    "median of 5 digits": (10, 5, 10, lambda x: np.sort(x, axis=1)[:, 2]),
    "largest bit count of 4 nibbles": (
        2,
        16,
        5,
        lambda x: x.reshape(-1, 4, 4).sum(axis=2).max(axis=1),
    ),
}
FEWEST_EXAMPLES, MORE_EXAMPLES, WIDTH, EPOCHS = 500, 1.25, 32, 40


def compared(job, model, target, by_draws, gain, **options):
    """A search is given twice the evaluations that meet the target, and at least 20,000."""
    budget = max(2 * by_draws // gain, 20_000)
    by_search = median_by_search([model] * RUNS, target, budget, SEED, **options)
    if by_search is None:
        return Row(job, f"over {budget:,}", f"{by_draws:,}", "", f"{gain}×", False)
    ratio = by_draws / by_search
    return Row(job, f"{by_search:,}", f"{by_draws:,}", f"{ratio:,.1f}×", f"{gain}×", ratio >= gain)


def counted(job, model, target, whole=None, **options):
    """The row of a model whose errors can be counted, if it has few enough, and not none."""
    if whole is None:
        whole = ec.audit(model, target, **options)
    job = f"{job}: {whole.errors:,} errors in {whole.domain_size:,}"
    if not 0 < whole.errors * ONE_ERROR_IN < whole.domain_size:
        return not_run(job, "too many errors" if whole.errors else "exact")
    return compared(
        job, model, target, median_by_draws(whole.errors, whole.domain_size), GAIN, **options
    )


def network(size, columns, classes, function):
    """The first tanh network that errs on a fresh sample, but rarely. Worse ones get more examples."""
    generator = np.random.default_rng(SEED)
    test = generator.integers(size, size=(25 * ONE_ERROR_IN, columns))
    test_features, test_labels = networks.features(test, size), function(test)
    examples, errors = FEWEST_EXAMPLES, 0
    while not 0 < errors * ONE_ERROR_IN < len(test):
        if errors:
            examples *= MORE_EXAMPLES
        rows = generator.integers(size, size=(int(examples), columns))
        features = networks.features(rows, size)
        layers = networks.trained(features, function(rows), [WIDTH, classes], EPOCHS, generator)
        errors = np.count_nonzero(networks.predictions(layers, test_features) != test_labels)
    return lambda x: networks.activations(layers, networks.features(x, size))[-1]


def recogniser_rows():
    n = RECOGNISER_BITS
    with tempfile.TemporaryDirectory() as folder:
        for index, model in enumerate(ec.train(f"addition:{n}", folder, models=RECOGNISERS).models):
            name = f"Recogniser {index} of {n} bits"
            recogniser = TabulatedRecogniser(model.path)
            whole = ec.audit(model.path, f"addition:{n}", backend="jax")
            yield counted(f"{name}, on (a, b, z)", recogniser, f"addition:{n}", whole)
            yield counted(
                f"{name}, as an adder",
                lambda x, adder=recogniser.adder: adder.logits(number(x)),
                lambda x: bits_of(true_sums(number(x), n), n + 1),
                domain=f"bits:{2 * n}",
                threshold=0,
            )


def public_adder_rows():
    job = "The public ten-digit adder"
    if "PUBLIC_ADDER" not in os.environ:
        yield not_run(job, "PUBLIC_ADDER is not set")
        return
    scores, target = public_adder.PublicAdder(os.environ["PUBLIC_ADDER"]), public_adder.true_digits
    options = {"domain": ec.ranges(*[10] * 2 * public_adder.DIGITS)}
    sampling = {"argmax": True, "samples": 10**7, "no_count": True, "batch_size": 1024}
    runs = [ec.audit(scores, target, seed=SEED + run, **options, **sampling) for run in range(RUNS)]
    assert all(run.verdict == "inexact" for run in runs)
    by_draws = statistics.median(run.checked for run in runs)
    yield compared(job, scores, target, by_draws, GAIN_ON_THE_PUBLIC_ADDER, argmax=True, **options)

    def labels(x):
        return scores(x).argmax(axis=-1)

    yield compared(f"{job}, with no scores", labels, target, by_draws, GAIN, **options)


def rows():
    yield from public_adder_rows()
    for name, (size, columns, classes, function) in TASKS.items():
        model, domain = network(size, columns, classes, function), ec.ranges(*[size] * columns)
        yield counted(f"Tanh network, {name}", model, function, domain=domain, argmax=True)
    yield from recogniser_rows()
