"""Every example in the manual runs, and prints what it shows. `...` stands for any text."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python|json)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples(run, page):
    shutil.copytree(ROOT / "examples", "examples")
    for language, text in blocks(page):
        if language == "python":
            exec(text, {"__name__": "example"})
        elif language == "json":
            Path("c.json").write_text(text)
            assert run("eval c.json 10").text == "1\n"
        else:
            for step in text.split("$ exactcert ")[1:]:
                line, _, shown = step.partition("\n")
                outcome = run("", *shlex.split(line))
                pattern = ".*".join(map(re.escape, shown.strip().split("...")))
                assert outcome.status != 2, outcome.errors
                assert re.fullmatch(pattern, outcome.text.strip(), re.DOTALL), outcome.text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
