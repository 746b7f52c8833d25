"""Results as other tools write them: several files, folders, workbooks, JSON and DataFrames."""

import gzip
import json
import shlex
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import exactcert as ec
from tests.test_tables import ERRORS, LONG, SHAPES, WIDE, errors_in, lines

T = "--model model --example example --correct score"
ROWS = [("small", "q1", 1), ("small", "q2", 0), ("large", "q1", 1), ("large", "q2", 1)]
RECORDS = [dict(zip(("model", "example", "score"), row, strict=True)) for row in ROWS]
BY_FILE = {"example": "id", "correct": "ok"}


def csv(no="0", yes="1"):
    return "model,example,score\n" + "".join(f"{m},{e},{yes if s else no}\n" for m, e, s in ROWS)


R_TABLE = '"model"\t"example"\t"score"\n' + "".join(
    f'"{at}"\t"{m}"\t"{e}"\t{s}\n' for at, (m, e, s) in enumerate(ROWS, 1)
)
NESTED = lines(*({"model": m, "example": e, "data": {"correct": bool(s)}} for m, e, s in ROWS))
ORDINARY = {
    "pass_fail.csv": (csv("FAIL", "PASS"), T),
    "c_i.csv": (csv("I", "C"), T),
    "fail_is_wrong.csv": (csv("FAIL", "PASS"), T.replace("--correct", "--wrong")),
    "r_row_names.tsv": (R_TABLE, T),
    "rows.jsonl.gz": (gzip.compress(lines(*RECORDS).encode()), T),
    "rows.CSV.GZ": (gzip.compress(csv().encode()), T),
    "records.json": (json.dumps(RECORDS, indent=2), T),
    "wrapped.json": (json.dumps({"version": 2, "samples": RECORDS}), T),
    "records.jsonl": (json.dumps(RECORDS, indent=2), T),
    "lines.json": (lines(*RECORDS), T),
    "utf16.tsv": (csv().replace(",", "\t").encode("utf-16"), T),
    "nested.jsonl": (NESTED, T.replace("score", "data.correct")),
    "scores.csv": (csv("0.6999", "0.7"), f"{T} --threshold 0.7"),
    "losses.csv": (
        csv("0", "-1e-9"),
        "--model model --example example --wrong score --threshold 0",
    ),
    "commas.csv": (csv('"0,25"', '"0,750"'), f"{T} --threshold 0.5"),
    "scores.jsonl": (
        lines(*(r | {"score": r["score"] / 2} for r in RECORDS)),
        f"{T} --threshold .5",
    ),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_input_is_certified_and_verified(run, write, name):
    content, flags = ORDINARY[name]
    result = run(f"certify {flags} -o c.json --json", write(name, content))
    assert (result["examples"], result["indistinguishable"]) == (["q2"], ["large"])
    assert run("verify c.json --json")["valid"]


def test_a_quote_inside_a_cell_is_text(run, write):
    write("t.csv", csv().replace("q1", '3" nail').replace("q2", '5" disk'))
    assert run(f"certify t.csv {T} --json")["examples"] == ['5" disk']


def test_a_score_needs_a_threshold(refusal, write):
    assert "--threshold" in refusal(f"certify {T}", write("t.csv", csv("0.2")))
    assert "finite" in refusal(f"certify t.csv {T} --threshold nan")
    for score in ("NaN", '"1,200"'):
        assert "row 3" in refusal(f"certify {T} --threshold 1", write("t.csv", csv(score)))


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet", "pandas"])
def test_nested_fields_and_entries_of_lists(tmp_path, suffix):
    rows = [
        {"m": {"name": "a"}, "e": e, "out": {"tries": [p, "x"]}, "l": "7"} for e, p in ["17", "28"]
    ]
    frame, source = pl.DataFrame(rows), tmp_path / f"t.{suffix}"
    if suffix == "pandas":
        source = pd.DataFrame(rows)
    else:
        getattr(frame, f"write_{suffix.replace('jsonl', 'ndjson')}")(source)
    options = {"model": "M.Name", "example": "e", "prediction": "out.tries.0", "label": "l"}
    assert errors_in(source, **options) == {"a": {"2"}}


@pytest.mark.parametrize("batch", [1, 60, 1 << 20])
def test_json_lines_may_change_type_at_any_line(write, monkeypatch, batch):
    monkeypatch.setattr("exactcert.formats.json_lines.BYTES_AT_ONCE", batch)
    names = ['"x"', '"007"', "1.10", "7", "8", "true", '"y"']
    scores = ["0", "0.0", "false", '"FAIL"', "0e0", "0", "1"]
    text = "".join(f'{{"id": {n}, "ok": {s}}}\n' for n, s in zip(names, scores, strict=True))
    assert errors_in(write("a.jsonl", text), **BY_FILE) == {
        "a": {"x", "007", "1.10", "7", "8", "true"}
    }
    with pytest.raises(ec.InputError, match="line 8"):
        errors_in(write("a.jsonl", text + "{\n"), **BY_FILE)


@pytest.mark.parametrize("odd_line", ["", '{"id": 1.10, "ok": 0}\n'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_no_line_of_a_long_file_is_lost_or_respelled(write, encoding, odd_line):
    names = [f"q{at}" for at in range(5000)]
    text = "".join(f'{{"id": "{name}", "ok": 0}}\r\n' for name in names) + odd_line * 5000
    source = ec.read_source(
        write("t.jsonl", text.replace("{", '{"m": 1, ').encode(encoding)), model="m", **BY_FILE
    )
    assert source.examples == names + ["1.10"] * bool(odd_line)


def test_a_model_that_first_appears_late_is_not_lost(write):
    path = write("t.jsonl", lines({"e": 1, "a": 1}, {"e": 2, "a": 1, "b": 0}))
    with pytest.raises(ec.InputError, match="row 1: missing outcome, as column 'b'"):
        errors_in(path, example="e", ones="wrong")


# Several files


@pytest.fixture
def tree(tmp_path):
    def to_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        return [tmp_path / name for name in files]

    return to_files


def test_each_file_is_a_model(run, write):
    for name, score in (("small", 0.0), ("large", 1.0)):
        write(
            f"samples_{name}.jsonl", lines({"doc_id": 0, "acc": 1.0}, {"doc_id": 1, "acc": score})
        )
    files = "samples_small.jsonl samples_large.jsonl"
    result = run(f"certify {files} --example doc_id --correct acc -o c.json --json")
    assert (result["examples"], result["indistinguishable"]) == (["1"], ["large"])
    assert run("verify c.json --json")["valid"]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["runs/a/out.csv", "runs/b/out.csv"], ["a", "b"]),
        (["eval-llama-3.1-dev.csv", "eval-llama-3.2-dev.csv"], ["llama-3.1", "llama-3.2"]),
        (["gpt2.csv", "gpt2-large.csv"], ["gpt2", "gpt2-large"]),
        (["a.csv", "a.tsv"], ["csv", "tsv"]),
    ],
)
def test_a_model_is_named_by_what_differs_in_its_path(tree, paths, names):
    files = tree(dict.fromkeys(paths, "id,ok\nq,1\n"))
    assert ec.read_source(files, **BY_FILE).hypotheses == names


