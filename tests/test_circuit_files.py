import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import exactcert as ec
from exactcert.formats.circuits import WRITTEN_SUFFIXES, read_circuit, write_circuit
from exactcert.impl.circuits.simulation import truth_tables
from exactcert.properties.strategies import circuits
from tests.support import ROOT

SUFFIXES = [suffix for suffix in WRITTEN_SUFFIXES if suffix != ".eblif"]  # It is written as BLIF.
IN_ONE_FOLDER = settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


def columns(circuit):
    return ["".join(map(str, row)) for row in truth_tables(circuit).astype(int).tolist()]


def dont_cares(circuit):
    return columns(replace(circuit, outputs=circuit.dont_cares, dont_cares=None))


@st.composite
def named_circuits(draw):
    circuit = draw(circuits())
    names = st.sampled_from(["a", "a b", "n0", "y1", "x(1)", "#", "\\", "é", "", ".end", "a_1"])
    return replace(
        circuit,
        input_names=draw(st.none() | st.tuples(*[names] * circuit.inputs)),
        output_names=draw(st.none() | st.tuples(*[names] * len(circuit.outputs))),
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@IN_ONE_FOLDER
@given(circuit=named_circuits())
def test_round_trips(tmp_path, suffix, circuit):
    write_circuit(circuit, tmp_path / f"c{suffix}")
    assert columns(read_circuit(tmp_path / f"c{suffix}")) == columns(circuit)


@pytest.mark.parametrize("suffix", SUFFIXES)
@IN_ONE_FOLDER
@given(circuit=circuits(), data=st.data())
def test_damaged_files_are_read_or_refused(tmp_path, suffix, circuit, data):
    path = tmp_path / f"c{suffix}"
    write_circuit(circuit, path)
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, start + 3) | st.just(len(content)))
    junk = data.draw(st.binary(max_size=3) | st.text("01-~.\n =(9", max_size=3).map(str.encode))
    path.write_bytes(content[:start] + junk + content[end:])
    try:
        damaged = read_circuit(path)
    except ec.InputError as error:
        assert path.name in str(error)
    else:
        assert len(ec.evaluate(damaged, "0" * damaged.inputs).outputs[0]) == len(damaged.outputs)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_cut_file_is_read_as_another_function(tmp_path, suffix):
    path = tmp_path / f"c{suffix}"
    circuit = ec.load_function("addition:1")
    write_circuit(circuit, path)
    content = path.read_bytes()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        try:
            assert columns(read_circuit(path)) == columns(circuit), content[:length]
        except ec.InputError:
            continue


