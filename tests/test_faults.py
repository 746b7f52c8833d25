"""`--faults`, through the commands."""

import json
from itertools import product
from pathlib import Path

import pytest

import exactcert as ec
from exactcert.formats.circuits import read_netlist
from exactcert.impl.faults import generation, solving
from exactcert.sources.faults import built, circuit, reading
from exactcert.spec.faults import models, semantics
from tests.support import ROOT

ADDER = ROOT / "examples" / "ripple_adder.bench"
# y = a, so the AND is redundant wherever it would lower y.
ABSORBED = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nt = AND(a, b)\ny = OR(a, t)\n"


@pytest.fixture(params=["listed", "built"])
def either_way(request, monkeypatch):
    if request.param == "built":
        monkeypatch.setattr(reading, "MOST_INPUTS_ALWAYS_LISTED", -1)


def edited(path, **changes):
    Path("edited.json").write_text(json.dumps(json.loads(Path(path).read_text()) | changes))
    return ec.verify("edited.json")


def test_faults_have_the_users_names(run, write, either_way):
    write("c.bench", ABSORBED)
    result = run("certify c.bench --faults stuck-at --json -o c.json")
    assert (result.status, result["size"], result["undecided"]) == (0, 2, [])
    assert result["examples"] in (["01", "10"], ["10", "01"])
    assert result["indistinguishable"] == ["t pin 2 (b) stuck at 1", "y pin 2 (t) stuck at 0"]
    assert ec.verify("c.json").minimum_checked
    swapped = run("certify c.bench --faults gate --json")
    assert swapped["indistinguishable"] == []
    assert swapped["scope"].startswith("10 gate faults of a circuit with 2 inputs and 2 gates")


@pytest.mark.parametrize("suffix", ["aag", "aig", "bench", "blif", "json", "pla"])
@pytest.mark.parametrize("model", ["stuck-at", "gate"])
def test_every_format(run, suffix, model):
    ec.convert("majority:3", f"c.{suffix}")
    assert run(f"certify c.{suffix} --faults {model} -o saved.json").status == 0
    checked = ec.verify("saved.json")
    assert (checked.valid, checked.minimum_checked, checked.trusts) == (True, True, [])


@pytest.mark.parametrize(
    ("text", "size"),
    [("aag 0 0 0 0 0\n", 0), ("aag 0 0 0 1 0\n1\n", 1), ("aag 1 1 0 1 0\n2\n3\n", 2)],
)
def test_circuits_without_gates(run, write, either_way, text, size):
    write("c.aag", text)
    assert run("certify c.aag --faults stuck-at --json -o c.json")["size"] == size
    assert run("certify c.aag --faults gate --json")["size"] == 0
    assert ec.verify("c.json")


@pytest.mark.parametrize("model", ["stuck-at", "gate"])
def test_built_vectors_are_as_few_as_those_from_the_whole_table(model):
    source = ec.read_source(ADDER, faults=model)
    result, again = ec.certify(source), ec.certify(source)
    whole = ec.certify(source.with_every_example("the test"))
    assert (result.optimal, result.size) == (True, whole.size)
    assert result.indistinguishable == whole.indistinguishable
    assert result == again


def test_a_bound_beyond_any_witness_is_listed_as_trusted(run, write, monkeypatch):
    # No three faults are apart, and still no two vectors will do.
    write("c.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nOUTPUT(b)\ny = XOR(a, b)\n")
    fewest = run("certify c.bench --faults stuck-at --json")["size"]
    monkeypatch.setattr(reading, "MOST_INPUTS_ALWAYS_LISTED", -1)
    result = run("certify c.bench --faults stuck-at --json -o c.json")
    assert (result.status, result["size"], result["witness"]) == (0, fewest, None)
    checked = ec.verify("c.json")
    assert checked.valid and not checked.minimum_checked
    assert f"the lower bound of {fewest}" in checked.trusts[-1]


def test_verify_finds_each_lie(run):
    saved = run("certify --faults gate --json -o c.json", ADDER)
    vectors, witness, size = saved["examples"], saved["witness"], saved["size"]
    assert ec.verify("c.json").minimum_checked
    fewer = {"size": size - 1, "lower_bound": size - 1, "witness": witness[1:]}
    more = {"size": size + 1, "lower_bound": size + 1, "examples": [*vectors, "1" * 13]}
    redundant = saved["indistinguishable"]
    for changes, reason in [
        (fewer | {"examples": vectors[1:]}, "yet passes them all"),
        (more | {"witness": [*witness, "s0 as AND"]}, "disjoint deceivers"),
        (more | {"witness": [*witness, redundant[0]]}, "disjoint deceivers"),
        (more | {"witness": [*witness, witness[0]]}, "disjoint deceivers"),
        (more | {"witness": [*witness, "nobody"]}, "no hypothesis"),
        ({"indistinguishable": redundant[1:]}, "indistinguishable"),
        ({"examples": ["01", *vectors[1:]]}, "where 13 are needed"),
    ]:
        checked = edited("c.json", **changes)
        assert not checked and reason in checked.reason


def test_verify_notices_another_circuit(run, write):
    write("c.bench", ABSORBED)
    run("certify c.bench --faults stuck-at -o c.json")
    write("c.bench", ABSORBED.replace("AND", "NAND"))
    assert "changed" in ec.verify("c.json").reason


def test_verify_says_how_much_the_spec_left_out(run, monkeypatch):
    run("certify --faults stuck-at -o c.json", ADDER)
    assert not any("simulation" in trusted for trusted in ec.verify("c.json").trusts)
    monkeypatch.setattr(circuit, "MOST_CELLS_FOR_THE_SPEC", 30 * 6)
    assert "that the examples catch 140 of the faults" in ec.verify("c.json").trusts[0]


