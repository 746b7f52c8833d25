import json
import os
import shutil
import subprocess
import sys
import zipfile

from tests.support import ROOT


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_the_wheel_works_outside_the_checkout(tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "copy", symlinks=True, ignore=litter)
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, tmp_path / "copy")
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = python("-c", "import exactcert.spec.types as t; print(t.__file__)", **outside)
    assert where.startswith(str(tmp_path / "site"))
    checked = python("-m", "exactcert", "check", "tolerance-correspondence", **outside)
    assert "1 passed" in checked
    assert " passed" in python(
        "-m", "pytest", "--pyargs", "exactcert.properties", "-k", "halving-bound", **outside
    )
    table = [
        ROOT / "examples/adders.csv",
        "--example",
        "sum",
        "--ones",
        "correct",
        "--json",
        "--report",
        "r.html",
    ]
    assert json.loads(python("-m", "exactcert", "certify", *table, **outside))["size"] == 3


def test_help_loads_no_heavy_library():
    loaded = python("-c", "import sys, exactcert.cli.main; print(*sys.modules)").split()
    assert not {"numpy", "hypothesis", "polars", "rich"}.intersection(loaded)
