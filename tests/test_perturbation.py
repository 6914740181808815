"""Perturbations, and what all the calls that make them share."""

import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.cells.prepared import prepared

SMALL = {"n_cells": 50, "n_replicates": 4}


@pytest.mark.parametrize(
    "options", [{}, {"at": 4.6, "hold": 1}, {"read_at": "all", "test": "welch"}]
)
def test_nothing_changes_nothing(model, adata, options):
    table = pn.perturb(model, adata[adata.obs.day < 6], {}, cell_numbers=True, **SMALL, **options)
    assert (table[["difference", "log2fc", "cells_log2fc"]] == 0).all(axis=None)
    assert (table[["p", "q"]] == 1).all(axis=None)
    np.testing.assert_allclose(table.groupby("time").control.sum(), 1)


def test_more_of_a_fast_growing_fate_means_more_cells(model, early):
    table = pn.perturb(model, early, ["Drva1", "Drva2", "Drva3"], cell_numbers=True).set_index(
        "fate"
    )
    assert table.cells_log2fc["A"] > 0 > table.cells_log2fc["B"]


def test_leaving_the_data_is_reported(model, early):
    with pytest.warns(UserWarning, match="extrapolation"):
        assert pn.perturb(model, early, "Inert1", z=200, **SMALL).outside.min() > 0.9


def test_unknown_and_silent_genes(counts):
    counts.X = counts.X.multiply(counts.var_names != "Inert1").tocsr()
    pn.prepare(counts, "day", "cell_type", n_top_genes=60, verbose=False)
    model, early = pn.fit(counts, steps=1), counts[:20]
    assert set(model.perturbable) == set(counts.var_names) - {"Inert1"}
    with pytest.raises(KeyError, match="'Inert1' has no reads"):
        pn.perturb(model, early, {"Drva1": 1, "Inert1": 1})
    with pytest.raises(KeyError, match="Did you mean 'Drva1'"):
        pn.perturb(model, early, "DRVA1")
    with pytest.warns(UserWarning, match="2 genes could not be tested"):
        table = pn.screen(model, early, ["Drva1", "Inert1", "Nope"], n_background=0, **SMALL)
    assert set(table.gene) == {"Drva1"} and set(table.attrs["untested"]) == {"Inert1", "Nope"}
    with pytest.raises(KeyError, match="None of the 0 genes"):
        pn.screen(model, early)  # no invented gene is a known transcription factor


@pytest.mark.parametrize("how", [{}, {"scale": True}, {"batch_key": "half"}, {"use_rep": "X_own"}])
def test_a_gene_outside_the_state_pushes_as_it_would_inside(counts, how):
    counts.obs["half"], counts.obsm["X_own"] = (
        np.arange(counts.n_obs) % 2,
        counts.obsm["true_state"],
    )
    options = {"n_top_genes": 25, "n_pcs": 3, "verbose": False, **how}

    def push(gene):
        whole = prepared(counts).projection.extended
        moved = counts.obsm["X_state"] @ whole.encoder[whole.positions[gene]]
        return moved, whole.decoded(counts.obsm["X_state"], [whole.positions[gene]])[:, 0]

    pn.prepare(counts, "day", "cell_type", **options)
    others = prepared(counts).projection.others["genes"]
    gene = next(name for name in others if name.startswith(("Drv", "Fol")))
    outside = push(gene)
    pn.prepare(counts, "day", "cell_type", keep_genes=[gene], **options)
    for before, after in zip(outside, push(gene), strict=True):
        assert np.corrcoef(before, after)[0, 1] > 0.9 and 0.7 < before.std() / after.std() < 1.3


def test_a_driver_outside_the_state_works_after_saving(counts, tmp_path):
    pn.prepare(counts, "day", "cell_type", n_top_genes=25, n_pcs=5, verbose=False)
    counts.write_h5ad(tmp_path / "cells.h5ad")
    cells = pn.read(tmp_path / "cells.h5ad")
    pn.fit(cells, steps=20).save(tmp_path / "model")
    model = pn.load(tmp_path / "model")
    gene = cells.var.query("role == 'driver'").index.difference(model.genes)[0]
    effect = pn.perturb(model, cells[:300], gene).set_index("fate")
    assert effect.low[cells.var.fate[gene]] > 0


def test_an_embedding_has_no_genes(adata, embedded):
    cells = embedded(
        adata.obsm["X_state"], adata.obs.day.to_numpy(), cell_type=adata.obs.cell_type.to_numpy()
    )
    model = pn.fit(cells, steps=1)
    for call in (pn.perturb, pn.screen, pn.rank_genes, pn.design):
        with pytest.raises(ValueError, match="no map to genes"):
            call(model, cells, "A")


def test_several_seeds_agree_on_a_driver(model, adata, early):
    other = pn.fit(adata, steps=100, seed=1, n_members=1)
    row = pn.perturb([model, other], early, ["Drva1", "Drva2"]).set_index("fate").loc["A"]
    assert row.agreement == 1 and 0 < row.spread < row.difference
    assert pn.perturb(other, early, "Drva1", **SMALL).agreement.isna().all()


@pytest.mark.parametrize(
    "options, words",
    [
        ({"at": 1}, "at must lie"),
        ({"read_at": 9}, "read_at must lie"),
        ({"read_at": []}, "read_at is empty"),
        ({"hold": -1}, "length of time"),
        ({"n_replicates": 1}, "n_replicates"),
        ({"n_cells": 10**7}, "GB"),
        ({"z": "off"}, "A dose must be"),
    ],
)
def test_bad_experiments(model, early, options, words):
    with pytest.raises(ValueError, match=words):
        pn.perturb(model, early, "Drva1", **options)


def test_forms_of_a_gene_list(model, early):
    names, doses = pd.Series(["Drva1", "Drva2"]), pd.Series({"Drva1": 5, "Drva2": 5})
    pd.testing.assert_frame_equal(
        *(pn.perturb(model, early, each, **SMALL) for each in (names, doses))
    )
    for call in (pn.screen, pn.dose_response):
        with pytest.raises(ValueError, match="one dose for all"):
            call(model, early, {"Drva1": -2})
    with pytest.raises(TypeError, match=r"^screen\(\) got an unexpected keyword argument 'dose'"):
        pn.screen(model, early, "Drva1", dose=2)
    with pytest.raises(ValueError, match="first argument"):
        pn.perturb(early, model, "Drva1")
