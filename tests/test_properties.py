"""Things that must hold for any input, tried on a fixed sample of inputs."""

import numpy as np
import pandas as pd
from anndata import AnnData
from hypothesis import given, settings
from hypothesis import strategies as st

import prescient_nb as pn
from prescient_nb.cells.prepared import prepared
from prescient_nb.cells.times import DAYS_IN, read_clock

quick = settings(derandomize=True, deadline=None, database=None, max_examples=100)
few = settings(quick, max_examples=8)
seeds = st.integers(0, 2**31)
HOURS_IN = {
    "{}h": 1,
    "{} hours": 1,
    "{}hpf": 1,
    "D{}": 24,
    "day_{}": 24,
    "E{}": 24,
    " {} D ": 24,
    "wk{}": 168,
}


@quick
@given(st.lists(st.tuples(st.integers(0, 4000), st.sampled_from(list(HOURS_IN))), min_size=1))
def test_labels_mean_their_numbers(entries):
    obs = pd.DataFrame({"t": [form.format(f"{n / 4:g}") for n, form in entries]})
    expected = [n / 4 * HOURS_IN[form] for n, form in entries]
    np.testing.assert_allclose(read_clock(obs, "t", "hour").times(obs), expected, atol=1e-9)


@quick
@given(st.text(max_size=8) | st.floats())
def test_any_label_is_a_finite_time_or_a_clear_error(label):
    obs = pd.DataFrame({"t": [label]})
    try:
        assert np.isfinite(read_clock(obs, "t").times(obs)).all()
    except ValueError as error:
        assert "time" in str(error)


def random_cells(seed, n_cells=60, n_genes=12):
    rng = np.random.default_rng(seed)
    day = np.arange(n_cells) % 3
    X = rng.poisson(
        np.exp(1 + np.outer(day + rng.normal(size=n_cells), rng.normal(0, 0.4, n_genes)))
    )
    obs = pd.DataFrame({"day": day, "type": day.astype(str)}).rename(index=str)
    return AnnData(X.astype(float), obs), rng


@settings(quick, max_examples=25)
@given(seeds)
def test_projection_inverts_and_ignores_order(seed):
    adata, rng = random_cells(seed)
    shuffled = adata[rng.permutation(60), rng.permutation(12)].copy()
    for each in (adata, shuffled):
        pn.prepare(each, "day", normalize="log1p", verbose=False)
    projection, states = prepared(adata).projection, adata.obsm["X_state"]
    np.testing.assert_allclose(projection.inverse_transform(states), np.log1p(adata.X), atol=1e-4)
    np.testing.assert_allclose(projection.transform(shuffled[adata.obs_names]), states, atol=1e-4)
    np.testing.assert_allclose(
        shuffled[adata.obs_names].obsm["X_state"][:, 0], states[:, 0], atol=1e-3
    )


@few
@given(seeds, st.sampled_from(list(DAYS_IN)), st.integers(-5, 50))
def test_fit_ignores_cell_order_gene_order_and_time_unit(seed, unit, offset):
    adata, rng = random_cells(seed)
    other = adata[rng.permutation(60), rng.permutation(12)].copy()
    other.obs["t"] = (other.obs.day + offset) / DAYS_IN[unit]
    pn.prepare(adata, "day", n_pcs=3, verbose=False)
    pn.prepare(other, "t", n_pcs=3, time_unit=unit, verbose=False)
    ends = [
        pn.simulate(pn.fit(each, steps=5), each[["0", "3", "1"]]).final for each in (adata, other)
    ]
    np.testing.assert_allclose(*ends, atol=0.01)