def test_a_link_goes_by_its_own_name(tree, tmp_path):
    links = [tmp_path / "a.csv", tmp_path / "b.csv"]
    (blob,) = tree({"blobs/0f3a": "id,ok\nq,1\n"})
    for link in links:
        link.symlink_to(blob)
    assert ec.read_source(links, **BY_FILE).hypotheses == ["a", "b"]


def test_a_folder_of_tables_in_any_formats(run, refusal, tree, tmp_path):
    files = {"r/a.csv": "Title\nID;ok\n1;0\n\nID;ok\n2;1\n", "r/notes.txt": "", "r/.old.csv": ""}
    tree(files | {"r/more/b.jsonl": lines({"id": 2, "ok": False}, {"id": 1, "ok": True})})
    assert errors_in(tmp_path / "r", **BY_FILE) == {"a": {"1"}, "more/b": {"2"}}
    command = "certify r --example id --correct ok"
    assert "Skipped row 5 of r/a.csv" in run(f"{command} -o r/c.json").errors
    assert run("verify r/c.json --json")["valid"]
    assert "an input file" in refusal(f"{command} -o r/a.csv")
    tree({"r/c.csv": "id,ok\n1,1\n2,1\n"})
    assert not run("verify r/c.json --json")["valid"]
    for content, cause in [
        ("id,ok\n1,1\n2,?\n", "row 3 of r/c.csv: missing outcome"),
        ("id,ok\n1,1\n", "model 'c' has no outcome for example '2'"),
        ("id,ok\n", "model 'c' has no outcome at all"),
        ("id,fine\n1,1\n", "r/c.csv: there is no column 'ok'"),
    ]:
        tree({"r/c.csv": content})
        assert cause in refusal(command)


