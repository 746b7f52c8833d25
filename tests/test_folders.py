"""When an audit folder is used again, and which folders are pooled."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

import exactcert as ec
from exactcert.audits import jobs
from tests.support import ROOT, onnx_file, parity

STORED = ROOT / "tests/stored"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def wrong_at(point):
    return lambda x: parity(x) ^ (x @ (1 << np.arange(x.shape[1])) == point)


def test_python_code_resumes_only_on_the_users_word(tmp_path):
    first = ec.audit(wrong_at(5), "parity:16", output=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ec.InputError, match=r"the model, which is Python code.*`resume=True`"):
        ec.audit(wrong_at(6), "parity:16", output=tmp_path)
    assert contents(tmp_path) == before
    again = ec.audit(wrong_at(5), "parity:16", output=tmp_path, resume=True)
    assert (first.reused, again.reused, again.mismatches) == (0, 2**16, first.mismatches)
    assert "Taken from the folder" in str(again)


def test_even_then_its_files_its_probes_and_its_errors_must_be_the_same(run, refusal, write):
    write(
        "m.py", "import config\ndef f(x): return x.sum(axis=1) > config.CUT + int(open('n').read())"
    )
    write("config.py", "CUT = 15")
    write("n", "0")
    line = "audit m.py:f --target zero:16 -o kept"
    run(line)
    assert "give --resume" in refusal(line)
    for name, edit, original in (
        ("config.py", "CUT = 14", "CUT = 15"),
        ("n", "-9", "0"),
        ("n", "1", "0"),
    ):
        write(name, edit)
        before = contents("kept")
        assert "another model" in refusal(f"{line} --resume")
        assert contents("kept") == before
        write(name, original)
    assert run(f"{line} --resume --json")["reused"] == 2**16


def test_an_onnx_file_is_known_by_its_external_weights_too(run, refusal, tmp_path):
    import onnx

    def export(weights):
        path = onnx_file(tmp_path, "(int64[N, 2] x) => (int64[N] y) { y = MatMul(x, w) }")
        model = onnx.load(path)
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(weights), "w"))
        Path("w.bin").unlink(missing_ok=True)
        onnx.save(model, path, save_as_external_data=True, location="w.bin", size_threshold=0)

    line = "audit m.onnx --target table:0011 -o kept --json"
    export([1, 0])
    assert [run(line)["reused"] for _ in range(2)] == [0, 4]
    assert "input file" in refusal("audit m.onnx --target table:0011 --report w.bin")
    export([0, 1])
    assert "another model" in refusal(line)


def test_a_folder_has_one_writer(tmp_path):
    def start_another(*_):
        with pytest.raises(ec.InputError, match="another audit is writing"):
            ec.audit("or:13", "and:13", output=tmp_path)
        refusals.append(True)

    refusals = []
    assert ec.audit("or:13", "and:13", output=tmp_path, progress=start_another).errors == 2**13 - 2
    assert refusals


def test_audits_pool_only_if_their_targets_agree_everywhere(tmp_path):
    targets = {"circuit": "parity:16", "code": parity, "floats": lambda x: parity(x) * 1.0}
    for name, target in (targets | {"other": wrong_at(77)}).items():
        ec.audit(wrong_at(5), target, domain="bits:16", output=tmp_path / name)
    assert ec.certify(ec.read_source([tmp_path / name for name in targets])).size == 1
    with pytest.raises(ec.InputError, match="other: its target is not that of"):
        ec.certify(tmp_path)


def test_the_short_cut_digests_the_target_as_enumeration_does(tmp_path):
    ec.audit(STORED / "recogniser-1.safetensors", "addition:3", output=tmp_path / "pairs")
    ec.audit("zero:10", "addition:3", output=tmp_path / "plain")
    assert ec.certify(tmp_path).optimal


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_folder_opens_and_resumes(tmp_path, version):
    shutil.copytree(STORED / f"audit-{version}", tmp_path / "kept")
    saved = json.loads((tmp_path / "kept/result.json").read_text())
    result = ec.audit("or:2", "and:2", output=tmp_path / "kept")
    assert (result.reused, result.counterexamples) == (4, saved["counterexamples"])
    assert ec.certify(STORED / f"audit-{version}").examples == ["01"]


def test_folders_of_version_1_pool_and_say_how(tmp_path):
    for name in "ab":
        shutil.copytree(STORED / "audit-1", tmp_path / name)
    ec.audit("zero:2", "and:2", output=tmp_path / "c")
    assert "targets were compared by their definitions" in ec.certify(tmp_path).scope
    ec.audit("zero:2", lambda x: x.min(axis=1), output=tmp_path / "c2")
    with pytest.raises(ec.InputError, match="not known to be"):
        ec.certify(tmp_path)


def test_no_result_replaces_what_it_should_not(run, refusal, write):
    write("mm.py", "import helper\ndef f(x): return x[:, 0]")
    write("helper.py", "")
    write("notes.html", "<html>mine</html>")
    line = "audit mm:f --target or:2"
    for flags, cause in {
        "--report mm.py": "input file",
        "--report helper.py": "input file",
        "-o X --report X": "both -o and --report",
        "-o . --report audit.json": "input file",
        "--report notes.html": "would be lost",
        "-o notes.html": "a folder is needed",
    }.items():
        assert cause in refusal(f"{line} {flags}")
    assert [run(f"{line} --report r.html").status for _ in range(2)] == [1, 1]
    Path("r.html").chmod(0o444)
    assert "read-only" in refusal(f"{line} --report r.html")


def test_an_audit_that_stops_early_leaves_the_saved_errors(run):
    line = "audit or:14 --target and:14 --save-errors e.npy --json"
    assert run(line)["errors_saved"] == 2**14 - 2
    for flags in ("--time-limit 0", "--no-count"):
        assert run(f"{line} {flags}")["errors_saved"] is None
        assert len(np.load("e.npy")) == 2**14 - 2


class Stop(Exception):
    pass


POINTS = 64
FAULTS = st.frozensets(st.integers(0, POINTS - 1), max_size=3)
FOLDERS = st.sampled_from("ab")
SOURCE = (
    "import numpy as np\nimport {0}_faults\ndef f(x): return np.isin(x[:, 0], {0}_faults.WRONG)"
)


class AuditsAndEdits(RuleBasedStateMachine):
    """A user audits, stops, edits, resumes and pools. Each result is right, or is refused."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr(jobs, "SMALLEST_SHARD", 16)
        self.ones, self.finished = {}, {}
        for side in ("model", "target"):
            (self.root / f"{side}.py").write_text(SOURCE.format(side))
            self.edit(side, frozenset())

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.root)

    @rule(side=st.sampled_from(["model", "target"]), ones=FAULTS)
    def edit(self, side, ones):
        self.ones[side] = ones
        (self.root / f"{side}_faults.py").write_text(f"WRONG = {sorted(ones)}")
        np.save(self.root / f"{side}.npy", np.isin(range(POINTS), list(ones)))

    @rule(
        folder=FOLDERS,
        kind=st.sampled_from([".py:f", ".npy"]),
        resume=st.booleans(),
        stop_at=st.sampled_from([2, 0.25, 0.75]),
    )
    def audit(self, folder, kind, resume, stop_at):
        def stop(_, share):
            if share >= stop_at:
                raise Stop

        sides = (f"{self.root}/{side}{kind}" for side in ("model", "target"))
        output = self.root / "audits" / folder
        try:
            result = ec.audit(
                *sides, domain=ec.ranges(POINTS), output=output, resume=resume, progress=stop
            )
        except Stop:
            return
        except ec.InputError as error:
            assert "use another folder" in str(error)
            return
        wrong = sorted(self.ones["model"] ^ self.ones["target"])
        assert (result.errors, result.counterexamples) == (len(wrong), [[x] for x in wrong])
        self.finished[folder] = set(wrong), self.ones["target"]

    @rule(folder=FOLDERS)
    def delete(self, folder):
        shutil.rmtree(self.root / "audits" / folder, ignore_errors=True)
        self.finished.pop(folder, None)

    @rule()
    def pool(self):
        if not self.finished:
            return
        folders = [self.root / "audits" / folder for folder in self.finished]
        error_sets, targets = zip(*self.finished.values(), strict=True)
        if len(set(targets)) > 1:
            with pytest.raises(ec.InputError, match="its target is not"):
                ec.certify(ec.read_source(folders))
            return
        catchable = list(filter(None, error_sets))
        examples = set(map(int, ec.certify(ec.read_source(folders)).examples))
        assert all(examples & errors for errors in catchable)
        assert len(examples) == (
            1 if catchable and set.intersection(*catchable) else len(catchable)
        )


TestAuditsAndEdits = AuditsAndEdits.TestCase
TestAuditsAndEdits.settings = settings(max_examples=25, stateful_step_count=20, deadline=None)
