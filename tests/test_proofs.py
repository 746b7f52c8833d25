"""The proofs depend on the spec, and the engine proves nothing false."""

import inspect
import operator
import sys
from fractions import Fraction
from itertools import chain, product
from math import floor

import pytest

from exactcert.proofs.engine import stand_ins
from exactcert.proofs.engine.declaration import proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.stand_ins import every, fold, length, numbered, total, zipped
from exactcert.properties.ledger import checks_by_claim
from exactcert.spec.certificates.definitions import cert
from exactcert.spec.certificates.error_sets import slips_past
from exactcert.spec.circuits import overrides, semantics
from exactcert.spec.classes.halving import halve
from exactcert.spec.transformers.overrides import head_override
from exactcert.spec.types.claims import Trial

PROOFS = [check for checks in checks_by_claim().values() for check in checks if check.about]
PROVED = [
    check for checks in checks_by_claim().values() for check in checks if check.evidence == "proved"
]


def failure_of(proof):
    return proved("a", about=[], broken={})(proof).run(Trial(), {})


def starting_with(function, statement):
    docstring = f'"""{function.__doc__}"""'
    return Edit(function, docstring, statement)


BREAKS = {
    "cert returns 0": lambda: starting_with(cert, "return 0"),
    "slips_past returns True": lambda: starting_with(slips_past, "return True"),
    "the trigger gate takes a maximum": lambda: Edit(overrides.check_gate, "sum(", "max("),
    "head_override returns its input": lambda: starting_with(head_override, "return model"),
    "halve raises": lambda: starting_with(halve, "raise RuntimeError"),
}


@pytest.mark.parametrize("name", BREAKS)
def test_breaking_a_function_fails_every_proof_that_names_it(name):
    edit = BREAKS[name]()
    dependent = [proof for proof in PROOFS if edit.function in proof.about]
    assert dependent
    with edit.applied():
        assert [proof.claim for proof in dependent if proof.run(Trial(), {}) is None] == []


def test_breaking_a_constant_fails_the_proof(monkeypatch):
    monkeypatch.setattr("exactcert.spec.transformers.overrides.QUERY", (2.0, 1.0, -1.0, 0.0))
    [proof] = checks_by_claim()["trigger-head"]
    assert proof.run(Trial(), {}).reason.startswith("assert")


def test_a_fault_that_shows_only_on_long_triggers_is_not_proved_away():
    edit = Edit(overrides.check_gate, "weights, ones)", "weights, ones + (len(wires) > 1000))")
    [proof] = checks_by_claim()["trigger-gate"]
    assert proof.run(Trial(), {"edit": edit}) is not None


def test_each_proved_claim_is_declared_by_its_proof():
    assert len(PROVED) >= 12
    assert all(proof.source for proof in PROVED)


@pytest.mark.parametrize("proof", PROVED, ids=lambda proof: proof.claim)
def test_a_proved_claim_names_exactly_the_functions_that_it_runs(proof):
    ran = set()

    def record(frame, event, _):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_qualname
        if module.startswith("exactcert.spec.") and inspect.isfunction(frame.f_globals.get(name)):
            ran.add(frame.f_globals[name])

    earlier = sys.gettrace()
    sys.settrace(record)
    try:
        assert proof.run(Trial(), {}) is None
    finally:
        sys.settrace(earlier)
    assert ran == set(proof.about)


def test_a_proof_leaves_the_spec_as_it_found_it():
    [proof] = checks_by_claim()["trigger-gate"]
    before = dict(vars(semantics)), overrides.check_gate((0, 1))
    [mistake] = proof.broken.values()
    assert proof.run(Trial(), mistake)
    assert (vars(semantics), overrides.check_gate((0, 1))) == before


