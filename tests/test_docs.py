"""Every example in the manual runs, and prints what it shows. `...` stands for any text."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "(?:console|python|json)")],
    ids=lambda page: page.name,
)
def test_the_examples(run, page):
    shutil.copytree(ROOT / "examples", "examples")
    for session in blocks(page, "console"):
        for step in session.split("$ exactcert ")[1:]:
            line, _, shown = step.partition("\n")
            printed = run("", *shlex.split(line)).text
            pattern = ".*".join(map(re.escape, shown.strip().split("...")))
            assert re.fullmatch(pattern, printed.strip(), re.DOTALL), printed
    for code in blocks(page, "python"):
        exec(code, {"__name__": "example"})
    for circuit in blocks(page, "json"):
        Path("c.json").write_text(circuit)
        assert run("eval c.json 10").text == "1\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
