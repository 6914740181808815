"""Does a default fit reproduce the snapshots that it was shown, and keep the worm's lineages apart?"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.neighbors import KNeighborsClassifier

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare, synthetic

DATA = {
    "Semrau": lambda: prepare(pn.datasets.semrau2017()),
    "781 blood cells": lambda: prepare(pn.datasets.weinreb2020_genes()),
    "balanced worm": lambda: prepare(pn.datasets.packer2019(balanced=True), "minutes"),
    "Weinreb, 50 dimensions": lambda: prepare(pn.datasets.weinreb2020_pcs(), use_rep="X_pca"),
    "synthetic": lambda: synthetic(seed=101),
}


def composition_error(model: pn.Model, adata: AnnData, seed: int = 0) -> float:
    """At the worst time, by a plain vote of 20 that is independent of the package's own."""
    states, times = adata.obsm["X_state"], model.times_of(adata)
    vote = KNeighborsClassifier(20).fit(states, adata.obs.cell_type.astype(str))
    first, errors = adata[times == times.min()], []
    for time in model.times[1:]:
        clouds = pn.population(model, first, 2000, until=time, seed=seed), states[times == time]
        predicted, seen = (pd.Series(vote.predict(x)).value_counts(normalize=True) for x in clouds)
        errors.append(predicted.sub(seen, fill_value=0).abs().sum() / 2)
    return max(errors)


def lineage_error(model: pn.Model, worm: AnnData) -> float:
    """The mean of |P(ADL) - truth| over cells of up to 360 minutes."""
    early = worm[worm.obs.minutes <= 360]
    return (pn.fates(model, early)["ADL"] - (early.obs.lineage == "ADL")).abs().mean()


def scores(name: str, seed: int, **settings: Any) -> dict[str, Any]:
    adata = DATA[name]()
    model = pn.fit(adata, seed=seed, **settings)
    return {
        "composition error": composition_error(model, adata, seed),
        "sent to the wrong lineage": lineage_error(model, adata) if "worm" in name else np.nan,
    }


def run() -> pd.DataFrame:
    jobs = list(product(DATA, SEEDS))
    index = pd.MultiIndex.from_tuples(jobs, names=["data", "seed"])
    table = pd.DataFrame(in_parallel(scores, jobs), index).groupby("data", sort=False)
    table = pd.concat([table.mean(), table.max().add_suffix(", worst seed")], axis=1)
    table.loc["mean", "composition error"] = table["composition error"].mean()
    return table.sort_index(axis=1)