def test_with_no_time_nothing_is_decided(run):
    result = run("certify --faults stuck-at --time-limit 0 --json -o c.json", ADDER)
    assert (result.status, result["optimal"], result["indistinguishable"]) == (3, False, [])
    assert len(result["undecided"]) == 146
    assert "undecided" in ec.verify("c.json").reason


def test_a_fault_that_is_too_hard_is_never_called_redundant(run, monkeypatch):
    def give_up(*_):
        raise solving.Undecided

    monkeypatch.setattr(solving.Solver, "tests_for", give_up)
    monkeypatch.setattr(solving.Solver, "is_redundant_nearby", lambda *_: False)
    monkeypatch.setattr(generation, "MORE_CONFLICTS", 1)
    result = run("certify --faults gate --time-limit 0.5 --json", ADDER)
    assert (result.status, result["indistinguishable"]) == (3, [])
    assert "c1 as XOR" in result["undecided"]


def test_saved_vectors_have_their_outputs_and_can_be_read_again(run, refusal, write):
    run("certify --faults stuck-at --save-examples v.txt", ADDER)
    lines = Path("v.txt").read_text().splitlines()
    for vector, outputs in map(str.split, lines):
        assert int(vector[:6], 2) + int(vector[6:12], 2) + int(vector[12]) == int(outputs, 2)
    coverage = "coverage --faults stuck-at --json --examples"
    assert run(f"{coverage} v.txt", ADDER)["caught"] == 146
    write("excel.txt", "# vector, outputs\r\n\r\n" + "\r\n".join(lines).replace(" ", ";"))
    assert run(f"{coverage} excel.txt", ADDER)["caught"] == 146
    write("wrong.txt", f"{lines[0]}\n{'0' * 13} 000000x\n{'0' * 13} 0000001\n")
    assert "line 3: the circuit gives 0000000" in refusal(f"{coverage} wrong.txt", ADDER)


def test_coverage_agrees_with_the_spec(run, write):
    netlist, x = read_netlist(ADDER), (1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0)
    faults, good = models.hypotheses(netlist, "stuck-at"), semantics.signals(netlist, x)
    missed = [fault for fault in faults if not semantics.shows(netlist, fault, good)]
    write("v.txt", "".join(map(str, x)))
    result = run("coverage --faults stuck-at --json --examples v.txt", ADDER)
    assert (result.status, result["survivors"]) == (1, models.names(netlist, missed))
    source = ec.read_source(ADDER, faults="stuck-at")
    kept = ec.certify(source, keep="v.txt", output="kept.json")
    assert kept.size == 1 + len(result["additions"]) and ec.verify("kept.json")
    assert ec.coverage(source, examples=[Path("v.txt").read_text(), *result["additions"]])


def test_options_that_need_every_input(run, refusal, write, monkeypatch):
    write("c.bench", ABSORBED)
    monkeypatch.setattr(reading, "MOST_INPUTS_ALWAYS_LISTED", -1)
    options = ["--times 2", "--distinguish", "--contested", "--mistakes 1"]
    for option in options:
        assert run(f"certify c.bench --faults stuck-at -o c.json {option}").status == 0
        assert ec.verify("c.json")
    monkeypatch.setattr(built, "MOST_INPUTS_LISTED", 1)
    for option in options:
        message = refusal(f"certify c.bench --faults stuck-at {option}")
        assert option.split()[0] in message and "needs every input" in message


def test_survive_counts_either_way_or_refuses(run, refusal, write, monkeypatch):
    line = "survive --faults gate --samples 3 --json"
    simulated = run(line, ADDER)
    monkeypatch.setattr(built, "MOST_INPUTS_COUNTED", 0)
    assert run(line, ADDER).text == simulated.text
    assert len(simulated["never_caught"]) == 6
    monkeypatch.setattr(built.counting, "MOST_NODES_IN_FAULTY_COPIES", 0)
    assert "cannot be counted" in refusal(line, ADDER)
    write("v.txt", "\n".join(f"0101{a}110{b}0110" for a, b in product("01", "01")))
    assert run(f"{line} --within v.txt", ADDER)["population"] == 4


def test_refusals(refusal, write):
    assert "--faults: stuck-at or gate" in refusal("certify", ADDER)
    assert "a circuit's file name ends in" in refusal("certify t.csv --faults gate")
    assert "one circuit" in refusal("certify --faults gate", ADDER, ADDER)
    assert "does not apply" in refusal("certify --faults gate --model m", ADDER)
    write("c.bench", ABSORBED)
    refusal("certify c.bench --faults gate -o c.bench")
    assert Path("c.bench").read_text() == ABSORBED


@pytest.mark.parametrize(
    ("name", "count"),
    [("c432", 524), ("c880", 942), ("c1908", 1879), ("c2670", 2747), ("c6288", 7744)],
)
def test_the_published_fault_counts(public_data, name, count):
    path = public_data / "circuits" / "gate-level" / f"{name}.bench"
    assert len(ec.read_source(path, faults="stuck-at").hypotheses) == count


def test_c432_needs_27_vectors_and_a_deceiver_passes_them(run, public_data):
    c432 = public_data / "circuits" / "gate-level" / "c432.bench"
    result = run("certify --faults stuck-at --json -o tests.json", c432)
    assert (result.status, result["size"], len(result["indistinguishable"])) == (0, 27, 4)
    assert ec.verify("tests.json").minimum_checked
    assert run("deceive --passes tests.json --output 0 -o deceiver.bench", c432).status == 0
    Path("vectors.txt").write_text("\n".join(result["examples"]))
    assert run("audit deceiver.bench --domain vectors.txt --json --target", c432)["errors"] == 0
    assert run("audit deceiver.bench --target", c432).status == 1
