"""Perturbations, and what all the calls that make them share."""

import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn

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


def test_unknown_and_dropped_genes(counts):
    pn.prepare(counts, "day", "cell_type", n_top_genes=60, verbose=False)
    model, early = pn.fit(counts, steps=1), counts[:20]
    kept, dropped = model.genes[0], counts.var_names.difference(model.genes)[0]
    with pytest.raises(KeyError, match="keep_genes"):
        pn.perturb(model, early, {kept: 1, dropped: 1})
    with pytest.raises(KeyError, match=f"Did you mean '{kept}'"):
        pn.perturb(model, early, kept.upper())
    with pytest.warns(UserWarning, match="2 genes .* not tested"):
        table = pn.screen(model, early, [kept, dropped, "Nope"], n_background=0, **SMALL)
    assert set(table.gene) == {kept} and set(table.attrs["untested"]) == {dropped, "Nope"}
    with pytest.raises(KeyError, match="None of the 0 genes"):
        pn.screen(model, early)  # no invented gene is a known transcription factor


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
    with pytest.raises(TypeError, match=r"^screen\(\) got an unexpected keyword argument 'by'"):
        pn.screen(model, early, "Drva1", by="day")
    with pytest.raises(ValueError, match="first argument"):
        pn.perturb(early, model, "Drva1")
