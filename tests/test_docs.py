"""Every example in the manual runs, and prints what it shows. `...` stands for any text."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.tiny_models import CLASSIFIER, save_stand_ins

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python|json)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples(run, page):
    shutil.copytree(ROOT / "examples", "examples")
    if CLASSIFIER in page.read_text():
        save_stand_ins(Path("examples/sentences.txt").read_text())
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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_reference_is_current_and_every_name_has_a_docstring():
    written = runpy.run_path(str(ROOT / "docs/make_reference.py"))["page"]()
    assert (ROOT / "docs/reference.md").read_text() == f"{written}\n", "run `make docs`"
    assert "\n\nNone\n" not in written
