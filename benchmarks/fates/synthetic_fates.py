"""Fate probabilities of early cells against the truth, on synthetic data that chose no setting."""

from itertools import product

import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare

DEMO = "genes, the demo's cells"  # the same cells for every seed
GROWTH = {
    "true rates": "true_growth",
    "clones": "growth",
    "genes": "growth",
    "none": None,
    DEMO: "growth",
}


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
    adata = prepare(pn.synthetic.branching(seed=0 if growth == DEMO else 101 + seed))
    if growth == "clones":
        pn.clonal_growth(adata, verbose=False)
    elif growth in ("genes", DEMO):
        genes = {role: adata.var_names[adata.var.role == role] for role in ("birth", "death")}
        pn.estimate_growth(adata, verbose=False, **genes)
    return {"growth": growth, **scores(pn.fit(adata, seed=seed, growth_key=GROWTH[growth]), adata)}


def run() -> pd.DataFrame:
    rows = in_parallel(trial, product(GROWTH, SEEDS))
    return pd.DataFrame(rows).groupby("growth", sort=False).mean()
