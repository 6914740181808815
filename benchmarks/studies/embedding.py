"""Perturbations through a non-linear embedding of synthetic cells."""

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare


def bent(adata: AnnData, seed: int) -> AnnData:
    """The cells, prepared on a random saturating network of their first 20 components."""
    rng, x = np.random.default_rng(seed), prepare(adata, n_pcs=20).obsm["X_state"]
    hidden = np.tanh(
        1.5 * x @ rng.normal(size=(20, 64)) / np.sqrt(x.var(axis=0).sum()) + rng.normal(0, 0.5, 64)
    )
    adata.obsm["X_bent"] = hidden @ rng.normal(size=(64, 15))
    return prepare(adata, use_rep="X_bent")


def trial(seed: int) -> dict[str, float]:
    adata = bent(pn.synthetic.branching(seed=411 + seed), seed)
    model, drivers = (
        pn.fit(adata, seed=seed, growth_key="true_growth"),
        adata.var.query("role == 'driver'"),
    )
    table = pn.screen(model, adata[adata.obs.day == 2], drivers.index, n_background=0)
    own = table.difference[table.fate == table.gene.map(drivers.fate)]
    return {
        "share explained by the gene map": model.projection.explained,
        "drivers": len(own),
        "with the right sign": (own > 0).sum(),
        "smallest effect": own.min(),
    }


def run() -> pd.DataFrame:
    return pd.DataFrame(in_parallel(trial, zip(SEEDS)), [f"data set {seed + 1}" for seed in SEEDS])
