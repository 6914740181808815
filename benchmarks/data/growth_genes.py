"""Rates from each gene list against clonal growth, on the 781 blood cells that have genes.

Rates are compared within a day, for the cells of days 2 and 4, less every clone that has a cell in
either test set. Clone sizes are counted among those 781 cells, and among all 130,887 of the study.
Intervals hold 95% of 2,000 resamples of clones.
The slope is that of the clonal rate on the estimate: 1 means that differences are of the right size.
"""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial import KDTree

import prescient_nb as pn
from benchmarks.common import prepare
from prescient_nb.cells.labels import clone_matrix
from prescient_nb.growth import clone_rates

LISTS = {
    "default": {},
    "p53 pathway for death": {"death": "mouse_p53_pathway"},
    "no death genes": {"death": None},
    "hallmark G2M for birth": {"birth": "HALLMARK_G2M_CHECKPOINT"},
    "KEGG": {"birth": "KEGG_CELL_CYCLE", "death": "KEGG_APOPTOSIS"},
    "default, max_rate=1.2": {"max_rate": 1.2},
}


def clonal(adata: AnnData, clone_key: str) -> np.ndarray:
    return clone_rates(clone_matrix(adata, clone_key), adata.obs["day"].to_numpy())


def of_test_clones(study: AnnData) -> np.ndarray:
    """Which of the study's cells share a clone with a cell of either test set."""
    second = pn.datasets.weinreb2020_pcs().obs.dropna(subset="clonal_bias").index
    test = (study.obs["split"] == "test") | study.obs_names.isin(second)
    return study.obs["clone"].isin(study.obs["clone"][test].dropna()).to_numpy()


def agreement(rates: np.ndarray, truth: np.ndarray, day: np.ndarray) -> np.ndarray:
    """The correlation and the slope of each column of `rates`, once each day's mean is gone."""
    both = np.column_stack([truth, rates])
    for each in np.unique(day):
        both[day == each] -= both[day == each].mean(axis=0)
    covariance = np.cov(both.T)
    variance = np.diag(covariance)
    return covariance[0, 1:] / [np.sqrt(variance[0] * variance[1:]), variance[1:]]


def summary(
    rates: pd.DataFrame, truth: np.ndarray, day: np.ndarray, clone: np.ndarray
) -> pd.DataFrame:
    scored, rng = np.isfinite(truth), np.random.default_rng(0)
    members = [np.flatnonzero(scored & (clone == each)) for each in np.unique(clone[scored])]
    picks = rng.integers(len(members), size=(2000, len(members)))
    samples = [scored, *(np.concatenate([members[i] for i in pick]) for pick in picks)]
    found = np.array([agreement(rates.to_numpy()[s], truth[s], day[s]) for s in samples])
    r, slope = found[:, 0], found[:, 1]
    table = {"cells": scored.sum(), "clones": len(members)}
    for name, values in {"r": r, "r less default's": r - r[:, :1], "slope": slope}.items():
        low, high = np.percentile(values[1:], [2.5, 97.5], axis=0)
        table |= {name: values[0], f"{name}, low": low, f"{name}, high": high}
    return pd.DataFrame(table, rates.columns)


def run() -> pd.DataFrame:
    blood, study = prepare(pn.datasets.weinreb2020_genes()), pn.datasets.weinreb2020()
    rates = pd.DataFrame(index=blood.obs_names)
    for name, options in LISTS.items():
        pn.estimate_growth(blood, verbose=False, **options)
        rates[name] = blood.obs["growth"]
    # Both files have the study's layout, which finds each cell among the 130,887.
    distance, rows = KDTree(study.obsm["X_spring"]).query(blood.obsm["X_spring"])
    assert distance.max() < 1e-3
    day, clone = blood.obs["day"].to_numpy(), study.obs["clone"].cat.codes.to_numpy()[rows]
    truths = {"781 cells": clonal(blood, "X_clone"), "all cells": clonal(study, "clone")[rows]}
    tables = {
        name: summary(rates, np.where(of_test_clones(study)[rows], np.nan, truth), day, clone)
        for name, truth in truths.items()
    }
    return pd.concat(tables, names=["clones counted among", "genes"])
