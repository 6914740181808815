"""What `make` says before it installs anything."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_an_old_python_is_told_the_version_needed(tmp_path):
    for name in ("Makefile", "pyproject.toml", "settings.ini", "setup.py"):
        shutil.copy(ROOT / name, tmp_path)
    pretend = "import sys; sys.version_info = (3, 13, 0); exec(sys.argv[2])"
    (tmp_path / "old.py").write_text(pretend, encoding="utf-8")
    command = ["make", "demo", f"PYTHON='{sys.executable}' old.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode and "needs Python 3.14 or later" in done.stderr
    assert not (tmp_path / ".venv").exists()
