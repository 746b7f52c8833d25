"""Text files with an input a line, as `--passes` and `--domain` take them."""

import pytest

from exactcert import InputError
from exactcert.formats.bits import read_inputs


@pytest.mark.parametrize(
    "title", ["Test vectors, run 3", "a,b", "x^2,y", '"x1";"x2"', "sep=;\nx\n"]
)
@pytest.mark.parametrize(
    ("rows", "shape", "expected"),
    [("01\n11", (2, 2), [[0, 1], [1, 1]]), ("4,15\n3,0", (None, None), [[4, 15], [3, 0]])],
)
def test_a_title_changes_nothing(write, title, rows, shape, expected):
    assert read_inputs(write("t.csv", f"{title}\n{rows}"), *shape).tolist() == expected


@pytest.mark.parametrize("first", ["NaN,2", "N/A,N/A", "a,2", "NA 2", "O101", "x01x", ",a,b"])
def test_a_spoilt_row_is_no_title(write, first):
    with pytest.raises(InputError, match="line 1"):
        read_inputs(write("t.csv", f"{first}\n1,2"), None, None)


@pytest.mark.parametrize("shape", [(None, None), (2, None), (2, 113)])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2\n45\n3,4", "line 2: 1 values"),
        ("1,2\n10", "line 2: 1 values"),
        ("45\n1,2", "line [12]: [12] values"),
        ("1,0;2,0", "line 1: a comma"),
        ("1\t2,0", "line 1: a comma"),
        ('"1,0","2,0"', "line 1: a comma"),
        ("1,2\nTotal", "line 2"),
    ],
)
def test_a_line_with_two_readings_is_named(write, shape, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_inputs(write("t.csv", rows), *shape)


def test_outputs_may_follow_a_vector(write):
    path = write("t.txt", "011 1x\n100\n1 1 0")
    assert read_inputs(path, 3, 2, may_have_outputs=True).tolist() == [
        [0, 1, 1],
        [1, 0, 0],
        [1, 1, 0],
    ]