@pytest.mark.parametrize("shape", SHAPES)
def test_files_may_divide_the_rows(tree, shape):
    text, options = SHAPES[shape]
    header, first, *rest = text.splitlines(keepends=True)
    files = tree({"1.csv": header + first, "2.csv": header + "".join(rest)})
    assert errors_in(files, **options) == ERRORS


def test_files_may_divide_the_models(tree):
    options = SHAPES["wide"][1]
    files = tree({"1.csv": "test,a\nx,1\ny,0\n", "2.csv": "test,b\ny,1\nx,0\n"})
    assert errors_in(files, **options) == {"a": {"x"}, "b": {"y"}}
    for text, cause in (("test,b\nx,1\n", "'b' on example 'y'"), ("test,a\nx,0\n", "conflicting")):
        with pytest.raises(ec.InputError, match=cause):
            errors_in([files[0], *tree({"3.csv": text})], **options)


def test_each_file_may_list_its_errors(tree):
    files = tree({"a.csv": "id\nx\n\ny\n", "b.csv": "id\n", "c.jsonl": lines({"id": ["y", "z"]})})
    found = errors_in(files, example="id", errors_only=True)
    assert found == {"a": {"x", "y"}, "b": set(), "c": {"y", "z"}}


def harness_run(folder, time, arc, gsm=None):
    """The files that lm-evaluation-harness writes, from each document's scores."""
    stamp = f"2025-01-02T03-04-{time:02}.123456"
    rows = [
        {"doc_id": at, "doc": {"q": [at]}, "filter": "none", "acc": s} for at, s in enumerate(arc)
    ]
    files = {
        f"results_{stamp}.json": '{"results": {}}',
        f"samples_arc_e_{stamp}.jsonl": lines(*rows),
    }
    if gsm:
        rows = [{"doc_id": 0, "filter": name, "exact_match": s} for name, s in gsm.items()]
        files[f"samples_gsm_{stamp}.jsonl"] = lines(*rows)
    return {f"out/{folder}/{name}": content for name, content in files.items()}


def test_the_folders_of_the_evaluation_harness(run, refusal, tree, tmp_path):
    tree(harness_run("org__small", 1, [1.0, 0.0], {"strict": 0.0, "loose": 1.0}))
    tree(harness_run("org__large", 2, [0.0, 1.0], {"strict": 1.0, "loose": 1.0}))
    found = errors_in(tmp_path / "out", example="doc_id", correct="acc,exact_match")
    assert found == {"large": {"arc_e/0"}, "small": {"arc_e/1", "gsm/0/strict"}}
    result = run("certify out --example doc_id --correct acc -o c.json --json")
    assert result["examples"] == ["0", "1"]
    assert "leaving out 1 task with no acc: gsm" in result["scope"]
    assert run("verify c.json --json")["valid"]
    assert "certify out --example doc_id --correct acc,exact_match" in refusal("certify out")


def test_each_run_of_a_task_is_a_model(tree, tmp_path):
    tree(harness_run("a", 1, [0.0]) | harness_run("a", 2, [1.0]) | harness_run("b", 3, [1.0]))
    found = errors_in(tmp_path / "out", example="doc_id", correct="acc")
    times = "a/2025-01-02T03-04-01.123456", "a/2025-01-02T03-04-02.123456"
    assert found == {times[0]: {"0"}, times[1]: set(), "b": set()}


# Workbooks and limits


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at + 1, 1, row)
    return path


def test_a_workbook(run, refusal, tmp_path):
    rows = [["Results"], [], list(RECORDS[0]), ["a", "007", 0.49999999999], ["a", 7, True]]
    workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Empty=[], Data=rows)
    assert run(f"certify t.xlsx {T} --threshold 0.5 -o c.json --json")["examples"] == ["007"]
    assert run("verify c.json --json")["valid"]
    assert "row 5: missing outcome" in refusal(f"certify t.xlsx {T}")


def test_each_sheet_may_be_a_model(tmp_path):
    path = workbook(tmp_path / "t.xlsx", a=[["id", "ok"], [1, 0]], b=[["id", "ok"], [1, 1]])
    assert errors_in(path, **BY_FILE) == {"a": {"1"}, "b": set()}


