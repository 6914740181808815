"""The notebooks run, and the library is what they export."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(
    p for p in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts
)


def nbdev(command, *arguments, cwd=ROOT):
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"}
    program = Path(sys.executable).with_name(f"nbdev-{command}")
    done = subprocess.run(
        [program, *arguments], cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs(notebook, request):
    if re.search(r"#\| data\b", notebook.read_text(encoding="utf-8")):
        try:
            request.getfixturevalue("real_data")
        except pytest.skip.Exception as missing:
            nbdev("test", notebook)
            pytest.skip(f"The cells with real data were left out; the others pass. {missing}")
    nbdev("test", notebook, "--flags", "data slow")


def test_library_equals_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns("_*", ".*"))
    by_hand = [path.relative_to(ROOT) for path in (ROOT / "prescient_nb").rglob("__init__.py")]
    for name in (Path("pyproject.toml"), Path("settings.ini"), *by_hand):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    nbdev("export", cwd=tmp_path)
    exported, committed = (
        {
            path.relative_to(folder): path.read_text(encoding="utf-8")
            for path in folder.rglob("*.py")
        }
        for folder in (tmp_path / "prescient_nb", ROOT / "prescient_nb")
    )
    assert Path("landscape/model.py") in exported
    stale = [name for name in exported | committed if exported.get(name) != committed.get(name)]
    assert not stale, "Run `make export`."


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_outputs_are_clean(notebook):
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        for output in cell.get("outputs", []):
            assert output["output_type"] != "error" and output.get("name") != "stderr"
            text = "".join(output.get("text", output.get("data", {}).get("text/plain", "")))
            assert not re.search(r"/(home|root|tmp|work|Users)/|it/s", text)
