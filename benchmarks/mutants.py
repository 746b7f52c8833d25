"""`python -m benchmarks.mutants GROUP [SEED [SIZE]]`: how many mutants do the claims kill?

It takes a random sample of the mutants that mutmut makes of a group of files. None is
left out, not even one that changes nothing. Each is written into a copy of the package, since some
solvers run in a child process, and meets the claims that run its function, the likeliest first.
"""

import ast
import difflib
import importlib
import json
import os
import random
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import libcst
from coverage import Coverage
from mutmut.mutation.file_mutation import create_mutations

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "src/exactcert"
LIBRARIES = ("numpy", "hypothesis.strategies", "typeguard", "z3", "mpmath", "pysat.solvers")
"""Loaded once, before any fork. None of them has started a thread by then."""

PATIENCE, LEAST_SECONDS = 2, 15
"""A mutant that makes the claims take so many times as long, and these seconds more, has hung."""


@dataclass(frozen=True)
class Group:
    """Some files of the package, and the share of their mutants that should be killed."""

    files: tuple[str, ...]
    target: float
    unrelated: tuple[str, ...] = ()
    """The subjects whose claims run none of these files. Leaving one out can only lower the score."""
    known_answers: tuple[str, ...] = ()
    """Tests that meet whatever the claims leave alive."""


COUNTER = ("counting", "plan", "sat", "diagrams", "sweeping")
SOLVERS = ("solvers", "bounds", "core_search", "integer_programs", "russian_dolls")
GROUPS = {
    "verdicts": Group(
        files=(
            *(f"impl/circuits/{name}.py" for name in COUNTER),
            *(f"impl/certificates/{name}.py" for name in SOLVERS),
            "impl/classes/*.py",
            "impl/audit/loop.py",
        ),
        target=0.9,
        unrelated=("transformers", "ceiling"),
    ),
    "spec": Group(
        files=("spec/*/*.py",),
        target=0.95,
        known_answers=("spec", "spec_attention", "spec_circuits", "precision"),
    ),
}


@dataclass(frozen=True)
class Mutant:
    """A file of the copy, the lines that are changed and those of their function, and the new text."""

    path: Path
    changed: range
    function: range
    text: str

    def __str__(self):
        diff = difflib.ndiff(self.path.read_text().splitlines(), self.text.splitlines())
        edits = [f"{line[0]} {line[1:].strip()}" for line in diff if line[0] in "+-"]
        return f"{self.path.name}:{self.changed.start}  {'  '.join(edits)}"


def sample(package, group, seed, size):
    """So many of the mutants, and how many there are in all."""
    makers = []
    for path in sorted(path for pattern in group.files for path in package.glob(pattern)):
        module, mutations, *_ = create_mutations(str(path), path.read_text())
        in_functions = [
            m
            for m in mutations
            if isinstance(m.contained_by_top_level_function, libcst.FunctionDef)
        ]
        makers += [partial(_mutant, path, module, mutation) for mutation in in_functions]
    return [make() for make in random.Random(seed).sample(makers, size)], len(makers)


def _mutant(path, module, mutation):
    span = mutation.source_span
    function = next(
        range(node.lineno, node.end_lineno + 1)
        for node in ast.walk(ast.parse(module.code))
        if isinstance(node, ast.FunctionDef) and node.lineno <= span.start_line <= node.end_lineno
    )
    text = module.deep_replace(mutation.original_node, mutation.mutated_node).code
    return Mutant(path, range(span.start_line, span.end_line + 1), function, text)


