"""Screens."""

import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.base.devices import threads
from prescient_nb.experiments.assay import Assay

SMALL = {"n_cells": 50, "n_replicates": 4}


def test_bundled_factors_are_found(counts):
    counts.var_names = ["Gata1", "Irf8", *counts.var_names[2:]]
    pn.prepare(counts, "day", "cell_type", verbose=False)
    table = pn.screen(pn.fit(counts, steps=1), counts[:20], n_background=0, **SMALL)
    assert set(table.gene) == {"Gata1", "Irf8"}


def test_a_gene_does_not_depend_on_its_company(model, early):
    alone = pn.screen(model, early, ["Drva1"], n_background=0, **SMALL)
    among = pn.screen(model, early, ["Inert1", "Drva1", "Drvb1"], n_background=15, **SMALL)
    same = alone.columns.difference(["q", "hit", "matched_rank", "p_matched", "q_matched"])
    pd.testing.assert_frame_equal(
        among.query("gene == 'Drva1'").reset_index()[same], alone[same], check_exact=True
    )
    p = among.query("fate == 'A'").sort_values("p")
    np.testing.assert_allclose(p.q, np.minimum.accumulate((p.p * 3 / [1, 2, 3])[::-1])[::-1])


@threads(1)  # so that the genes are begun in order
def test_screen_resumes(model, early, tmp_path, monkeypatch):
    model = model.to("cpu")  # where genes are run one by one
    genes, options = (
        list(model.genes[:6]),
        {"n_background": 0, "checkpoint": tmp_path / "screen", **SMALL},
    )
    calls, outcomes = [], Assay.run

    def counted(self, arms):
        calls.append(arms)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return outcomes(self, arms)

    unbroken = pn.screen(model, early, genes, n_background=0, **SMALL)
    monkeypatch.setattr(Assay, "run", counted)
    with pytest.raises(KeyboardInterrupt):
        pn.screen(model, early, genes, **options)
    pd.testing.assert_frame_equal(
        pn.screen(model, early, genes, **options), unbroken, check_exact=True
    )
    assert len(calls) == 7
    with pytest.raises(ValueError, match="other data, settings"):
        pn.screen(model, early, genes, z=1, **options)


def test_drivers_are_hits_and_inert_genes_are_not(model, adata):
    table = pn.screen(model, adata[adata.obs.day == 2], "all", n_cells=100, n_replicates=5)
    assert list(table.columns[:5]) == ["gene", "fate", "hit", "log_odds", "q_matched"]
    planted = adata.var.loc[table.gene].reset_index()
    assert table.hit[(planted.role == "driver") & (planted.fate == table.fate)].mean() >= 0.8
    assert not table.hit[planted.role == "inert"].any()


def test_rules_and_directions(model, early):
    def hits(**options):
        table = pn.screen(model, early, "Drva1", n_background=40, **SMALL, **options)
        return set(table.query("hit and fate != 'Progenitor'").fate)

    assert (hits(), hits(direction="down"), hits(direction="both")) == ({"A"}, {"B"}, {"A", "B"})
    assert hits(min_log2fc=5) == set()
    paper = pn.screen(model, early, ["Drva1", "Drvb1"], z=10, rule="paper", n_background=0)
    assert paper.hit.any() and paper.hit.equals((paper.q < 0.01) & (paper.log2fc > 0.5))
    with pytest.raises(ValueError, match="rule"):
        hits(rule="strict")
    with pytest.warns(UserWarning, match="too small"):
        assert not pn.screen(model, early, "Drva1", n_background=4, **SMALL).hit.any()


def test_each_group_is_a_screen_of_its_own_and_resumes(model, adata, tmp_path, monkeypatch):
    cells, genes = adata[adata.obs.day < 6], ["Drva1", "Inert1"]
    options = {"n_background": 12, **SMALL}
    table = pn.screen(model, cells, genes, by="day", checkpoint=tmp_path / "saved", **options)
    alone = pn.screen(model, cells[cells.obs.day == 4], genes, **options)
    pd.testing.assert_frame_equal(table.query("group == 4").reset_index()[alone.columns], alone)
    monkeypatch.setattr(Assay, "run", None)
    again = pn.screen(model, cells, genes, by="day", checkpoint=tmp_path / "saved", **options)
    pd.testing.assert_frame_equal(again, table)
    with pytest.raises(ValueError, match="one group"):
        pn.pl.volcano(table, "A")


def test_a_group_of_few_cells_is_named(model, adata):
    cells = adata[:40].copy()
    cells.obs["kind"] = ["lone"] + ["common"] * 39
    with pytest.warns(UserWarning, match="^'lone': under 10 start cells"):
        pn.screen(model, cells, "Drva1", by="kind", n_background=0, **SMALL)


def test_two_gene_maps_of_one_embedding_are_told_apart(counts, tmp_path):
    counts.obsm["X_own"], models = counts.obsm["true_state"], []
    for n in (40, 70):
        pn.prepare(counts, "day", "cell_type", use_rep="X_own", n_top_genes=n, verbose=False)
        models.append(pn.fit(counts, steps=1))
    with pytest.raises(ValueError, match="map genes to states differently"):
        pn.perturb(models, counts[:20], "Drva1", z=1)
    options = {"z": 1, "n_background": 0, "checkpoint": tmp_path / "saved", **SMALL}
    pn.screen(models[0], counts[:20], "Drva1", **options)
    with pytest.raises(ValueError, match="other data, settings"):
        pn.screen(models[1], counts[:20], "Drva1", **options)
