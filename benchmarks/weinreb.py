"""Fate bias of the paper's 335 test cells, in the SPRING layout. Choose no setting on these."""

import numpy as np
import pandas as pd

import prescient_nb as pn


def summary(predictions: list[pd.Series], truth: pd.Series, x: pd.Series) -> dict[str, float]:
    """Mean scores over seeds, and the gain in r over the layout's x, with a paired bootstrap."""
    table = np.column_stack([truth, x, *predictions])

    def gain(rows: np.ndarray) -> float:
        r = np.corrcoef(table[rows].T)[0]
        return r[2:].mean() - r[1]

    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    low, high = np.percentile([gain(rows) for rows in draws], [2.5, 97.5])
    scores = pd.DataFrame([pn.score_fate_bias(each, truth) for each in predictions])
    return {
        "r": scores.r.mean(),
        "s.d. of r over seeds": scores.r.std(),
        "AUROC": scores.auroc.mean(),
        "gain in r over x": gain(np.arange(len(table))),
        "gain, 2.5%": low,
        "gain, 97.5%": high,
    }


def run() -> pd.DataFrame:
    adata = pn.datasets.weinreb2020()
    pn.prepare(adata, "day", "cell_type", use_rep="X_spring", verbose=False)
    pn.clonal_growth(adata, verbose=False)
    cells = adata[adata.obs.split == "test"]
    x = pd.Series(-cells.obsm["X_spring"][:, 0], cells.obs_names)
    predictions = {}
    for name, key in {
        "clonal growth": "growth",
        "growth_score": "growth_score",
        "no growth": None,
    }.items():
        models = (pn.fit(adata, seed=seed, growth_key=key) for seed in range(5))
        predictions[f"default, {name}"] = [
            pn.fate_bias(m, cells, "Neutrophil", "Monocyte") for m in models
        ]
    adata.obs["other clones"] = adata.obs.clone.where(~adata.obs.clone.isin(cells.obs.clone))
    models = (pn.fit(adata, seed=seed, clone_key="other clones") for seed in range(5))
    aware = [pn.fate_bias(m, cells, "Neutrophil", "Monocyte") for m in models]
    predictions["clonal growth, and trained on the other clones"] = aware
    predictions |= {name: [cells.obs[name]] for name in ("PBA", "WOT", "FateID", "clonal_ceiling")}
    predictions["layout x alone"] = [x]
    rows = {name: summary(each, cells.obs.clonal_bias, x) for name, each in predictions.items()}
    return pd.DataFrame(rows).T.rename_axis("method")
