"""Which scaling, and which ranking of variable genes, keep types and lineages apart?"""

from unittest.mock import patch

import numpy as np
import ot
import pandas as pd
from anndata import AnnData
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import prescient_nb as pn
from benchmarks.common import SEEDS
from prescient_nb.cells import variable_genes as genes

RANKINGS = {"relative variance": genes.relative_variance, "dispersion": genes.dispersion}


def shallow(seed: int, n_lineages: int = 5, n_genes: int = 10_000) -> AnnData:
    """Synthetic: four days of 400 cells with about 1,000 counts each, in lineages that never mix."""
    rng, day = np.random.default_rng(seed), np.repeat([0.0, 1, 2, 3], 400)
    lineage, age = np.arange(len(day)) % n_lineages, rng.normal(day, 0.25) / 3
    level = rng.normal(0, 1.8, n_genes)
    # Each lineage has a programme of 40 expressed genes; two more follow age.
    activity = np.column_stack(
        [np.eye(n_lineages)[lineage] * (1 + age[:, None]), 2 * age, 2 - 2 * age]
    )
    planted = rng.permutation(np.argsort(-level)[: n_genes // 3])[: 40 * activity.shape[1]]
    rate = np.exp(level) * rng.gamma(5, 0.2, (len(day), n_genes))
    rate[:, planted] *= np.exp(activity.repeat(40, axis=1))
    rate *= 1000 * rng.lognormal(0, 0.35, (len(day), 1)) / rate.sum(axis=1, keepdims=True)
    obs = pd.DataFrame({"day": day, "lineage": lineage, "cell_type": lineage}).rename(index=str)
    return AnnData(sparse.csr_matrix(rng.poisson(rate).astype(np.float32)), obs)


def purity(adata: AnnData) -> float:
    """The share of 20 neighbours that have a cell's own type: the mean over types of 20 or more."""
    nearest = NearestNeighbors(n_neighbors=20).fit(adata.obsm["X_state"]).kneighbors()[1]
    types = pd.factorize(adata.obs.cell_type)[0]
    shares = pd.Series((types[nearest] == types[:, None]).mean(axis=1)).groupby(types)
    return shares.mean()[shares.size() >= 20].mean()


def kept_lineage(adata: AnnData) -> float:
    """The share of the earlier half of the times' cells that chained exact transport keeps in lineage."""
    days = [adata[adata.obs.day == day] for day in np.unique(adata.obs.day)]
    own = [pd.get_dummies(cells.obs.lineage).to_numpy(float) for cells in days]
    fates, kept = own[-1], []
    for i in reversed(range(len(days) - 1)):
        x, y = (np.array(cells.obsm["X_state"], float) for cells in days[i : i + 2])
        fates = len(x) * ot.emd([], [], ot.dist(x, y)) @ fates
        if i < len(days) // 2:
            kept.extend((fates * own[i]).sum(axis=1))
    return np.mean(kept)


def run() -> pd.DataFrame:
    worm, pancreas = pn.datasets.packer2019(balanced=True), pn.datasets.pancreas_e15()
    worm.obs["day"], pancreas.obs["day"] = worm.obs.minutes / 1440, 0
    cases = [("worm", worm, 2500), *(("shallow", shallow(seed), 2500) for seed in SEEDS)]
    cases += [("blood", pn.datasets.weinreb2020_genes(), 1000), ("pancreas", pancreas, 1000)]
    rows = []
    for scale in (False, True):
        for ranking, rank in RANKINGS.items():
            for name, adata, n_genes in cases:
                with patch.multiple(genes, relative_variance=rank, dispersion=rank):
                    pn.prepare(adata, "day", n_top_genes=n_genes, scale=scale, verbose=False)
                row = {f"{name}, purity": purity(adata)}
                if "lineage" in adata.obs:
                    row[f"{name}, lineage"] = kept_lineage(adata)
                rows.append(
                    {"genes": "z-scored" if scale else "centred", "ranking": ranking, **row}
                )
    return pd.DataFrame(rows).groupby(["genes", "ranking"], sort=False).mean()
