"""Default fits against answers known beforehand: the quick ones of `benchmarks/`, for one seed."""

import numpy as np
import pytest

import prescient_nb as pn
from benchmarks.common import synthetic
from benchmarks.fates import synthetic_fates
from benchmarks.fits import fidelity, hidden_times, midpoint


def test_semrau_is_reproduced(real_data):
    assert fidelity.scores("Semrau", 0)["composition error"] < 0.15


def test_minor_blood_types_are_kept(real_data):
    blood = fidelity.DATA["781 blood cells"]()
    model = pn.fit(blood)
    predicted = pn.fates(model, blood[blood.obs.day == 2], n_paths=50).mean()
    observed = blood.obs.cell_type[blood.obs.day == 6].value_counts(normalize=True)
    assert (predicted / observed)[observed.index[observed > 0.025]].min() > 0.5
    assert fidelity.composition_error(model, blood) < 0.07


def test_worm_lineages_stay_apart(real_data):
    scores = fidelity.scores("balanced worm", 0)
    assert scores["sent to the wrong lineage"] < 0.1 and scores["composition error"] < 0.15


def test_a_hidden_time_is_nearer_than_interpolation(real_data):
    ratios = hidden_times.scores("Klein", 2, 0)
    assert max(ratios["from previous"], ratios["from first"]) < 1


def test_synthetic_fates():
    adata = synthetic(seed=101)
    model = pn.fit(adata)
    assert synthetic_fates.scores(model, adata)["mean absolute error"] < 0.075
    assert fidelity.composition_error(model, adata) < 0.07


def test_two_snapshots_give_steady_motion():
    scores = midpoint.scores(0)
    assert abs(scores["maturity, predicted"] - scores["maturity, true"]) < 0.07
    assert abs(scores["predicted cells, a vote of all three days"] - scores["true labels"]) < 0.15


def test_the_predicted_cloud_is_not_shrunken(embedded):
    day = np.repeat([0, 1, 2], 500)
    states = np.random.default_rng(0).normal(day[:, None] * np.eye(50)[0] * 3)
    adata = embedded(states, day)
    cloud = pn.population(pn.fit(adata, steps=60), adata[:500], 2000)
    assert cloud.std(axis=0).mean() == pytest.approx(1, abs=0.05)


def test_a_spreading_cloud_does_not_explode_after_the_last_time(embedded):
    day = np.repeat([0, 1, 2, 3], 200)
    adata = embedded(np.random.default_rng(0).normal(0, 1.0 + (day[:, None] == 3), (800, 8)), day)
    spread = pn.population(pn.fit(adata, steps=40), adata[:200], 500, until=12).std()
    assert spread < 2 + 9 * 2  # it grew by 1 in the last day; doubling daily would give 1,000
