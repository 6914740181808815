"""The arms of an experiment: their cells, their push and their descendants."""

import numpy as np

import prescient_nb as pn
from prescient_nb.experiments.doses import doses_of
from prescient_nb.experiments.experiment import Experiment, Protocol

SMALL = {"n_cells": 50, "n_replicates": 4}


def test_a_dose_equal_to_the_cells_own_is_no_push(model, early):
    own = Experiment(model, early[0], Protocol(**SMALL)).z_scores(np.array([0]))[0, 0]
    assert (pn.perturb(model, early[0], {"Drva1": own}, hold=0, **SMALL).difference == 0).all()


def test_knockout_equals_zeroed_counts(counts):
    pn.prepare(counts, "day", "cell_type", normalize="log1p", verbose=False)
    model = pn.fit(counts, steps=1)
    experiment = Experiment(model, counts[:20], Protocol(**SMALL))
    arm = experiment.paths([doses_of(model.projection, ["Drva1", "Stem2"], "knockout")])
    zeroed = counts[experiment.rows].copy()
    zeroed.X = zeroed.X.toarray() * ~zeroed.var_names.isin(["Drva1", "Stem2"])
    expected = model.projection.transform(zeroed)[experiment.cell_of]
    np.testing.assert_allclose(experiment.states(arm, None)[0].cpu(), expected, atol=1e-4)


def test_starts_are_drawn_by_growth(model, early):
    pair = early[:2].copy()
    pair.obs["true_growth"] = [np.log(4) / 4, 0]
    assert abs((Experiment(model, pair, Protocol()).cell_of == 0).mean() - 0.8) < 0.03


def test_cell_numbers_follow_the_fits_kind_of_growth(adata, early):
    """With start weights the draw has already counted all growth, so each control path is one cell."""
    model = pn.fit(adata, growth_key="true_growth", growth_mode="start", steps=30)
    experiment = Experiment(model, early, Protocol(cell_numbers=True, **SMALL))
    np.testing.assert_allclose(experiment.descendants(experiment.control, 6), 1)
    for gene, sign in (("Drva", 1), ("Drvb", -1)):  # A cells multiply faster
        arm = experiment.paths(
            [doses_of(model.projection, [f"{gene}{i + 1}" for i in range(5)], 5)]
        )
        assert 0.05 < sign * np.log(experiment.descendants(arm, 6)).mean() < 4 * 0.3
