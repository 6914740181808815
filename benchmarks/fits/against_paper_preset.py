"""Fate probabilities against the truth, for the default and the paper's recipe, on one synthetic data set."""

import pandas as pd

import prescient_nb as pn
from benchmarks.common import prepare, synthetic
from benchmarks.fates.synthetic_fates import scores


def run() -> pd.DataFrame:
    adata = synthetic(seed=101)
    recipes = {
        "default": {},
        "paper, without regulariser or pre-training": {
            "preset": "paper",
            "tau": 0,
            "pretrain_steps": 0,
        },
    }
    rows = {}
    for name, settings in recipes.items():
        prepare(adata, scale="preset" in settings)
        rows[name] = scores(pn.fit(adata, **settings), adata)
    return pd.DataFrame(rows).T.rename_axis("recipe")
