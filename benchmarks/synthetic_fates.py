"""Fate probabilities of early cells against the truth, on synthetic data that chose no setting."""

import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import synthetic


def scores(model: pn.Model, adata: AnnData) -> dict[str, float]:
    early = adata[adata.obs.day == 2][:500]
    truth, predicted = early.obsm["true_fates"]["A"], pn.fates(model, early)["A"]
    error = predicted - truth
    return {
        "r": predicted.corr(truth),
        "mean absolute error": error.abs().mean(),
        "mean error": error.mean(),
    }


def run() -> pd.DataFrame:
    rows = []
    for seed in (101, 102, 103):
        adata = synthetic(seed=seed)
        pn.clonal_growth(adata, verbose=False)
        for name, key in {"true rates": "true_growth", "clones": "growth", "none": None}.items():
            rows.append({"growth": name, **scores(pn.fit(adata, growth_key=key), adata)})
    return pd.DataFrame(rows).groupby("growth", sort=False).mean()
