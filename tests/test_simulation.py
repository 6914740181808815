"""Paths and fates."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import prescient_nb as pn
from prescient_nb.potential import potential_from


@pytest.fixture
def bowl(model):
    """The model with a known landscape: a drift of -0.5 (x - centre) per day."""
    weights = {name: np.zeros_like(array) for name, array in model.network.arrays().items()}
    weights["bowl"] += 0.5 * model.units.period / 3
    units = replace(model.units, dt=0.02, sigma=np.full(10, 0.4 * 2 / model.units.scale))
    return replace(model, network=potential_from(weights), units=units)


def test_ornstein_uhlenbeck_moments_in_user_units(bowl, early):
    final = pn.simulate(bowl, early[0], until=4.7, n_paths=6001, final_only=True).final
    start, centre = early.obsm["X_state"][0], bowl.units.centre
    np.testing.assert_allclose(
        final.mean(axis=0), centre + (start - centre) * np.exp(-1.35), atol=0.03
    )
    np.testing.assert_allclose(final.var(axis=0), 0.4**2 * (1 - np.exp(-2.7)), rtol=0.07)


def test_each_cell_starts_at_its_own_time(model, adata):
    cells = adata[[600, 0, 300, 1]].copy()
    cells.obs["day"] = [6, 2, 4, 3.1]
    paths = pn.simulate(model, cells, n_paths=3)
    assert paths.final.shape == (12, 10) and list(paths.cells) == list(cells.obs_names.repeat(3))
    for i, (day, state) in enumerate(zip(cells.obs.day, cells.obsm["X_state"], strict=True)):
        own = paths.states[:, 3 * i : 3 * i + 3]
        assert np.isnan(own[paths.times < day]).all() and np.isfinite(own[paths.times >= day]).all()
        np.testing.assert_allclose(own[paths.times == day][0], np.tile(state, (3, 1)), atol=1e-4)


def test_a_time_is_the_same_however_written(model, early):
    finals = [pn.simulate(model, early, until).final for until in (4, 4.0, "4", "D4", "96h")]
    for final in finals:
        np.testing.assert_array_equal(final, finals[0])
    assert pn.simulate(model, early, 7.3).times[-1] == 7.3
    np.testing.assert_array_equal(pn.simulate(model, early, 4, final_only=True).final, finals[0])


def test_fates_are_the_labels_of_simulated_ends(model, early):
    votes = model.classifier.predict(pn.simulate(model, early, n_paths=150, seed=3).final)
    fates = pn.fates(model, early, n_paths=150, seed=3)
    np.testing.assert_allclose(fates, votes.reshape(40, 150, 3).mean(axis=1))
    assert list(fates) == ["Progenitor", "A", "B"] and fates.index.equals(early.obs_names)


def test_a_bias_splits_each_path_among_its_voters(model, early):
    ends = pn.simulate(model, early, n_paths=150, seed=3).final
    voters = KNeighborsClassifier(20).fit(model.reference.states, model.reference.codes)
    counts = voters.predict_proba(ends).reshape(40, 150, 3).sum(axis=1)
    split = pn.fate_counts(model, early, n_paths=150, split=True, seed=3)
    np.testing.assert_allclose(split, counts, atol=0.11)  # rounding may swap a twentieth neighbour
    bias = pn.fate_bias(model, early, "A", "B", n_paths=150, seed=3)
    np.testing.assert_allclose(bias, (split.A + 1) / (split.A + split.B + 2))


def test_the_paper_preset_counts_only_paths_that_are_won_outright(adata):
    paper = {"preset": "paper", "steps": 2, "pretrain_steps": 0, "tau": 0, "width": 8}
    cells = adata.copy()
    pn.prepare(cells, "day", "cell_type", scale=True)
    model = pn.fit(cells, **paper)
    late = cells[cells.obs.day > 2][::10]
    ends = pn.simulate(model, late, n_paths=10, start=4).final
    voters = KNeighborsClassifier(20).fit(model.reference.states, model.reference.codes)
    shares = voters.predict_proba(ends)
    leads = shares == shares.max(axis=1, keepdims=True)
    _, a, b = (leads & (leads.sum(axis=1, keepdims=True) == 1)).reshape(60, 10, 3).sum(axis=1).T
    assert a.any() and b.any()
    np.testing.assert_allclose(
        pn.fate_bias(model, late, "A", "B", n_paths=10, start=4), (a + 1) / (a + b + 2)
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory that Linux records")
def test_memory_does_not_grow_with_paths(model, early, tmp_path):
    """The whole process is measured, so that torch's arrays count. Stored paths show that they do."""
    model.save(tmp_path / "run.model")
    early.write_h5ad(tmp_path / "early.h5ad")
    code = f"""
import prescient_nb as pn
from benchmarks.common import measured

model = pn.load({str(tmp_path / "run.model")!r}, device="cpu")
cells = pn.read({str(tmp_path / "early.h5ad")!r}, verbose=False)
for call, n_paths in [(pn.fates, 1000), (pn.fates, 40_000), (pn.simulate, 40_000)]:
    print(measured(call, model, cells, until=2.25, n_paths=n_paths).peak)
"""
    root = Path(__file__).parents[1]
    peaks = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True)
    few, many, stored = map(float, peaks.split())
    ends = 40 * 40_000 * 10 * 4 / 1e9  # GB, if the end of each path were kept
    assert many - few < ends / 2 and stored - few > ends


def test_growth_weighted_sampling(model, early):
    pair = early[:2].copy()
    pair.obs["true_growth"] = [np.log(3) / 4, 0]
    drawn = pn.sample_cells(model, pair, 4000)
    assert abs((drawn.obs_names == pair.obs_names[0]).mean() - 0.75) < 0.03


def test_integer_missing_and_vanishing_labels(adata, early):
    labels = adata.obs.cell_type.cat.codes.astype("Int64")
    labels[adata.obs.day == 2] = 7  # a type that is gone by the last time
    labels.iloc[::3] = pd.NA
    adata.obs["cell_type"] = labels
    model = pn.fit(adata, steps=100)
    fates = pn.fates(model, adata[:40], n_paths=20)
    assert list(fates) == [0, 1, 2, 7] and fates[7].mean() < 0.05
    np.testing.assert_allclose(fates.sum(axis=1), 1)
    assert pn.fate_bias(model, adata[:40], 1, "2", n_paths=20).between(0, 1).all()


def test_bad_requests(model, adata, early):
    for call, error, words in [
        (lambda: pn.simulate(model, adata, until=3), ValueError, "600 cells start after"),
        (lambda: pn.simulate(model, adata[adata.obs.day == 3]), ValueError, "no cells"),
        (lambda: pn.simulate(model, adata, n_paths=10**6), ValueError, "612.0 GB.*final_only"),
        (lambda: pn.simulate(model, early, until=1e9), ValueError, "unit of your times"),
        (lambda: pn.simulate(model, early.obsm["X_state"]), ValueError, "must be of type AnnData"),
        (lambda: pn.fates(model, early, n_paths=0), ValueError, "n_paths"),
        (lambda: pn.fate_bias(model, early, "a", "B"), KeyError, "Did you mean 'A'"),
        (lambda: pn.fate_bias(model, early, "A", ["A", "B"]), ValueError, "must differ"),
        (lambda: pn.validate(adata, 2), ValueError, "other than the first"),
        (lambda: pn.validate(adata, 5), ValueError, r"\[2.0, 4.0, 6.0\]"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_fates_need_labels(counts):
    pn.prepare(counts, "day", verbose=False)
    with pytest.raises(ValueError, match="label_key"):
        pn.fates(pn.fit(counts, steps=1), counts)
