"""Fates of synthetic cells whose two batches are mixed unevenly over the days."""

from itertools import product

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare
from benchmarks.fates.synthetic_fates import scores

SECOND_BATCH = {2: 0.2, 4: 0.5, 6: 0.8}


def with_batches(adata: AnnData, seed: int) -> AnnData:
    """A copy whose second batch has each gene multiplied by a factor of its own."""
    adata, rng = adata.copy(), np.random.default_rng(seed)
    second = rng.random(adata.n_obs) < adata.obs.day.map(SECOND_BATCH).to_numpy()
    counts = adata.X.toarray()
    counts[second] *= rng.lognormal(0, 0.5, adata.n_vars)
    adata.X = np.floor(counts + rng.random(counts.shape)).astype(np.float32)
    adata.obs["batch"] = np.where(second, "second", "first")
    return adata


def trial(data: str, seed: int) -> dict[str, float | str]:
    adata = pn.synthetic.branching(seed=401 + seed)
    adata = adata if data == "clean" else with_batches(adata, seed)
    prepare(adata, batch_key="batch" if data == "with batch_key" else None)
    return {"data": data, **scores(pn.fit(adata, seed=seed, growth_key="true_growth"), adata)}


def run() -> pd.DataFrame:
    rows = in_parallel(trial, product(["clean", "uncorrected", "with batch_key"], SEEDS))
    return pd.DataFrame(rows).groupby("data", sort=False).mean()
