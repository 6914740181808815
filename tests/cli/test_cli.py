"""The command line, end to end."""

import subprocess
import sys

import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.cli.parser import main


@pytest.fixture
def command(counts, tmp_path):
    counts.obs["cell_type"] = counts.obs.cell_type.cat.rename_categories(
        {"A": "=A", "B": r"$\B/<i>$"}
    )
    counts.to_df().T.to_csv(tmp_path / "counts.tsv.gz", sep="\t")
    counts.obs[::-1].to_csv(tmp_path / "cells.csv")
    files = [
        tmp_path / "counts.tsv.gz",
        "--metadata",
        tmp_path / "cells.csv",
        "--out",
        tmp_path / "out",
    ]
    return ["run", *map(str, files), "--time", "day", "--label", "cell_type", "--steps", "20"]


def test_run_gives_what_the_api_gives(command, counts, tmp_path, capsys):
    assert main([*command, "--growth", "clones:clone", "--n-paths", "20"]) == 0
    written = pd.read_csv(tmp_path / "out/fates.csv", index_col=0)
    model = pn.load(tmp_path / "out/run.model")
    expected = pn.fates(model, counts[counts.obs.day == 2], n_paths=20)
    assert model.settings["growth_key"] == "growth" and list(written.index) == list(expected.index)
    assert (written["'=A"] - expected["=A"]).abs().mean() < 0.002
    assert (tmp_path / "out/overview.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "out/fit.checkpoint").exists()

    before = (tmp_path / "out/run.model").read_bytes()
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "out/run.model").read_bytes() == before


def test_bad_input_is_one_message(command, capsys):
    assert main([*command, "--time", "Day"]) == 1
    assert capsys.readouterr().err.endswith("Did you mean 'day'?\n")


def test_import_and_help_load_nothing_heavy():
    code = """
import sys, prescient_nb.cli.parser
try:
    prescient_nb.cli.parser.main(["--help"])
except SystemExit:
    assert not {"torch", "scanpy", "numpy"} & set(sys.modules)
import prescient_nb as pn
[getattr(pn, name) for name in pn.__all__]
assert not {"nbdev", "fastcore"} & set(sys.modules)
"""
    assert (
        "demo"
        in subprocess.run(
            [sys.executable, "-c", code], capture_output=True, check=True, text=True
        ).stdout
    )
