"""Perturbations, screens and the explorer."""

import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.doses import doses_of
from prescient_nb.experiment import Experiment
from prescient_nb.hardware import threads
from prescient_nb.perturbation import Trials

SMALL = {"n_cells": 50, "n_replicates": 4}


@pytest.mark.parametrize(
    "options", [{}, {"at": 4.6, "hold": 1}, {"read_at": "all", "test": "welch"}]
)
def test_nothing_changes_nothing(model, adata, options):
    table = pn.perturb(model, adata[adata.obs.day < 6], {}, cell_numbers=True, **SMALL, **options)
    assert (table[["difference", "log2fc", "cells_log2fc"]] == 0).all(axis=None)
    assert (table[["p", "q"]] == 1).all(axis=None)
    np.testing.assert_allclose(table.groupby("time").control.sum(), 1)


def test_a_dose_equal_to_the_cells_own_is_no_push(model, early):
    own = Experiment(model, early[0], **SMALL).z_scores(np.array([0]))[0, 0]
    assert (pn.perturb(model, early[0], {"Drva1": own}, hold=0, **SMALL).difference == 0).all()


def test_knockout_equals_zeroed_counts(counts):
    pn.prepare(counts, "day", "cell_type", normalize="log1p", verbose=False)
    model = pn.fit(counts, steps=1)
    experiment = Experiment(model, counts[:20], **SMALL)
    arm = experiment.paths(doses_of(model.projection, ["Drva1", "Stem2"], "knockout"))
    zeroed = counts[experiment.rows].copy()
    zeroed.X = zeroed.X.toarray() * ~zeroed.var_names.isin(["Drva1", "Stem2"])
    expected = model.projection.transform(zeroed)[experiment.cell_of]
    np.testing.assert_allclose(experiment.states(arm, None), expected, atol=1e-4)


def test_starts_are_drawn_by_growth(model, early):
    pair = early[:2].copy()
    pair.obs["true_growth"] = [np.log(4) / 4, 0]
    assert abs((Experiment(model, pair).cell_of == 0).mean() - 0.8) < 0.03


def test_more_of_a_fast_growing_fate_means_more_cells(model, early):
    table = pn.perturb(model, early, ["Drva1", "Drva2", "Drva3"], cell_numbers=True).set_index(
        "fate"
    )
    assert table.cells_log2fc["A"] > 0 > table.cells_log2fc["B"]


def test_cell_numbers_follow_the_fits_kind_of_growth(adata, early):
    """With start weights the draw has already counted all growth, so each control path is one cell."""
    model = pn.fit(adata, growth_key="true_growth", growth_mode="start", steps=30)
    experiment = Experiment(model, early, cell_numbers=True, **SMALL)
    np.testing.assert_allclose(experiment.descendants(experiment.control_paths, 6), 1)
    for gene, sign in (("Drva", 1), ("Drvb", -1)):  # A cells multiply faster
        arm = experiment.paths(doses_of(model.projection, [f"{gene}{i + 1}" for i in range(5)], 5))
        assert 0.05 < sign * np.log(experiment.descendants(arm, 6)).mean() < 4 * 0.3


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


def test_bundled_factors_are_found(counts):
    counts.var_names = ["Gata1", "Irf8", *counts.var_names[2:]]
    pn.prepare(counts, "day", "cell_type", verbose=False)
    table = pn.screen(pn.fit(counts, steps=1), counts[:20], n_background=0, **SMALL)
    assert set(table.gene) == {"Gata1", "Irf8"}


def test_an_embedding_has_no_genes(adata, embedded):
    cells = embedded(
        adata.obsm["X_state"], adata.obs.day.to_numpy(), cell_type=adata.obs.cell_type.to_numpy()
    )
    model = pn.fit(cells, steps=1)
    for call in (pn.perturb, pn.screen, pn.rank_genes, pn.design):
        with pytest.raises(ValueError, match="no map to genes"):
            call(model, cells, "A")