def test_an_edit_that_no_longer_matches_is_an_error():
    with pytest.raises(LookupError, match="must occur once in cert"), Edit(cert, "?", "").applied():
        pass


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (lambda path: path.assume(*[x > x for x in path.integers("x")]), "cannot be satisfied"),
        (
            lambda path: [path.assume(x > 0, x < 1) for x in path.integers("x")],
            "cannot be satisfied",
        ),
        (lambda path: 3 ** path.integers("x")[0], "unknown"),
        (lambda path: 2 ** path.integers("x")[0], "unknown"),
        (lambda path: 1 / path.integers("x")[0], "ZeroDivisionError"),
    ],
)
def test_empty_premises_unknown_and_crashes_are_failures(proof, reason):
    assert reason in failure_of(proof).reason


def test_a_counterexample_gives_the_choices_and_the_values():
    def proof(path):
        [x] = path.integers("x")
        assert path.choice(["first", "second"]) == "first" or x != 41

    assert failure_of(proof).counterexample == "'second', x = 41"


def test_symbols_compute_as_python_does():
    binary = [
        operator.add,
        operator.sub,
        operator.mul,
        operator.floordiv,
        operator.mod,
        operator.le,
    ]
    unary = [operator.neg, operator.invert, abs, bool, lambda x: floor(x * Fraction(2, 3))]

    def proof(path):
        [x] = path.integers("x")
        value = path.choice([-7, 0, 6])
        path.assume(x == value)
        for operation, other in product(binary, (-2, 3)):
            assert operation(x, other) == operation(value, other)
        for operation in unary:
            assert operation(x) == operation(value)

    assert failure_of(proof) is None


@pytest.mark.parametrize("items", [(), (0,), (1, 0, 2), (3, 1)])
def test_the_stand_ins_agree_with_python_on_plain_values(items):
    for original in (sum, all, any, len, tuple):
        assert stand_ins.STAND_INS[original.__name__](items) == original(items)
    assert list(numbered(items, 1)) == list(enumerate(items, 1))
    assert list(zipped(items, "ab")) == list(zip(items, "ab", strict=False))


def by_induction(invariant, statement):
    def proof(path):
        assert statement(Induction(path, invariant).sequence(*path.bits("bit")))

    return failure_of(proof)


def test_induction_proves_what_is_true_of_every_length():
    assert by_induction(lambda ones, n: ones <= n, lambda bits: total(bits) <= length(bits)) is None


@pytest.mark.parametrize(
    ("invariant", "statement", "reason"),
    [
        (lambda ones: ones >= 1, lambda bits: total(bits) >= 1, "false at the start"),
        (lambda ones: ones <= 1000, lambda bits: total(bits) <= 1000, "a step breaks"),
        (lambda ones: ones >= 0, lambda bits: total(bits) <= 1000, "assert statement"),
        (lambda ones, never_run: False, lambda bits: total(bits) <= 1, "assert statement"),
        (lambda ones: True, lambda bits: total(list(bits)) <= 1, "outside a fold"),
        (lambda ones: True, lambda bits: max(bits) <= 1, "outside a fold"),
        (lambda ones: ones >= 0, lambda bits: total(chain(bits, [1])) >= 0, "joined"),
        (
            lambda same: same,
            lambda bits: every(a == b for a in bits for b in bits),
            "inside another",
        ),
        (lambda same: same, lambda bits: every(a == bits[0] for a in bits), "current position"),
        (lambda a, b: a == b, lambda bits: total(bits) == total(reversed(bits)), "opposite"),
        (
            lambda x: x >= 0,
            lambda bits: fold(lambda x, _: x + 0.5, bits, 0) >= 0,
            "not of the kind",
        ),
        (
            lambda n: True,
            lambda bits: length(zipped(bits, (b for b in bits if b))) >= 0 or 1,
            "zip",
        ),
        (lambda n: True, lambda bits: numbered(b for b in bits if b), "is numbered"),
        (lambda n: True, bool, "emptiness"),
    ],
)
def test_induction_refuses_what_it_cannot_vouch_for(invariant, statement, reason):
    assert reason in by_induction(invariant, statement).reason
