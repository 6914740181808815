"""Energy distance to a hidden snapshot, over that of transport interpolation."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare, task

HIDDEN = {
    "Semrau": (0.5, 1.5, 2, 3),
    "Chu": (0.5, 1, 1.5, 3),
    "Klein": (2, 4),
    "CITE": (3, 4),
    "Embryoid bodies": (1, 2, 3),
}
FOLDS = [(name, time) for name, times in HIDDEN.items() for time in times]


def time_course(name: str, hidden: float) -> AnnData:
    """The prepared cells. `validate` redoes a PCA without the hidden time, but not an embedding."""
    if name == "CITE":
        return prepare(pn.datasets.cite2022(), use_rep="X_pca")
    if name != "Embryoid bodies":
        return task(name)
    adata = pn.datasets.eb2019()
    five = adata.obsm["X_pca"][:, :5]
    seen = five[adata.obs.stage != hidden]
    adata.obsm["five"] = (five - seen.mean(axis=0)) / seen.std(axis=0)
    return prepare(adata, "stage", use_rep="five")


def ratios(adata: AnnData, time: float, seed: int, **settings: Any) -> dict[str, float]:
    table = pn.validate(adata, time, seed=seed, **settings)
    energy, w2 = (table[c] / table.loc["transport interpolation", c] for c in ("energy", "w2"))
    return {
        "from previous": energy["model from previous"],
        "from first": energy["model"],
        "nearer snapshot": energy[["previous snapshot", "next snapshot"]].min(),
        "single point": energy["single point"],
        "W2, from previous": w2["model from previous"],
        "W2, single point": w2["single point"],
    }


def scores(name: str, time: float, seed: int) -> dict[str, float]:
    return ratios(time_course(name, time), time, seed)


def by_fold(rows: list[dict[str, float]]) -> pd.DataFrame:
    """Geometric means over each fold's rows, and over the folds."""
    names = np.repeat([f"{name}, {time:g}" for name, time in FOLDS], len(rows) // len(FOLDS))
    logs = np.log(pd.DataFrame(rows)).groupby(names, sort=False).mean()
    logs.loc["geometric mean"] = logs.mean()
    return np.exp(logs).rename_axis("hidden")


def run() -> pd.DataFrame:
    return by_fold(in_parallel(scores, [(*fold, seed) for fold in FOLDS for seed in SEEDS]))
