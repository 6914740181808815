"""What the plots promise beyond the examples in their notebooks."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scanpy as sc
from matplotlib.colors import to_hex

import prescient_nb as pn
from prescient_nb.cells.labels import colours


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_umap_is_computed_when_asked_for(model, adata, early):
    ax = pn.pl.paths(model, adata, pn.simulate(model, early), basis="umap")
    ends, umap = ax.collections[-1].get_offsets(), adata.obsm["X_umap"]
    nearest = np.linalg.norm(ends[:, None] - umap, axis=2).argmin(axis=1)
    assert ax.get_xlabel() == "UMAP 1" and (adata.obs.day.iloc[nearest] == 6).mean() > 0.7


@pytest.mark.parametrize("n_types", [3, 15, 25])
def test_default_colours_are_scanpys(adata, n_types):
    adata.obs["type"] = (np.arange(900) % n_types).astype(str)
    ours = [to_hex(colour) for colour in colours(adata, "type").values()]
    sc.pl.embedding(adata, "X_state", color="type", show=False)
    assert ours == [to_hex(colour) for colour in adata.uns["type_colors"]]


def test_stored_colours_reach_every_plot(adata, early):
    adata.uns["cell_type_colors"] = ["#111111", "#222222", "#333333"]
    model = pn.fit(adata, steps=2)
    table = pn.dose_response(model, early, "Drva1", [0, 1], n_cells=10)
    for ax in (
        pn.pl.cells(adata, "cell_type"),
        pn.pl.composition(model, adata),
        pn.pl.dose_response(table),
    ):
        assert to_hex(ax.get_legend().legend_handles[1].get_color()) == "#222222"


def test_a_large_figure_is_a_small_file(embedded):
    adata = embedded(np.random.default_rng(0).normal(size=(130_000, 2)), np.arange(130_000) % 3)
    pn.pl.cells(adata, "day").figure.savefig(pdf := io.BytesIO(), format="pdf", dpi=300)
    assert pdf.tell() < 2e6
