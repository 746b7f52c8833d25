import json
import re
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import exactcert as ec
from exactcert.impl.certificates.error_sets import as_frozensets

WIDE = "test,a,b,c\n007,1,0,0\n7,0,1,0\nx y,1,1,0\n"
LONG = "model,test,bad\na,007,1\na,7,0\na,x y,1\nb,007,0\nb,7,1\nb,x y,1\nc,007,0\nc,7,0\nc,x y,0\n"
ERRORS = {"a": {"007", "x y"}, "b": {"7", "x y"}, "c": set()}
SHAPES = {
    "wide": (WIDE, {"example": "test", "ones": "wrong"}),
    "long": (LONG, {"model": "model", "example": "test", "wrong": "bad"}),
}
AS_WIDE = "certify --example test --ones wrong"
AS_LONG = "certify --model model --example test --wrong bad"
AS_PREDICTIONS = {"model": "m", "example": "e", "prediction": "p", "label": "l"}


def errors_in(path, **options):
    source = ec.read_source(path, **options)
    sets = ({source.examples[p] for p in points} for points in as_frozensets(source.errors))
    return dict(zip(source.hypotheses, sets, strict=True))


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: 'Results, "run" 3\n\n' + text,
    "padded title": lambda text: "test,,,\n" + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n  \n"),
    "words": lambda text: text.replace(",1", ",TRUE").replace(",0,", ",false,"),
    "decimals": lambda text: text.replace(",1", ",1.0").replace(",0\n", ",0.000e+00\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
    "header case": lambda text: text.replace("test", "Test"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "no last newline": str.rstrip,
    "joined twice": lambda text: text + "\ufeff" + text,
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "a zlib header": lambda text: "x^2 by model\n" + text,
    "verdicts": lambda text: re.sub(r",0\b(?!0)", ",Pass", text.replace(",1", ",FAIL")),
    "all at once": lambda text: (
        "\ufeffsep=;\r\n" + text.replace(",", ";").replace("\n", "\r\n\r\n")
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_table_as_people_save_it(write, shape, saved):
    text, options = SHAPES[shape]
    assert errors_in(write("results [1].CSV", SAVED_AS[saved](text)), **options) == ERRORS


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "npy"])
def test_other_file_types(tmp_path, shape, suffix):
    text, options = SHAPES[shape]
    frame = pl.read_csv(text.encode(), schema_overrides={"test": pl.String})
    path = tmp_path / f"t[*].{suffix}"
    if suffix == "npy":
        np.save(path, frame.to_numpy(structured=True))
    else:
        (frame.write_parquet if suffix == "parquet" else frame.write_ndjson)(path)
    assert errors_in(path, **options) == ERRORS


def test_a_plain_array_has_a_row_per_example(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[1, 1], [0, 1], [1, 1]], dtype=bool))
    assert errors_in(tmp_path / "t.npy", ones="correct") == {0: {1}, 1: set()}


def test_json_lines_may_mix_types(write):
    rows = [{"e": 7, "a": True, "x": float("nan")}, {"e": "007", "a": 1, "x": "NaN"}]
    rows.append({"e": 7, "a": 1.0, "x": {"ignored": [[1]]}})
    path = write("t.jsonl", "\n\n".join(map(json.dumps, rows)))
    assert errors_in(path, example="e", ones="wrong", ignore=["x"]) == {"a": {"7", "007"}}


def test_correct_is_the_opposite_of_wrong(write):
    found = errors_in(write("t.csv", LONG), model="model", example="test", correct="bad")
    assert found == {model: {"007", "7", "x y"} - errors for model, errors in ERRORS.items()}


def test_a_list_of_errors(write):
    path = write("t.csv", "m,e\nCaf\u00e9,007\n\nm,e\nCafe\u0301,7\nb,7\nb,7\n")
    found = errors_in(path, model="m", example="e", errors_only=True)
    assert found == {"Caf\u00e9": {"007", "7"}, "b": {"7"}}


