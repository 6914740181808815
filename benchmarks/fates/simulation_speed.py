"""Simulation and fate bias at the paper's size, beside the authors' steps and an annoy loop."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

import prescient_nb as pn
from benchmarks import authors
from benchmarks.common import paper_size, side_by_side, timed
from prescient_nb.potential import potential_from


def products_alone() -> float:
    """The seconds that torch takes for nothing but the four products of 8,000 paths of 40 steps."""
    x, W1, W2 = torch.randn(2000, 50), torch.randn(50, 400), torch.randn(400, 400)
    h, g = torch.empty(2, 2000, 400)
    products = (x, W1, h), (h, W2, g), (g, W2.T, h), (h, W1.T, torch.empty(2000, 50))
    return timed(lambda: [torch.mm(a, b, out=out) for a, b, out in products * 160])[0]


def run() -> pd.DataFrame:
    adata = paper_size()
    states, early = adata.obsm["X_state"], adata[:335]
    network, classify = authors.train(adata[::8], steps=5), authors.annoy_classifier(adata)
    same = pn.fit(adata, preset="paper", steps=1, pretrain_steps=0, tau=0, batch_size=10)
    same = replace(same, network=potential_from(authors.weights_of(network)))

    def their_paths(n_cells: int) -> list[np.ndarray]:
        return [authors.advance(network, states[[i] * 2000], 4) for i in range(n_cells)]

    theirs, ours, products = side_by_side(
        lambda: timed(their_paths, 4)[0],
        lambda: timed(pn.simulate, same, early[:4], n_paths=2000, final_only=True)[0],
        products_alone,
        rounds=7,
    )
    default = pn.fit(adata)
    their_bias, our_bias = side_by_side(
        lambda: 335 / 5 * timed(lambda: [classify(ends) for ends in their_paths(5)])[0],
        lambda: timed(pn.fate_bias, replace(default), early, "A", "B")[0],  # with a new index
    )
    rows = {
        "8,000 paths of 40 steps, authors' steps (s)": theirs,
        "the same with their weights, ours (s)": ours,
        "ratio (equal work)": theirs / ours,
        "the same matrix products alone (s)": products,
        "the share of our time that those take": products / ours,
        "fate bias, one of the authors' five checkpoints, extrapolated from 5 cells (s)": their_bias,
        "fate bias of 335 cells x 2,000 paths, default model (s)": our_bias,
        "ratio (smaller network, fewer steps)": their_bias / our_bias,
    }
    return pd.Series(rows, name="value").rename_axis("quantity").to_frame()
