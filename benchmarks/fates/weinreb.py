"""Fate bias of Weinreb et al.'s 292 test cells, in 50 dimensions. Choose no setting on these."""

from itertools import product

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.linear_model import LogisticRegression

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare

FATES = ["Neutrophil", "Monocyte"]
GROWTH = {"default": None, "default, with growth_score": "growth_score"}


def load() -> tuple[AnnData, AnnData]:
    adata = prepare(pn.datasets.weinreb2020_pcs(), use_rep="X_pca")
    return adata, adata[adata.obs.clonal_bias.notna()]


def predict(name: str, seed: int) -> pd.Series:
    adata, test = load()
    return pn.fate_bias(pn.fit(adata, seed=seed, growth_key=GROWTH[name]), test, *FATES, seed=seed)


def summary(predictions: list[pd.Series], truth: pd.Series) -> dict[str, float]:
    """Mean scores over seeds, and an interval for r from resampling the cells."""
    table = np.column_stack([truth, *predictions])
    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    low, high = np.percentile([np.corrcoef(table[d].T)[0, 1:].mean() for d in draws], [2.5, 97.5])
    scores = pd.DataFrame([pn.score_fate_bias(each, truth) for each in predictions])
    return {
        "r": scores.r.mean(),
        "s.d. over seeds": scores.r.std(),
        "r, 2.5%": low,
        "r, 97.5%": high,
        "AUROC": scores.auroc.mean(),
    }


def run() -> pd.DataFrame:
    adata, test = load()
    results = iter(in_parallel(predict, product(GROWTH, SEEDS)))
    predictions = {name: [next(results) for _ in SEEDS] for name in GROWTH}
    ends = adata[adata.obs.cell_type.isin(FATES)]
    logistic = LogisticRegression(alpha=100).fit(ends.obsm["X_pca"], ends.obs.cell_type == FATES[0])
    log_odds = pd.Series(logistic.decision_function(test.obsm["X_pca"]), test.obs_names)
    predictions["log-odds of a classifier of day-4 types"] = [log_odds]
    rows = {name: summary(each, test.obs.clonal_bias) for name, each in predictions.items()}
    return pd.DataFrame(rows).T.rename_axis("method")