def test_predictions_are_compared_as_values(write):
    pairs = ["3.0,3", "TRUE,1", "2.50,2.5", "1.2e+01,12", "01,1", "a,A", "a,a", "30,3"]
    path = write("t.csv", "m,e,p,l\n" + "".join(f"a,{i},{p}\n" for i, p in enumerate(pairs)))
    assert errors_in(path, **AS_PREDICTIONS) == {"a": {"5", "7"}}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,1,x,x\nb,1,,x", "row 3: missing outcome"),
        ("a,1,x,x\na,2,NaN,NaN", "row 3: missing outcome"),
        ("a,1,Cat,cat", "row 2: prediction 'Cat' differs from its label only in letter case"),
        ('a,1,"1,0",1', "row 2: prediction '1,0' equals its label only if a comma is a decimal"),
        ('a,1,"1,200",1200', "only if a comma is a thousands separator"),
        ("a,1,011,0011", "as a number, but not as a string of digits"),
        ("a,1,x,x\nb,1,y,y", "rows 2 and 3 give example '1' conflicting labels"),
    ],
)
def test_doubtful_predictions(write, rows, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.read_source(write("t.csv", "m,e,p,l\n" + rows), **AS_PREDICTIONS)


def test_rows_with_no_outcome_are_reported(run, write):
    result = run(f"{AS_WIDE} --json", write("t.csv", "test,1,0\n-,STD,ROR\nt,1,1\ntest,1,0\n"))
    assert (result["examples"], result.errors) == (["t"], "Skipped rows 2, 4: no outcome there.\n")


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        (AS_WIDE, "", "the file is empty"),
        (AS_WIDE, "\n \n", "the file is empty"),
        (AS_WIDE, "test,a\n", "no row below the header"),
        (AS_WIDE, "name;a\nx;1\n", "no column 'test'; found 'name', 'a'"),
        (AS_WIDE, "Title\n\n" + WIDE + "\nz,1,,0\n", "row 8: missing outcome, as column 'b'"),
        (AS_WIDE, WIDE + "z,1,0\n", "row 5: missing outcome, as column 'c'"),
        (AS_WIDE, WIDE + "Total,2,2,0\n", "holds '2'"),
        (AS_WIDE, WIDE + ",1,1,1\n", "row 5: column 'test' is empty"),
        (AS_WIDE, WIDE + "7,0,0,0\n", "rows 3 and 5 give conflicting outcomes for model 'b'"),
        (AS_WIDE, WIDE + "z,1,0,0,1\n", "row 5: 5 cells"),
        (AS_WIDE, WIDE + "z,1,0,0,1,1\n", "row 5: 6 cells"),
        (AS_WIDE, WIDE + '"z,1,0,0\ny,1,1,1\n', "row 5: unexpected end"),
        (AS_WIDE, "q,1,0,0\n" + WIDE, "there is data above it"),
        (AS_WIDE, "test,a,a\nx,1,0\n", "2 columns are named 'a'"),
        (AS_WIDE, ",test,a\n0,x,1\n1,y,0\n", "column 1 has no name"),
        (AS_WIDE, (WIDE + "é,1,1,1").encode("cp1252"), "UTF-8"),
        (f"{AS_WIDE} --ignore d", WIDE, "no column 'd'"),
        ("certify --example test", WIDE, "say how the table is laid out"),
        (AS_LONG, LONG.replace("b,7,1", "b,7,"), "row 6: missing outcome"),
        (AS_LONG, LONG + "d,7,maybe\n", "row 11: missing outcome"),
        (AS_LONG, LONG.replace("b,7,1\n", ""), "model 'b' has no outcome for example '7'"),
        (AS_LONG, LONG.replace("b,7,1", "b,007,0"), "model 'b' has no outcome for example '7'"),
        (AS_LONG, LONG + "a,7,1\n", "rows 3 and 11 give conflicting outcomes"),
        ("certify --model m --example e --errors-only", "m,e\na,\n", "column 'e' is empty"),
        ("survive --model m --example e --errors-only --samples 1", "m,e\na,b\n", "--population"),
    ],
)
def test_bad_tables(refusal, write, command, content, cause):
    message = refusal(command, write("t.csv", content))
    assert cause in message
    assert "t.csv" in message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.parquet", WIDE, "cannot be read as .parquet"),
        ("t.npy", WIDE, "cannot be read as .npy"),
        ("t.xlsx", WIDE, "cannot be read as a workbook"),
        ("t.doc", WIDE, "expected a file that ends in"),
        ("t.csv.gz", WIDE, "cannot be read as .gz"),
        ("t.json", '{"test": "x"}', "expected a list of objects"),
        ("t.json", '{"a": [{}], "b": [{}]}', "both 'a' and 'b'"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.jsonl", '{"test": "x", "a": 1}\n{"test": ', "line 2"),
        ("t.jsonl", '{"test": "x", "a": 1}\n[1]', "line 2"),
        ("t.jsonl", '{"test": "x", "a": ' + "[" * 100_000 + "]" * 100_000 + "}", "line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_files_of_the_wrong_type(refusal, write, name, content, cause):
    assert cause in refusal(AS_WIDE, write(name, content))


def test_pickled_objects_are_never_loaded(refusal, tmp_path):
    np.save(tmp_path / "t.npy", np.array([[object()]]))
    assert "Python objects" in refusal("certify t.npy --ones wrong")


def test_a_name_cannot_drive_the_terminal(run, write):
    assert "  \\x1b[2Jx\n" in run(AS_WIDE, write("t.csv", "test,a\n\x1b[2Jx,1\n")).text


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.fixture(params=["jsonl", "parquet"])
def records(request, write):
    def to_file(*rows):
        path = write(f"t.{request.param}", lines(*rows))
        if request.param == "parquet":
            pl.DataFrame(rows).write_parquet(path)
        return path

    return to_file


def test_a_list_of_one_prediction_is_that_prediction(records):
    rows = [{"m": "a", "e": at, "p": [p], "l": "7"} for at, p in enumerate(["7", "9", "7.0"])]
    assert errors_in(records(*rows), **AS_PREDICTIONS) == {"a": {"1"}}
    with pytest.raises(ec.InputError, match="row 4: 'p' lists several values"):
        errors_in(records(*rows, {"m": "a", "e": 3, "p": ["7", "8"], "l": "7"}), **AS_PREDICTIONS)


def test_two_lists_are_compared_whole(records):
    predictions = [[1.0, 2.0], [2.0, 1.0], [1.0]]
    rows = [{"m": "a", "e": at, "p": p, "l": [1, 2]} for at, p in enumerate(predictions)]
    assert errors_in(records(*rows), **AS_PREDICTIONS) == {"a": {"1", "2"}}


def test_a_row_may_list_its_errors(records):
    killers = {"m1": ["t1", "t2"], "m2": ["t2", 't"3'], "m3": ["t2"], "m4": []}
    path = records(*({"id": mutant, "by": tests} for mutant, tests in killers.items()))
    result = ec.certify(ec.read_source(path, model="id", example="by", errors_only=True))
    assert (result.examples, result.indistinguishable) == (["t2"], ["m4"])
    by_test = errors_in(path, model="by", example="id", errors_only=True)
    assert by_test == {"t1": {"m1"}, "t2": {"m1", "m2", "m3"}, 't"3': {"m2"}}


def test_a_list_may_stand_beside_a_value_but_a_record_is_none(write):
    rows = [{"m": "a", "e": ["x", 1.50]}, {"m": "b", "e": "x"}]
    options = {"model": "m", "example": "e", "errors_only": True}
    assert errors_in(write("t.jsonl", lines(*rows)), **options) == {"a": {"x", "1.5"}, "b": {"x"}}
    for cell, cause in (({"x": 1}, "row 3: 'e' holds a record"), (None, "row 3: column 'e'")):
        with pytest.raises(ec.InputError, match=cause):
            errors_in(write("t.jsonl", lines(*rows, {"m": "c", "e": cell})), **options)


def test_lists_that_were_saved_as_text_are_refused(refusal, write):
    write("t.csv", "m,e,p,l\na,\"['x', 'y']\",['7'],7\nb,[],['8'],7\n")
    assert "lists of names" in refusal("certify t.csv --model m --example e --errors-only")
    assert "saved as text" in refusal(
        "certify t.csv --model m --example e --prediction p --label l"
    )


def test_a_number_is_its_value_however_it_is_spelled(write):
    same = ["007,7", ".5,0.5", "1e3,1000", "1e-07,0.0000001", "+2.,2", "-0.0,0", f"1E30,{10**30}"]
    same += [f"1e20,{10**20}", "0011,0011"]
    different = [f"{2**53 + 1}.0,{2**53}", "1e999,2e999", "-1,1", "0.10,0.01", "e,0", ".,0"]
    rows = "".join(f"a,{pair.replace(',', ' ')},{pair}\n" for pair in same + different)
    found = errors_in(write("t.csv", "m,e,p,l\n" + rows), **AS_PREDICTIONS)
    assert found == {"a": {pair.replace(",", " ") for pair in different}}


def test_huge_json_integers_are_not_rounded(write):
    rows = [{"m": "a", "e": at, "p": 2**70 + at, "l": 2**70} for at in range(2)]
    assert errors_in(write("t.jsonl", lines(*rows)), **AS_PREDICTIONS) == {"a": {"1"}}


def test_json_numbers_keep_their_spelling_as_names(write):
    names = ["1.1", "1.10", "1e3", "1000", str(2**70), str(2**70 + 1)]
    path = write("t.jsonl", "".join(f'{{"e": {name}, "a": 1}}\n' for name in names))
    assert errors_in(path, example="e", ones="wrong") == {"a": set(names)}


@pytest.mark.parametrize("separator", "\t,")
def test_a_quote_that_swallows_rows_is_named(write, separator):
    options = {"model": "m", "example": "e", "errors_only": True}
    text = 'm,e\na,"Hi\nb,x\nc,bye"\nd,z\n'.replace(",", separator)
    with pytest.raises(ec.InputError, match="row 2: its quote"):
        errors_in(write("t.csv", text), **options)
    text = 'm,e\na,"two\nlines"\n'.replace(",", separator)
    assert errors_in(write("t.csv", text), **options) == {"a": {"two\nlines"}}


@pytest.mark.parametrize(
    ("cell", "name"), [(b"x", "x"), (b"\xff\x00", "ff00"), (timedelta(seconds=90), "PT1M30S")]
)
def test_bytes_and_durations_are_names(tmp_path, cell, name):
    pl.DataFrame({"e": [cell], "a": [1]}).write_parquet(tmp_path / "t.parquet")
    assert errors_in(tmp_path / "t.parquet", example="e", ones="wrong") == {"a": {name}}