MAJORITY = "00010111"
FILES = {
    "a.bench": "# title\ninput( a )\nINPUT(b)\nINPUT(c)\n\nOUTPUT(y)\ny = nand(p, q) # why\n"
    "p=NAND(a,b)\nq = NAND(c, r)\nr = XOR(a, b)",
    "lut.bench": "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\nk = vdd\nt = LUT 0xe ( b, c )\n"
    "u = AND(b, c, k)\ny = MUX(a, t, u)\n",
    "a.blif": ".model m\n.inputs a \\\n b\n.inputs c\n.outputs y\n.default_input_arrival 0 0\n"
    ".names a b c y # off-set\n00- 0\n0-0 0\n-00 0\n",
    "inferred.blif": ".names a b c y\n11- 1\n1-1 1\n-11 1\n",
    "inferred_nested.blif": ".model m\n.subckt vote p=a q=b r=c s=y\n.model vote\n.inputs p q r\n"
    ".outputs s\n.names p idle\n0 1\n.names p q r s\n11- 1\n1-1 1\n-11 1\n",
    "nested.blif": ".model m\n.inputs a b c\n.outputs y\n.subckt both x=a y=b z=p\n.names a b r\n00 0\n"
    ".subckt both y=r x=c z=q\n.names p q y\n1- 1\n-1 1\n.end\n"
    ".model both\n.inputs x y\n.outputs z\n.names x y z\n11 1\n.end\n",
    "a.pla": "# title\n.I 3\n.o 1\n11-|1\n1 2 1\t4\n-1\n1 1\n000 ~\n.END\nnot read",
    "titled.pla": "majority of 3\n.i 3\n.o 1\n11- 1\n1-1 1\n-11 1\n000 3\n",
    "fdr.pla": ".i 3\n.o 1\n.type fdr\n11- 1\n1-1 1\n-11 1\n00- 0\n0-0 0\n-00 0\n",
    "off.pla": ".i 3\n.o 1\n.type r\n00- 0\n0-0 0\n-00 0\n",
    "rails.bench": "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\nt = OR(b, c, gnd)\nu = AND(b, c, vdd)\n"
    "y = MUX(a, t, u)\n",
    "unused.blif": ".model box\n.inputs p\n.outputs q\n.blackbox\n.end\n"
    ".model m\n.inputs a b c\n.outputs y\n.names a b c y\n11- 1\n1-1 1\n-11 1\n.end\n"
    ".model register\n.inputs d\n.outputs q\n.latch d q 0\n.subckt elsewhere x=d\n.end\n",
    "a.eblif": ".model m\n.inputs a b c\n.outputs y\n.names a b c t\n11- 1\n1-1 1\n-11 1\n"
    '.cname vote\n.attr src "m.v:3"\n.param WIDTH 11\n.conn t y\n.end\n',
    "cells.blif": ".model m\n.inputs a b c\n.outputs y\n.subckt $_OR_ Y=t B=b A=c\n"
    ".subckt all x=b y=c z=$true w=u\n.gate $_MUX_ A=u B=t S=a Y=y\n.end\n"
    ".model all\n.inputs x y z\n.outputs w\n.names x y z $false w\n1110 1\n.end\n"
    ".model $_OR_\n.inputs A B\n.outputs Y\n.blackbox\n.end\n",
    "esop.pla": ".i 3\n.o 1\n.type esop\n11- 1\n1-1 1\n-11 1\n000 1\n000 1\n111 0\n",
    "bad.aag": "aag 9 3 0 0 4 1 0\n2\n4\n6\n19\n18 9 13\n8 4 2\n12 11 6\n10 3 5\nb0 vote\n",
    "a.aag": "aag 9 3 0 1 4\n2\n4\n6\n19\n18 9 13\n8 4 2\n12 11 6\n10 3 5\ni0 first one\nc\nnote\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n\n"])
def test_files_as_people_write_them(write, name, newline):
    path = write(name.upper(), "\ufeff" + FILES[name].replace("\n", newline))
    assert columns(ec.load_function(path)) == [MAJORITY]


def test_a_circuit_of_the_first_format_version_still_opens():
    assert columns(ec.load_function(ROOT / "tests/stored/circuit-1.json")) == ["1000010001000010"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fd.pla", ".i 2\n.o 1\n1- 1\n-1 -\n"),
        ("fr.pla", ".i 2\n.o 1\n.type fr\n10 1\n00 0\n"),
        ("x.blif", ".inputs a b\n.outputs y\n.names a y\n1 1\n.exdc\n.names b y\n1 1\n.end\n"),
    ],
)
def test_dont_cares_are_kept_and_are_not_errors(run, write, name, content):
    write(name, content)
    for suffix in (".pla", ".blif", ".json"):
        run(f"convert {name} copy{suffix}")
        assert dont_cares(ec.load_function(f"copy{suffix}")) == ["0101"]
    assert run(f"convert {name} copy.aig --json")["dont_cares_dropped"]
    assert run(f"audit table:0110 --target {name}").status == 0
    assert run(f"audit table:1111 --target {name} --json")["counterexamples"] == ["00"]


def test_blif_never_drops_dont_cares_silently(tmp_path):
    copy = ec.Circuit(2, (), (0,), ("a", "b"), ("a",), dont_cares=(1,))
    with pytest.raises(ec.InputError, match="don't-cares of the output 'a'"):
        ec.convert(copy, tmp_path / "c.blif")


