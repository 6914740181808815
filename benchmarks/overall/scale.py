"""The main job from a sparse h5ad file, at 100,000 and 1,000,000 synthetic cells."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from anndata import AnnData
from matplotlib.figure import Figure

import prescient_nb as pn
from benchmarks.atlas import GROWTH_GENES, write_atlas
from benchmarks.common import in_fresh_process, measured
from prescient_nb.numerics.neighbors import Neighbors, tally, vote


def plots(model: pn.Model, adata: AnnData, fates: pd.DataFrame) -> None:
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    axes = figure.subplots(2, 2).ravel()
    pn.pl.cells(adata, "cell_type", ax=axes[0])
    pn.pl.landscape(model, adata, ax=axes[1])
    pn.pl.fate_map(adata, fates["A"], ax=axes[2])
    pn.pl.paths(model, adata, pn.simulate(model, adata[:50]), ax=axes[3])
    figure.savefig(io.BytesIO())


def agreement(model: pn.Model, adata: AnnData) -> float:
    """The share of path ends that get the label of an exact vote among all the cells."""
    ends = pn.simulate(model, adata[:: adata.n_obs // 5000], final_only=True).final
    cells = model.reference
    found = Neighbors(cells.states, exact_up_to=adata.n_obs)(ends)
    exact = vote(tally(torch.tensor(cells.codes[found]).long(), len(cells.labels))).numpy()
    return float((model.classifier.predict(ends) == exact).all(axis=1).mean())


def whole_job(path: Path) -> dict[str, float]:
    for name in ("read", "prepare", "estimate_growth", "fit", "fates", "pl"):
        getattr(pn, name)  # imports would flatter the ratio
    steps = {"read": measured(pn.read, path)}
    adata = steps["read"].result
    steps["prepare"] = measured(pn.prepare, adata, "day", "cell_type", verbose=False)
    steps["estimate_growth"] = measured(pn.estimate_growth, adata, verbose=False, **GROWTH_GENES)
    steps["fit"] = measured(pn.fit, adata)
    model = steps["fit"].result
    steps["fates"] = measured(pn.fates, model, adata, n_paths=10)
    fates = steps["fates"].result
    steps["four plots"] = measured(plots, model, adata, fates)
    first = (adata.obs.day == 2).to_numpy()
    return {
        **{f"{name} (s)": step.seconds for name, step in steps.items()},
        "peak memory (GB)": max(step.peak for step in steps.values()),
        "r with the true fates, day 2": np.corrcoef(
            fates.A[first], adata.obsm["true_fates"].A[first]
        )[0, 1],
        "macro-F1 of the classifier": model.classifier.macro_f1,
        "labels equal to an exact vote of all cells (%)": 100 * agreement(model, adata),
    }


def run() -> pd.DataFrame:
    columns = {}
    for n_cells in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_atlas, path := Path(folder) / "cells.h5ad", n_cells)
            columns[f"{n_cells:,} cells"] = in_fresh_process(whole_job, path)[0]
    table = pd.DataFrame(columns).rename_axis("quantity")
    return table.assign(ratio=(table.iloc[:, 1] / table.iloc[:, 0]).filter(like="(s)"))
