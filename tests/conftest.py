import json
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support import ROOT


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts its background jobs with Ctrl-C ignored, and some tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Outcome:
    def __init__(self, result):
        self.status, self.text, self.errors = result.exit_code, result.stdout, result.stderr

    def __getitem__(self, key):
        return json.loads(self.text)[key]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder. Words after the first argument are not split."""
    # Imported late, so that typeguard is in place before the spec loads.
    from exactcert.cli.main import exactcert

    monkeypatch.chdir(tmp_path)

    def invoke(line, *words):
        arguments = [*line.split(), *map(str, words)]
        return Outcome(CliRunner().invoke(exactcert, arguments, catch_exceptions=False))

    return invoke


@pytest.fixture
def refusal(run):
    """The message with which a command line is refused."""

    def invoke(line, *words):
        outcome = run(line, *words)
        assert (outcome.status, outcome.text) == (2, "")
        return outcome.errors

    return invoke


@pytest.fixture
def write(tmp_path):
    def to_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file


@pytest.fixture
def public_data():
    """Other people's files, which the project does not ship."""
    folder = Path(ROOT.parent, "shared", "data")
    if not folder.is_dir():
        pytest.skip("the public data files are not beside this checkout")
    return folder
