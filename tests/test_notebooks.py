"""The notebooks run, and the library is what they export."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import prescient_nb as pn

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(
    p for p in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts
)


def nbdev(command, *arguments, cwd=ROOT):
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"}
    program = Path(sys.executable).with_name(f"nbdev-{command}")
    done = subprocess.run(
        [program, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs(notebook, request):
    if re.search(r"#\| data\b", notebook.read_text()):
        try:
            request.getfixturevalue("real_data")
        except pytest.skip.Exception as missing:
            nbdev("test", notebook)
            pytest.skip(f"The cells with real data were left out; the others pass. {missing}")
    nbdev("test", notebook, "--flags", "data slow")


def test_library_equals_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns("_*", ".*"))
    (tmp_path / "prescient_nb").mkdir()
    for name in ("pyproject.toml", "settings.ini", "prescient_nb/__init__.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    nbdev("export", cwd=tmp_path)
    exported, committed = (
        {path.name: path.read_text() for path in (folder / "prescient_nb").glob("*.py")}
        for folder in (tmp_path, ROOT)
    )
    stale = [name for name in exported | committed if exported.get(name) != committed.get(name)]
    assert not stale, "Run `make export`."


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_outputs_are_clean(notebook):
    for cell in json.loads(notebook.read_text())["cells"]:
        for output in cell.get("outputs", []):
            assert output["output_type"] != "error" and output.get("name") != "stderr"
            text = "".join(output.get("text", output.get("data", {}).get("text/plain", "")))
            assert not re.search(r"/(home|root|tmp|work|Users)/|it/s", text)


def test_reference_lists_every_public_name():
    shown = set(
        re.findall(r"show_doc\(pn\.(\w+)", (ROOT / "nbs/guides/reference.ipynb").read_text())
    )
    assert shown == set(pn.__all__)