def test_files_that_would_unpack_to_too_much(refusal, write, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    assert "limit of 50,000,000 cells" in refusal(f"certify far.xlsx {T}")
    monkeypatch.setattr("exactcert.formats.files.FREELY_UNPACKED_BYTES", 1 << 20)
    write("t.csv.gz", gzip.compress(bytes(2 << 20)))
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", bytes(2 << 20))
    for name in ("t.csv.gz", "t.xlsx"):
        assert "passes the limit of 1 MB" in refusal(f"certify {name} {T}")


# DataFrames

FRAMES = {
    "polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "pandas": lambda frame: pd.DataFrame(frame.to_dict(as_series=False)),
    "objects": lambda frame: FRAMES["pandas"](frame).astype(object),
    "indexed": lambda frame: FRAMES["pandas"](frame).set_index("test").convert_dtypes(),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_is_a_table(kind, shape):
    text, options = SHAPES[shape]
    frame = FRAMES[kind](pl.read_csv(text.encode(), schema_overrides={"test": pl.String}))
    assert errors_in(frame, **options) == ERRORS
    with pytest.raises(
        ec.InputError, match=r"Its columns are .*\n.*\n.*read_source.*example='test'"
    ):
        ec.certify(frame)


def test_a_certificate_of_a_frame_is_verified_against_it(tmp_path):
    frame = pl.DataFrame({"e": ["x", "y"], "a": [-0.0, 1.0], "b": [0.0, 0.0]})
    ec.certify(ec.read_source(frame, example="e", ones="wrong"), output=tmp_path / "c.json")
    assert ec.verify(tmp_path / "c.json", source=frame)
    assert not ec.verify(tmp_path / "c.json", source=frame.with_columns(b=1))
    with pytest.raises(ec.InputError, match="row 2: missing outcome, as column 'a' holds 'NaN'"):
        errors_in(
            frame.with_columns(a=pl.Series([1, float("nan")], strict=False)),
            example="e",
            ones="wrong",
        )


def test_the_rows_of_a_frame_are_examples():
    cells = {"a": [True, False, False], "b": [True, True, False]}
    labelled = pd.DataFrame(cells, index=list("xyz"))
    with pytest.raises(ec.InputError, match=r"read_source\(…, ones='correct'\)"):
        ec.certify(pd.DataFrame(cells))
    assert errors_in(labelled, ones="wrong") == {"a": {"x"}, "b": {"x", "y"}}
    assert errors_in(pl.DataFrame(cells), ones="correct") == {"a": {"1", "2"}, "b": {"2"}}
    with pytest.raises(ec.InputError, match="missing outcome"):
        errors_in(labelled.reindex(list("xyz")).assign(a=[1, None, 0]), ones="wrong")


# Advice


@pytest.mark.parametrize(
    ("name", "content", "typed", "flags"),
    [
        ("t.csv", csv(), "", T),
        ("t.csv", csv(), "--example example --correct score", T),
        ("t.csv", csv("0.2"), "--model model", f"{T} --threshold 0.5"),
        ("t.csv", "Title\n" + LONG, "", "--model model --example test --wrong bad"),
        ("t.csv", WIDE, "", "--example test --ones correct"),
        (
            "t.csv",
            "n,note,a,b\nx,hi,1,0\n",
            "--ones wrong",
            "--example n --ones wrong --ignore note",
        ),
        (
            "t.csv",
            "m,e,y\na,1,1\na,2,0\na,3,0\nb,1,1\nb,2,1\nb,3,0",
            "",
            "--model m --example e --correct y",
        ),
        ("t.csv", "u,v\na,x\na,y\nb,z\n", "", "--model u --example v --errors-only"),
        (
            "my t.csv",
            "the model,$(id),pred,gold\na,x,cat,dog\nb,x,dog,dog\n",
            "",
            "--model 'the model' --example '$(id)' --prediction pred --label gold",
        ),
        ("t.tsv", R_TABLE, "", T),
        (
            "t.csv",
            "TestNo,MutantNo\n1,5\n1,6\n",
            "",
            "--model MutantNo --example TestNo --errors-only",
        ),
        ("t.jsonl", NESTED, "", T.replace("score", "data.correct")),
        (
            "t.jsonl",
            lines({"id": "m1", "killedBy": ["t1", "t2"]}, {"id": "m2", "killedBy": []}),
            "",
            "--model id --example killedBy --errors-only",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_missing_flags_get_a_command_that_runs(run, refusal, write, name, content, typed, flags):
    write(name, content)
    *_, columns, _, command = refusal(f"certify --json {typed}", name).splitlines()
    assert columns.startswith("Its columns are '")
    assert command == f"  exactcert certify {shlex.quote(name)} {flags} --json"
    assert run("", *shlex.split(command)[1:])["optimal"]