def test_a_gene_does_not_depend_on_its_company(model, early):
    alone = pn.screen(model, early, ["Drva1"], n_background=0, **SMALL)
    among = pn.screen(model, early, ["Inert1", "Drva1", "Drvb1"], n_background=5, **SMALL)
    same = alone.columns.difference(["q", "hit", "matched_rank"])
    pd.testing.assert_frame_equal(
        among.query("gene == 'Drva1'").reset_index()[same], alone[same], check_exact=True
    )
    p = among.query("fate == 'A'").sort_values("p")
    np.testing.assert_allclose(p.q, np.minimum.accumulate((p.p * 3 / [1, 2, 3])[::-1])[::-1])


def test_several_seeds_agree_on_a_driver(model, adata, early):
    other = pn.fit(adata, steps=100, seed=1, n_members=1)
    row = pn.perturb([model, other], early, ["Drva1", "Drva2"]).set_index("fate").loc["A"]
    assert row.agreement == 1 and 0 < row.spread < row.difference
    assert pn.perturb(other, early, "Drva1", **SMALL).agreement.isna().all()


@threads(1)  # so that the genes are begun in order
def test_screen_resumes(model, early, tmp_path, monkeypatch):
    genes, options = (
        list(model.genes[:6]),
        {"n_background": 0, "checkpoint": tmp_path / "screen", **SMALL},
    )
    calls, outcomes = [], Trials.outcomes

    def counted(self, doses):
        calls.append(doses.name)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return outcomes(self, doses)

    unbroken = pn.screen(model, early, genes, n_background=0, **SMALL)
    monkeypatch.setattr(Trials, "outcomes", counted)
    with pytest.raises(KeyboardInterrupt):
        pn.screen(model, early, genes, **options)
    pd.testing.assert_frame_equal(
        pn.screen(model, early, genes, **options), unbroken, check_exact=True
    )
    assert len(calls) == 7
    with pytest.raises(ValueError, match="another model, cells or settings"):
        pn.screen(model, early, genes, z=1, **options)


@pytest.mark.parametrize(
    "options, words",
    [
        ({"at": 1}, "at must lie"),
        ({"read_at": 9}, "read_at must lie"),
        ({"hold": -1}, "length of time"),
        ({"n_replicates": 1}, "n_replicates"),
        ({"n_cells": 10**7}, "GB"),
        ({"z": "off"}, "A dose must be"),
    ],
)
def test_bad_experiments(model, early, options, words):
    with pytest.raises(ValueError, match=words):
        pn.perturb(model, early, "Drva1", **options)


def test_explorer_shows_errors_as_text_and_recovers(counts):
    counts.var_names = ["<b>$x$", *counts.var_names[1:]]
    counts.X = counts.X.toarray()
    counts.X[:, 1] = 0
    pn.prepare(counts, "day", "cell_type", keep_genes=["Drva2"], verbose=False)
    widget = pn.explore(pn.fit(counts, steps=5), counts)
    widget.search.value = "drva3"
    assert "Did you mean" in widget.message.value and not widget.genes.value
    widget.genes.value = ["Drva2"]
    assert "same in every cell" in widget.message.value and widget.image.layout.display == "none"
    before = widget.image.value
    widget.genes.value, widget.search.value = [], "<b>$x$"
    assert (
        not widget.message.value
        and widget.image.value != before
        and widget.image.layout.display is None
    )
    assert "<b>" not in widget.listing.value and "&lt;b&gt;" in widget.listing.value
    widget.knockout.value = True
    assert widget.table.perturbation[0] == "<b>$x$=knockout"


def test_forms_of_a_gene_list(model, early):
    names, doses = pd.Series(["Drva1", "Drva2"]), pd.Series({"Drva1": 5, "Drva2": 5})
    pd.testing.assert_frame_equal(
        *(pn.perturb(model, early, each, **SMALL) for each in (names, doses))
    )
    for call in (pn.screen, pn.dose_response):
        with pytest.raises(ValueError, match="one dose for all"):
            call(model, early, {"Drva1": -2})
    with pytest.raises(KeyError, match="'by' is not in the options"):
        pn.screen(model, early, "Drva1", by="day")
    with pytest.raises(ValueError, match="first argument"):
        pn.perturb(early, model, "Drva1")
