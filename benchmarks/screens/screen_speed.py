"""Screens against the authors' functions and annoy; the ranking."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

import prescient_nb as pn
from benchmarks import authors
from benchmarks.common import synthetic, timed
from prescient_nb.potential import potential_from


def against_authors() -> dict[str, float]:
    """Eight days of 6,400 cells, like the paper's pancreas data."""
    from prescient.perturb.pert import z_score_perturbation
    from prescient.simulate.sim import simulate

    adata = synthetic(6400, days=range(8), n_genes=2500, seed=100)
    early, states, codes = (
        adata[adata.obs.day == 0],
        adata.obsm["X_state"],
        adata.obs.cell_type.cat.codes.to_numpy(),
    )
    network = authors.train(adata[::8], steps=20)
    classify = authors.annoy_classifier(adata)
    expression, days = np.log1p(adata.X.toarray()), adata.obs.day.to_numpy()
    pca, settings = PCA(50).fit(expression[::20]), SimpleNamespace(**authors.SETTINGS)

    def their_arm() -> None:
        paths = simulate(states, days, codes, None, network, settings, 10, 200, 70, "cpu", 0, None)
        classify(np.concatenate([each[-1] for each in paths]))

    def their_gene(gene: str) -> None:
        """What their perturbation command does for each gene: edit and project all cells, then two arms."""
        z_score_perturbation(list(adata.var_names), gene, expression, pca, 5)
        their_arm()
        their_arm()

    genes = list(adata.var_names[:200])
    their_screen = 200 * np.median([timed(their_gene, gene)[0] for gene in genes[:5]])
    their_least = 200 * np.median([timed(their_arm)[0] for _ in range(5)])
    default = pn.fit(adata)
    paper = pn.fit(adata, preset="paper", steps=1, pretrain_steps=0, tau=0, batch_size=10)
    paper = replace(paper, network=potential_from(authors.weights_of(network)))
    ours = timed(pn.screen, default, early, genes)[0]
    few, more = (
        timed(pn.screen, replace(paper), early, genes[:n], n_background=0)[0] for n in (2, 12)
    )
    equal = few + 198 * (more - few) / 10
    return {
        "200 genes, authors' functions, extrapolated from 5 (s)": their_screen,
        "200 genes and 100 background genes, default model (s)": ours,
        "ratio, default model": their_screen / ours,
        "200 genes, their network, extrapolated from 10 (s)": equal,
        "ratio, their network": their_screen / equal,
        "their simulation and annoy loop for one arm alone, times 200 (s)": their_least,
        "ratio to that alone, default model": their_least / ours,
        "ratio to that alone, their network (equal work)": their_least / equal,
    }


def ranking() -> dict[str, float]:
    adata = synthetic(n_genes=2000, seed=100)
    model, early = pn.fit(adata), adata[adata.obs.day == 2]

    def simulated(genes: Any, **options: Any) -> pd.Series:
        hits = pn.screen(model, early, genes, z=2, n_background=0, **options)
        return hits.query("fate == 'A'").set_index("gene").difference

    slow, usual = timed(simulated, "all")
    quick, table = timed(pn.rank_genes, model, early, "A", z=2, confirm=0)
    first_order, some = table.set_index("gene").first_order, list(model.genes[::20])
    again, precise = simulated(some, seed=1), simulated(some, seed=2, n_cells=5000)
    return {
        "2,000 genes, simulated (s)": slow,
        "2,000 genes, first order (s)": quick,
        "ratio, first order": slow / quick,
        "Spearman, first order against 2,000 paths": first_order.corr(usual, "spearman"),
        "Spearman, 2,000 paths against 2,000 others": again.corr(usual, "spearman"),
        "Spearman, first order against 50,000 paths": first_order.corr(precise, "spearman"),
    }


def run() -> pd.DataFrame:
    return pd.Series(against_authors() | ranking(), name="value").rename_axis("quantity").to_frame()
