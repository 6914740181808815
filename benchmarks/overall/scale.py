"""Default fates of 300,000 synthetic cells, and a million from a sparse h5ad file to the report."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import prescient_nb as pn
from benchmarks.atlas import GROWTH_GENES, write_atlas
from benchmarks.common import command_line, in_fresh_process, peak_memory, prepare, timed
from prescient_nb.numerics.neighbors import Neighbors, tally, vote

MILLION = 1_000_000
CHECKED = 1000  # moving cells that are also simulated directly


def agreement(model: pn.Model, ends: np.ndarray) -> float:
    """The share of path ends that get the label of an exact vote among all the cells."""
    cells = model.reference
    found = Neighbors(cells.states, exact_up_to=len(cells.states))(ends)
    exact = vote(
        tally(torch.tensor(cells.codes[found]).long(), len(cells.labels)) * model.classifier.weights
    ).numpy()
    return float((model.classifier.predict(ends) == exact).all(axis=1).mean())


def by_the_api(path: Path) -> dict[str, float]:
    adata, fit = pn.read(path), pn.fit
    preparing, _ = timed(prepare, adata)
    growing, _ = timed(pn.estimate_growth, adata, verbose=False, **GROWTH_GENES)
    fitting, model = timed(fit, adata)
    predicting, fates = timed(pn.fates, model, adata)
    peak = peak_memory()  # before the checks, which are no part of a user's work
    moving = np.flatnonzero(adata.obs.day < 6)
    some = adata[moving[:: len(moving) // CHECKED]]
    learned, direct = fates.A[some.obs_names], pn.fates(model, some, n_paths=200).A
    truth = some.obsm["true_fates"].A
    ends = pn.simulate(model, some, n_paths=5, final_only=True).final
    return {
        "prepare (s)": preparing,
        "estimate_growth (s)": growing,
        "fit (s)": fitting,
        "fates (s)": predicting,
        "fates, in fits": predicting / fitting,
        "error of those fates": (learned - truth).abs().mean(),
        "error with 200 paths": (direct - truth).abs().mean(),
        "labels equal to an exact vote of all cells (%)": 100 * agreement(model, ends),
        "those calls' peak memory (GB)": peak,
    }


def to_report(path: Path, fit_seconds: float) -> dict[str, float]:
    options = "--time", "day", "--label", "cell_type", "--out", path.with_name("results")
    report = command_line("run", path, *options)
    return {
        "file to report (s)": report.seconds,
        "file to report, in fits": report.seconds / fit_seconds,
        "its peak memory (GB)": report.peak,
    }


def run() -> pd.DataFrame:
    columns = {}
    for n_cells in (300_000, MILLION):
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_atlas, path := Path(folder) / "cells.h5ad", n_cells)
            rows, _ = in_fresh_process(by_the_api, path)
            if n_cells == MILLION:
                rows |= to_report(path, rows["fit (s)"])
        columns[f"{n_cells:,} cells"] = rows
    return pd.DataFrame(columns).rename_axis("quantity")
