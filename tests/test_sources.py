"""New kinds of source, added from outside the package."""

import threading
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.sources.listed import listed_source
from exactcert.sources.oracles import OracleSource
from exactcert.sources.reading import READERS
from exactcert.sources.source import Reader


def read_letters(location, options):
    """Each word of a file is a hypothesis, which errs on its own letters."""
    with open(location) as file:  # noqa: PTH123
        words = file.read().split()
    letters = sorted(set("".join(words)))
    errors = from_lists([list(map(letters.index, word)) for word in words], len(letters))
    return listed_source(errors, words, letters, len(letters), files=[location])


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs(OracleSource):
    """A hypothesis for each two examples, which are never all listed."""

    stuck: threading.Event | None = None

    def escaping(self, sample, mistakes, deadline):
        if self.stuck is not None and len(sample) == 2:
            self.stuck.wait()
        pairs = combinations(sorted(set(self.examples) - set(sample)), 2)
        return next(({f"{a}-{b}": [a, b]} for a, b in pairs if mistakes < 2), {})

    def errors_of(self, hypothesis):
        return {f"{a}-{b}": [a, b] for a, b in combinations(self.examples, 2)}.get(hypothesis)


def read_pairs(location, options, **details):
    size = int(location.removeprefix("pairs:"))
    return Pairs(examples=range(size), population=size, title=f"pairs of {size}", **details)


@pytest.fixture(autouse=True)
def toy_readers():
    READERS[:0] = [
        Reader("a file of words", lambda at: str(at).endswith(".words"), read_letters),
        Reader("pairs", lambda at: str(at).startswith("pairs:"), read_pairs, is_path=False),
    ]
    yield
    del READERS[:2]


def test_a_listed_source_from_outside(run, refusal, write):
    write("t.words", "cat dog cow")
    assert run("certify t.words -o c.json --json")["size"] == 2
    verdict = run("verify c.json --json")
    assert (verdict["minimum_checked"], verdict["trusts"]) == (True, [])
    assert run("survive t.words --samples 1 --json")["expected_survivors"] == pytest.approx(12 / 7)
    assert "--model does not apply to a file of words" in refusal("certify t.words --model m")


def test_a_source_from_outside_that_an_oracle_answers(run, refusal):
    result = run("certify pairs:5 -o c.json --json")
    assert (result["size"], result["optimal"], result["scope"]) == (4, True, "pairs of 5")
    verdict = run("verify c.json --json")
    assert (verdict["valid"], verdict["minimum_checked"]) == (True, True)
    assert verdict["trusts"] == [
        "the source's oracle, that no other hypothesis passes the examples"
    ]
    assert "needs every hypothesis" in refusal("survive pairs:5 --samples 1")


def test_an_oracle_that_never_answers_is_left_behind():
    stuck = threading.Event()
    result = ec.certify(read_pairs("pairs:5", {}, stuck=stuck), time_limit=0.2)
    stuck.set()
    assert (result.examples, result.optimal) == ([0, 1, 2, 3, 4], False)
    assert result.lower_bound <= 2


@pytest.mark.parametrize("width", [8, 130, 100_000])
def test_a_table_has_a_certificate_before_any_search(monkeypatch, width):
    stuck = threading.Event()
    monkeypatch.setattr(
        "exactcert.certificates.refinement.minimum_cover", lambda *_, **__: stuck.wait()
    )
    wrong = np.zeros((4, width), dtype=bool)
    wrong[0, 3:7] = wrong[1, -4:] = wrong[2, 0] = True
    result = ec.certify(wrong, mistakes=1, time_limit=0)
    stuck.set()
    assert (result.examples, result.lower_bound) == ([3, width - 4], 0)
    assert result.indistinguishable == [3]


def test_a_restricted_source_has_only_those_errors():
    source = ec.read_source("singletons:2", target="zero:2").restricted_to(np.array([1, 2]))
    result = ec.certify(source)
    assert (result.examples, len(result.indistinguishable)) == (["01", "10"], 2)


def test_a_sources_flags_are_keywords_of_each_function(write):
    table = write("t.csv", "m,e\na,x\nb,x\nb,y\nc,z\n")
    flags = {"model": "m", "example": "e", "errors_only": True}
    assert ec.certify(table, **flags).examples == ["x", "z"]
    assert ec.coverage(table, ["x"], **flags).survivors == ["c"]
    survival = ec.survive(table, samples=1, population=4, **flags)
    assert survival.expected_survivors == pytest.approx(3 / 4 + 2 / 4 + 3 / 4)
    with pytest.raises(ec.InputError, match="`ones` applies only to a file"):
        ec.certify([[0, 1]], ones="correct")
    with pytest.raises(TypeError, match="no option 'mistake'"):
        ec.certify([[0, 1]], mistake=1)
