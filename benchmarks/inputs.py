"""Seeded inputs of any size, for the scaling table."""

import numpy as np
import polars as pl

import exactcert as ec

MODELS = 100


def outcomes(cells):
    """True where a model is right. Each errs on about 30 examples, mostly from the hardest 1,000."""
    generator, examples = np.random.default_rng(1), cells // MODELS
    correct = np.ones((examples, MODELS), dtype=bool)
    hard = (min(examples, 1000) * generator.random((30, MODELS)) ** 3).astype(int)
    correct[generator.permutation(examples)[hard], np.arange(MODELS)] = False
    return correct


def long_table(path, rows):
    example, model = np.divmod(np.arange(rows), MODELS)
    table = pl.DataFrame({"model": model, "example": example, "ok": outcomes(rows).ravel()})
    table = table.with_columns(pl.format("case-{}", "example").alias("example"))
    writers = {
        ".csv": table.write_csv,
        ".jsonl": table.write_ndjson,
        ".parquet": table.write_parquet,
    }
    writers[path.suffix](path)


def wide_table(path, cells):
    pl.DataFrame(outcomes(cells).astype(np.int8)).with_row_index("example").write_csv(path)


def hypergraph(path, sets):
    """The neighbourhoods of a random tree, as in a dominating-set problem."""
    parents = (np.random.default_rng(1).random(sets) * np.arange(sets)).astype(int) + 1
    members = [{vertex} for vertex in range(sets + 1)]
    for child, parent in enumerate(parents.tolist(), 1):
        members[child].add(parent)
        members[parent].add(child)
    lines = (" ".join(map(str, points)) for points in members[1:])
    path.write_text("\n".join([f"p hs {sets} {sets}", *lines, ""]))


def circuit(path, gates):
    """A deep chain of ANDs on 16 inputs, in which every gate counts."""
    draft, generator = ec.Draft(16), np.random.default_rng(1)
    for last, share, flip in zip(
        range(15, gates + 15),
        generator.random(gates),
        generator.integers(2, size=gates),
        strict=True,
    ):
        draft.add("and", [~last, int(share * last) ^ -int(flip)])
    ec.convert(draft.circuit(gates + 15), path)


def vectors(path, count):
    np.savetxt(path, np.random.default_rng(1).integers(2, size=(count, 64)), "%d", delimiter="")


def costs(path, rows):
    example = np.arange(rows // MODELS)
    seconds = np.random.default_rng(1).integers(1, 5000, size=len(example)) / 1000
    table = pl.DataFrame({"name": example, "cost": seconds})
    table.with_columns(pl.format("case-{}", "name").alias("name")).write_csv(path)


def names(path, rows):
    """One in a hundred of a long table's examples."""
    path.write_text("".join(f"case-{at}\n" for at in range(0, rows // MODELS, 100)))


def images(path, count):
    np.save(path, np.random.default_rng(1).integers(256, size=(count, 3, 32, 32), dtype=np.uint8))


def labels(path, count):
    np.save(path, np.random.default_rng(1).integers(3, size=count))


def image_model(path, _):
    """The scores are the brightness of each colour."""
    path.write_text("def f(x):\n    return x.mean(axis=(2, 3))\n")
