"""The command line, end to end."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import io

import prescient_nb as pn
from prescient_nb.cli import results_folder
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
    expected = pn.fates(model, counts, n_paths=20)
    assert list(written.time) == list(counts.obs.day) and "'=A" in set(written.cell_type)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;i&gt;" in page and "<i>" not in page
    annotated = pn.read(tmp_path / "out/annotated.h5ad")
    assert (annotated.obs["prescient_to_=A"] - expected["=A"]).abs().mean() < 0.002
    assert model.settings["growth_key"] == "growth" and list(written.index) == list(expected.index)
    assert (written["'=A"] - expected["=A"]).abs().mean() < 0.002
    assert (tmp_path / "out/overview.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "out/fit.checkpoint").exists()

    before = (tmp_path / "out/run.model").read_bytes()
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "out/run.model").read_bytes() == before


def test_eight_samples_and_a_sheet_give_a_report(tmp_path):
    culture = pn.synthetic.branching(240, days=[2, 3, 4, 6], n_genes=120)
    sheet = pd.DataFrame({"sample": [f"s{i}" for i in range(8)], "mouse": ["m1", "m2"] * 4})
    sheet.assign(day=np.repeat([2, 3, 4, 6], 2)).to_csv(tmp_path / "sheet.csv", index=False)
    for i, name in enumerate(sheet["sample"]):
        (folder := tmp_path / "data" / name).mkdir(parents=True)
        io.mmwrite(folder / "matrix.mtx", culture.X[120 * i : 120 * (i + 1)].T.astype(int))
        (folder / "barcodes.tsv").write_text("".join(f"BC{n}-1\n" for n in range(120)))
        (folder / "genes.tsv").write_text("".join(f"{g}\t{g}\n" for g in culture.var_names))
    files = f"{tmp_path}/data --samples {tmp_path}/sheet.csv --out {tmp_path}/out"
    assert main(f"run {files} --time day --replicate mouse --n-clusters 4 --steps 40".split()) == 0

    assert {path.name for path in (tmp_path / "out").iterdir()} == set(results_folder.FILES)
    assert json.loads((tmp_path / "out/settings.json").read_text("utf-8"))["fit"]["n_series"] == 2
    fates = pd.read_csv(tmp_path / "out/fates.csv", index_col=0).filter(like="cluster")
    assert fates.index.is_unique and np.allclose(fates.sum(axis=1), 1)
    truth = culture.obsm["true_fates"]["A"].to_numpy()
    assert max(np.corrcoef(fates[name], truth)[0, 1] for name in fates.iloc[:, 1:]) > 0.7
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"} and "<script" not in page
    assert "Drva" in page and "k-means" in page


def test_a_column_may_have_the_name_of_the_index(counts, tmp_path):
    counts.var = counts.var.assign(name=counts.var_names).set_index("name", drop=False)
    counts.var = results_folder._storable_columns(counts.var)
    counts.write_h5ad(tmp_path / "cells.h5ad")
    assert pn.read(tmp_path / "cells.h5ad").var_names[0] == "Drva1"


def test_a_failed_overwrite_keeps_the_earlier_run_whole(command, tmp_path, monkeypatch, capsys):
    def contents():
        return {name: (tmp_path / "out" / name).read_bytes() for name in results_folder.FILES}

    def no_memory(run):
        raise MemoryError

    quick = [*command, "--steps", "1", "--n-paths", "2", "--overwrite"]
    assert main(quick) == 0
    before = contents()
    monkeypatch.setattr(results_folder, "report", no_memory)
    assert main([*quick, "--seed", "1"]) == 1 and "out of memory" in capsys.readouterr().err
    assert contents() == before
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*before, "fit.checkpoint"}

    monkeypatch.undo()
    left = (tmp_path / "out/fit.checkpoint").read_bytes()
    assert main([*quick, "--seed", "2"]) == 0 and contents() != before
    assert (tmp_path / "out/fit.checkpoint").read_bytes() == left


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


def test_the_demo_finds_the_true_share_of_a(tmp_path, capsys):
    main(["demo", "--out", str(tmp_path)])
    row = next(
        line
        for line in capsys.readouterr().out.splitlines()
        if line.split()[:1] == ["A"] and "cells" not in line
    )
    predicted, true, r = map(float, row.split()[1:])
    assert true == 0.47 and round(abs(predicted - true), 2) <= 0.04 and r > 0.9
    assert (tmp_path / "demo.png").stat().st_size > 10_000