BOMB = (
    "".join(f".model m{i}\n.subckt m{i + 1}\n.subckt m{i + 1}\n" for i in range(40))
    + ".model m40\n"
)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bench", "INPUT(a)\nOUTPUT(y)\ny = DFF(a)", "line 3: DFF is a latch"),
        ("a.bench", "OUTPUT(y)\ny = NOT(z)\nz = NOT(y)", "is part of a cycle"),
        ("a.bench", "OUTPUT(y)\ny = NOT(z)", "line 2: signal 'z' is never defined"),
        (
            "a.bench",
            "INPUT(a)\nOUTPUT(a)\na = NOT(a)",
            "line 3: signal 'a' is already defined on line 1",
        ),
        ("a.bench", "INPUT(a)\nOUTPUT(y)\ny = NOT(a, a)", "line 3: NOT cannot take 2"),
        ("a.bench", "INPUT(a)\nOUTPUT(y)\ny = AND(a,", "line 3: expected"),
        ("a.blif", ".inputs a\n.latch a b 0", "line 2: .latch is a latch"),
        ("a.blif", ".names a y\n1 1\n0 0", "line 3: one cover lists both"),
        ("a.blif", ".names a y\n11 1", "line 2: expected 1 of"),
        ("a.blif", ".model m\n.subckt m", "line 2: m contains itself"),
        ("a.blif", ".gate nand2 a=a", "needs another file"),
        ("a.blif", ".model m\n.subckt n\n.end\n.model n\n.names a y\n1 1\n", "lacks the .end"),
        ("a.blif", ".model m\n.subckt n\n.model n\n.blackbox", "line 2: model 'n' is a black box"),
        ("a.blif", ".model n\n.blackbox", "only black boxes"),
        ("a.blif", ".model m\n.subckt n\n.model n\n.latch a b", "line 4: .latch is a latch"),
        ("a.blif", ".model m\n.subckt n x=a\n.model n\n.inputs y", "line 2: n has no port 'x'"),
        (
            "a.blif",
            ".model m\n.outputs a\n.subckt n x=a\n.model n\n.inputs x\n.names x\n1",
            "line 6: signal 'x' is already defined on line 5",
        ),
        (
            "a.blif",
            ".model m\n.outputs a\n.subckt n y=a\n.model n\n.inputs x\n.outputs y\n.conn x y",
            "line 7: signal 'n#1.x' is never defined",
        ),
        ("a.blif", ".subckt $_DFF_P_ C=c D=d Q=q", "line 1: $_DFF_P_ is a latch"),
        ("a.blif", ".subckt $_AND_ A=a Y=y", "has the ports A, B and Y"),
        ("a.blif", ".subckt $and A[0]=a A[1]=b B=c Y=y", "run Yosys's techmap"),
        (
            "a.blif",
            "# note\n\n.inputs a \\\n b \\\n\n c\n.names a y\n\n2 1",
            "line 9: expected 1 of",
        ),
        ("a.blif", "\ntitle\n.inputs a", "line 2: expected a command"),
        ("a.blif", ".inputs a\n1 1\n.end", "line 2: expected a command"),
        ("a.pla", ".i 1\n.o 1\n.type esop\n1 -\n", "type esop has no don't-cares"),
        ("a.aag", "aag 1 1 0 0 0 1 1\n2\n2\n3\n", "constraints"),
        ("a.aig", b"aig 3 2 0 1 1\n6\n\x02\x05", "offset 18: gate 6 reads a literal"),
        ("a.aig", b"aig 3 2 0 1 1\n6\n" + b"\x80" * 12 + b"\x01\x01", "offset 16: expected"),
        ("a.blif", BOMB, "the limit is"),
        ("a.pla", ".i 2\n.o 1\n.p 2\n11 1\n", "line 4: the file ends after 1"),
        ("a.pla", ".i 2\n.o 1\n1 1\n11 1\n", "line 3: expected 2 of"),
        ("a.pla", ".i 2\n.o 1\n.type fr\n1- 1\n-1 0\n", "output 0 is both 1 and 0 on input 11"),
        ("a.pla", ".i 1\n.o 1\n.type fdr\n1 1\n", "none of the three sets on input 0"),
        ("a.pla", ".i 1\n.o 1\n.type fr\n1 3\n", "line 4: expected"),
        ("a.aag", "aag 1 1 0 0 0\n2\ni0 a\ni0 b\n", "line 4: i0 is named twice"),
        ("a.pla", ".mv 3 2 4", "line 1: .mv is not part"),
        ("a.aag", "aag 1 0 1 0 0\n2 3\n", "latch"),
        ("a.aag", "aag 2 0 0 1 2\n2\n2 4 4\n4 2 2\n", "cycle"),
        ("a.aag", "aag 2 1 0 1 0\n2\n4\n", "line 3: signal '4' is never defined"),
        ("a.aig", "aig 1000000000 0 0 0 1000000000\n", "the limit is"),
        ("a.aig", b"aig 3 2 0 1 1\n6\n\x02", "offset 17: expected an AND gate"),
        (
            "a.json",
            '{"format": "exactcert circuit", "version": 1, "inputs": 1, "gates": [], "outputs": [1]}',
            "not defined",
        ),
        (
            "a.json",
            '{"format": "exactcert circuit", "version": 1, "inputs": 1, "outputs": [1], '
            f'"gates": [{{"kind": "and", "wires": [{2**64}]}}]}}',
            "not defined",
        ),
        ("a.json", "[" * 100_000, "invalid JSON"),
        (
            "a.json",
            (ROOT / "tests/stored/circuit-1.json")
            .read_text()
            .replace('"threshold":', '"treshold":'),
            "at gates.0.treshold",
        ),
        ("a.vhd", "entity", "expected a file"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_name_the_place(refusal, write, name, content, cause):
    assert cause in refusal("eval", write(name, content), "0")


def test_a_long_chain_needs_no_recursion(run, write):
    gates = [f"g{i + 1} = XOR(g{i}, b)" for i in reversed(range(100_001))]
    path = write("chain.bench", "\n".join(["INPUT(g0)", "INPUT(b)", "OUTPUT(g100001)", *gates]))
    assert run("audit --target parity:2", path).status == 0


@pytest.mark.skipif(not shutil.which("berkeley-abc"), reason="ABC is not installed")
@pytest.mark.parametrize("suffix", [".aig", ".bench", ".blif", ".pla"])
@settings(IN_ONE_FOLDER, max_examples=15)
@given(circuit=circuits())
def test_abc_reads_what_we_write_and_we_read_it_back(tmp_path, suffix, circuit):
    write_circuit(circuit, tmp_path / f"c{suffix}")
    script = f"read c{suffix}; strash; write_aiger -s out.aig; write_bench out.bench; write_blif out.blif"
    for stale in tmp_path.glob("out.*"):
        stale.unlink()
    subprocess.run(["berkeley-abc", "-c", script], cwd=tmp_path, check=True, capture_output=True)
    for name in ("out.aig", "out.bench", "out.blif"):
        assert columns(read_circuit(tmp_path / name)) == columns(circuit)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        *((f"epfl/{name}.aig", f"epfl/{name}.blif") for name in ("adder", "ctrl", "int2float")),
        *(
            (f"epfl/{s.split('_')[0]}.aig", f"epfl/{s}.blif")
            for s in ("adder_size_2022", "ctrl_size_2023", "int2float_size_2024", "sin_size_2024")
        ),
        ("iscas85/c432.aig", "iscas85/c432.bench"),
    ],
)
def test_public_circuits_are_equivalent(public_data, model, target):
    folder = public_data / "circuits"
    assert ec.audit(folder / model, folder / target, match="position").verdict == "exact"


def test_public_small_files(public_data, refusal):
    folder = public_data / "circuits"
    expected = {"and": ["0001"], "empty": [], "false": ["0"], "true": ["1"], "inverter": ["10"]}
    for name, tables in (expected | {"halfadder": ["0110", "0001"]}).items():
        assert columns(ec.load_function(folder / f"aiger/{name}.aag")) == tables
    assert "latch" in refusal("eval", folder / "aiger/toggle.aag", "")
    assert ec.audit(folder / "pla/xor5.pla", "parity:5").verdict == "exact"
    assert "1" in "".join(dont_cares(ec.load_function(folder / "pla/inc.pla")))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_public_covers_convert(public_data, tmp_path, suffix):
    for path in (public_data / "circuits/pla").glob("*.pla"):
        ec.convert(path, tmp_path / f"c{suffix}")
        assert ec.audit(tmp_path / f"c{suffix}", path).verdict == "exact"


def test_a_long_chain_of_inverters_keeps_its_sign(write):
    cells = [f".names g{i} g{i + 1}\n0 1" for i in range(1001)]
    path = write("chain.blif", "\n".join([".inputs g0", ".outputs g1000 g1001", *cells]))
    assert columns(read_circuit(path)) == ["01", "10"]
