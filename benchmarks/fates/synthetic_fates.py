"""Fate probabilities of early cells against the truth, on synthetic data that chose no setting."""

from itertools import product

import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, synthetic

GROWTH = {"true rates": "true_growth", "clones": "growth", "none": None}


def scores(model: pn.Model, adata: AnnData) -> dict[str, float]:
    early = adata[adata.obs.day == 2][:500]
    truth, predicted = early.obsm["true_fates"]["A"], pn.fates(model, early)["A"]
    error = predicted - truth
    return {
        "r": predicted.corr(truth),
        "mean absolute error": error.abs().mean(),
        "mean error": error.mean(),
    }


def trial(growth: str, seed: int) -> dict[str, float | str]:
    adata = synthetic(seed=101 + seed)
    pn.clonal_growth(adata, verbose=False)
    return {"growth": growth, **scores(pn.fit(adata, seed=seed, growth_key=GROWTH[growth]), adata)}


def run() -> pd.DataFrame:
    rows = in_parallel(trial, product(GROWTH, SEEDS))
    return pd.DataFrame(rows).groupby("growth", sort=False).mean()