def in_a_fork(work, seconds):
    """What the work returns, as JSON; "hung" if it takes longer, and "crashed" if it dies."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            with os.fdopen(writer, "w") as pipe:
                json.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        is_ready, _, _ = select.select([pipe], [], [], seconds)
        answer = pipe.read() if is_ready else '"hung"'
    os.killpg(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return json.loads(answer or '"crashed"')


def _properties(group):
    from exactcert.properties.ledger import checks_by_claim

    # Only a property has parts that can be replaced; the proofs never run the fast code.
    checks = [check for group in checks_by_claim().values() for check in group if check.parts]
    homes = [check.run.args[0].__module__.split(".") for check in checks]
    return [
        c for c, home in zip(checks, homes, strict=True) if set(home).isdisjoint(group.unrelated)
    ]


def survey(package, group):
    """For each check, its seconds and the lines that it runs in each file."""
    from exactcert.spec.types.claims import Trial

    surveyed = []
    for check in _properties(group):
        coverage = Coverage(
            None, config_file=False, include=[f"{package}/{f}" for f in group.files]
        )
        coverage.set_option("run:disable_warnings", ["no-data-collected"])
        start = time.process_time()
        with coverage.collect():
            if check.run(Trial(), {}) is not None:
                return f"{check.claim} fails with no mutant"
        data = coverage.get_data()
        lines = {name: data.lines(name) for name in data.measured_files()}
        surveyed.append({"seconds": time.process_time() - start, "lines": lines})
    return surveyed


def likely_killers(mutant, surveyed):
    """The checks that run the changed lines, and then their function, the quickest first."""
    lines = [set(entry["lines"].get(str(mutant.path), ())) for entry in surveyed]
    near = [at for at, run in enumerate(lines) if run.intersection(mutant.function)]
    if not near:  # It runs in a child process, or not at all.
        near = [at for at, run in enumerate(lines) if run]
    return sorted(
        near, key=lambda at: (lines[at].isdisjoint(mutant.changed), surveyed[at]["seconds"])
    )


def fate(group, places):
    """Whether one of those checks fails, in the profile and with the seed of a plain run."""
    from exactcert.spec.types.claims import Trial

    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    checks = _properties(group)
    failures = (checks[at].run(Trial(shrink=False), {}) for at in places)
    return "failed" if any(failures) else "survived"


def gives_known_answers(package, group):
    """Whether the group's tests pass on the copy."""
    tests = [f"tests/test_{name}.py" for name in group.known_answers]
    command = [sys.executable, "-m", "pytest", "-x", "-p", "no:cacheprovider", "-o", "addopts="]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run([*command, *tests], cwd=ROOT, env=environment, capture_output=True)
    return done.returncode == 0


def main(group, seed=0, size=150):
    """Print each survivor, and the score."""
    for library in LIBRARIES:
        importlib.import_module(library)
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder).resolve() / "exactcert"
        shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
        mutants, in_all = sample(package, group, seed, size)
        sys.path.insert(0, str(package.parent))
        os.chdir(folder)
        surveyed = in_a_fork(partial(survey, package, group), seconds=None)
        if isinstance(surveyed, str):
            raise SystemExit(surveyed)
        if group.known_answers and not gives_known_answers(package, group):
            raise SystemExit("the known answers fail with no mutant")
        fates = Counter()
        for done, mutant in enumerate(mutants, 1):
            places = likely_killers(mutant, surveyed)
            seconds = LEAST_SECONDS + PATIENCE * sum(surveyed[at]["seconds"] for at in places)
            original = mutant.path.read_text()
            _rewrite(mutant.path, mutant.text)
            outcome = in_a_fork(partial(fate, group, places), seconds)
            if outcome == "survived" and group.known_answers:
                outcome = "survived" if gives_known_answers(package, group) else "failed"
            _rewrite(mutant.path, original)
            fates[outcome] += 1
            if outcome != "failed":
                print(f"{done}. {outcome}: {mutant}", flush=True)
    killed = size - fates["survived"]
    print(
        f"Seed {seed}: killed {killed} of {size} mutants, drawn from {in_all:,} "
        f"({killed / size:.1%}, target {group.target:.0%}): {dict(fates)}"
    )


def _rewrite(path, text):
    """Cached bytecode would hide an edit of the same length within the same second."""
    path.write_text(text)
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
        cached.unlink()


if __name__ == "__main__":
    main(GROUPS[sys.argv[1]], *map(int, sys.argv[2:]))
