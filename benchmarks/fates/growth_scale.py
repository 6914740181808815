"""The error in early cells' fates with growth from genes on each scale, on synthetic data."""

from itertools import product

import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, synthetic
from benchmarks.fates.synthetic_fates import scores

BIASES = (0, 0.3, 0.6)  # how much faster A cells truly multiply, per day
SCALES = {"default": None, "max_rate=1.2": 1.2}


def trial(bias: float, seed: int) -> dict[str, float]:
    adata = synthetic(seed=101 + seed, growth_bias=bias)
    genes = {role: adata.var_names[adata.var.role == role] for role in ("birth", "death")}
    del adata.obs["growth"]
    models = {"no growth": pn.fit(adata, seed=seed, growth_key=None)}
    for name, max_rate in SCALES.items():
        pn.estimate_growth(adata, max_rate=max_rate, verbose=False, **genes)
        models[name] = pn.fit(adata, seed=seed)
    errors = {name: scores(model, adata)["mean absolute error"] for name, model in models.items()}
    return {"true difference per day": bias, **errors}


def run() -> pd.DataFrame:
    rows = in_parallel(trial, product(BIASES, SEEDS))
    return pd.DataFrame(rows).groupby("true difference per day").mean()
