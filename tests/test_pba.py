"""Population balance analysis."""

import os
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

import prescient_nb as pn
from prescient_nb.pba import _stored
from prescient_nb.steady_states import steady_state

ENDS = {"sources": "source", "sinks": ["A", "B"], "use_rep": "X"}


@pytest.fixture
def cells():
    return steady_state(n_cells=300, n_dims=5, truth=False)


@pytest.fixture
def expected(real_data):
    """The output of the PBA authors' program, which lies beside the data where it is at hand."""
    folder = Path(os.environ.get("PRESCIENT_NB_DATA", ".")).parent / "expected/pba_bifurcation"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("PRESCIENT_NB_REQUIRE_DATA") else pytest.skip)(
            f"{folder} is missing"
        )
    return folder


def reference(diffusion):
    adata = pn.datasets.pba_bifurcation()
    pn.population_balance(
        adata, rates="R", exits="S", use_rep="X", diffusion=diffusion, convention="reference"
    )
    return adata


@pytest.mark.parametrize("D", [1, 100])
def test_reference_reproduces_the_authors_program(expected, D):
    adata = reference(D)
    edges = {
        frozenset(edge) for edge in np.loadtxt(expected / "edges.csv", int, delimiter=",").tolist()
    }
    assert edges == {
        frozenset(edge) for edge in np.transpose(adata.obsp["pba_graph"].nonzero()).tolist()
    }
    close = {"atol": 1e-6, "rtol": 0}
    np.testing.assert_allclose(
        adata.obs.pba_potential, np.load(expected / "potential.npy"), **close
    )
    np.testing.assert_allclose(
        adata.obsm["pba_fates"], np.load(expected / f"fates_D{D}.npy"), **close
    )
    if D == 100:
        np.testing.assert_allclose(
            pn.passage_times(adata), np.load(expected / "passage_times_D100.npy"), **close
        )


def test_steep_passage_times_are_sound(real_data):
    """Checked against another route: make the target absorbing, and solve for it alone."""
    adata = reference(1)
    times, chain = pn.passage_times(adata), _stored(adata).timed_chain
    known = times[~np.isnan(times)]
    assert np.isfinite(known).all() and known.min() == 0 and known[known > 0].min() >= 1 - 1e-6
    target = int(np.argmin(adata.obs.pba_potential))
    rest = np.arange(200) != target
    Q = chain.Q.toarray()
    M = np.eye(199) - Q[rest][:, rest]
    arrives = np.linalg.solve(M, Q[rest, target])
    likely = arrives > 1e-4
    direct = np.linalg.solve(M, chain.wait[rest] * arrives)[likely] / arrives[likely]
    np.testing.assert_allclose(times[rest, target][likely], direct, rtol=1e-6)


@pytest.mark.parametrize("D", [1e-9, 1, 1e4])
def test_flux_recovers_the_split_at_any_steepness(cells, D):
    pn.population_balance(cells, **ENDS, shares={"A": 1, "B": 4}, diffusion=D)
    fates = cells.obsm["pba_fates"]
    np.testing.assert_allclose(fates[cells.obs.role == "source"].mean(), [0.2, 0.8], atol=1e-6)
    assert (cells.obs.pba_time.dropna() >= 0).all() and cells.obs.pba_time.notna().mean() > 0.9


def test_mean_age_tracks_passage_times(cells):
    pn.population_balance(cells, **ENDS)
    exact = cells.obs.pba_time.copy()
    pn.population_balance(cells, **ENDS, order="age")
    assert cells.uns["pba"]["order"] == "mean age" and cells.obs.pba_time.corr(exact) > 0.98


def test_own_graph_in_any_form(cells):
    pn.population_balance(cells, **ENDS)
    fates, upper = cells.obsm["pba_fates"].copy(), sparse.triu(cells.obsp["pba_graph"]).tocsr()
    cells.obsp["mine"], edges = upper * 0.3, np.transpose(upper.nonzero())
    named = pd.DataFrame(upper.toarray(), cells.obs_names, cells.obs_names)[::-1]
    for graph in (
        named,
        "mine",
        upper.toarray(),
        edges,
        pd.DataFrame(cells.obs_names.to_numpy()[edges]),
    ):
        pn.population_balance(cells, **ENDS, graph=graph)
        np.testing.assert_allclose(cells.obsm["pba_fates"], fates, atol=1e-8)
    with pytest.raises(ValueError, match="row number from 0 to 299"):
        pn.population_balance(cells, **ENDS, graph=edges + 1)


def test_unbalanced_rates_are_scaled_and_reported(cells, capsys):
    pn.population_balance(cells, **ENDS)
    fates, R, S = cells.obsm["pba_fates"].copy(), cells.obs.pba_rates, cells.obsm["pba_exits"]
    pn.population_balance(
        cells, R.where(R < 0, 4 * R).set_axis(R.index.astype("string"))[::-1], S, use_rep="X"
    )
    np.testing.assert_allclose(cells.obsm["pba_fates"], fates, atol=1e-8)
    assert "scaled by 0.25" in capsys.readouterr().out


def test_growth_and_death_keep_the_balance(cells):
    cells.obs["g"] = np.where(cells.X[:, 1] > 0, 0.8, -0.2)
    pn.population_balance(cells, **ENDS, growth_key="g", turnover=0.5)
    R, S = cells.obs.pba_rates.to_numpy(), cells.obsm["pba_exits"].sum(axis=1)
    other = (cells.obs.role == "other").to_numpy()
    np.testing.assert_allclose(R[other], cells.obs.g[other])
    np.testing.assert_allclose(_stored(cells).chain.occupancy(R + np.maximum(S, -R)), 1, atol=1e-6)
    np.testing.assert_allclose(cells.obsm["pba_fates"].sum(axis=1), 1)


def test_markers_choose_the_ends(counts):
    markers = {"A/a": ["Fola1", "Fola2"], "B": ["Folb1", "Folb2"]}
    pn.population_balance(counts, sources=["Stem1", "Stem2"], sinks=markers, n_neighbors=15)
    assert (counts.obs.cell_type[counts.obsm["pba_exits"][:, 0] > 0] == "A").all()
    assert counts.obs.pba_time.corr(counts.obs.day) > 0.7


def test_result_saves_and_is_a_stochastic_matrix(cells, tmp_path):
    pn.population_balance(cells, sources="source", sinks={"Ba/Mast": "A", "=B": "B"}, use_rep="X")
    np.testing.assert_allclose(cells.obsp["pba_transitions"].sum(axis=1), 1)
    cells.write_h5ad(tmp_path / "a.h5ad")
    again = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert list(again.obsm["pba_fates"]) == ["Ba_Mast", "=B"]
    np.testing.assert_allclose(pn.passage_times(again), pn.passage_times(cells))
    with pytest.raises(ValueError, match="added or removed"):
        pn.passage_times(again[:100])


@pytest.mark.parametrize("convention", ["flux", "reference"])
def test_two_islands_are_solved_apart(cells, convention):
    far = cells.copy()
    far.X, far.obs_names = far.X + 50, "far" + far.obs_names
    both = anndata.concat([cells, far])
    for adata in (cells, both):
        pn.population_balance(adata, **ENDS, convention=convention, diffusion=20)
    np.testing.assert_allclose(both.obsm["pba_fates"][:300], cells.obsm["pba_fates"], atol=1e-3)
    assert np.isnan(pn.passage_times(both)[:300, 300:]).all()

    both.obs.loc[far.obs_names[far.obs.role != "source"], "role"] = "other"
    with pytest.raises(ValueError, match="2 connected part.*300 cells.*no sink"):
        pn.population_balance(both, **ENDS, convention=convention)


@pytest.mark.filterwarnings("ignore:Observation names")
def test_duplicate_cells_get_like_answers(cells):
    twice = cells[np.tile(np.arange(300), 2)].copy()
    pn.population_balance(twice, **ENDS, n_neighbors=21)
    fate = twice.obsm["pba_fates"]["A"].to_numpy()
    np.testing.assert_allclose(fate[:300], fate[300:], atol=1e-6)


def test_a_short_branch_reaches_the_last_stage(cells):
    pn.population_balance(cells, **ENDS)
    on_a = cells.obsm["pba_fates"].iloc[:, 0] > 0.5
    cells.obs["pba_time"] *= np.where(on_a, 0.3, 1)
    pn.pba_stages(cells, 3)
    assert on_a[cells.obs.pba_time.nlargest(100).index].mean() < 0.05  # as by age alone
    assert on_a[cells.obs.inferred_stage == 2].mean() > on_a.mean() / 2


def test_stages_are_marked_as_inferred(cells):
    pn.population_balance(cells, **ENDS)
    pn.pba_stages(cells, 3)
    assert (
        cells.obs.groupby("inferred_stage").pba_time.agg(["size", "max"])["size"].tolist()
        == [100] * 3
    )
    pn.prepare(cells, "inferred_stage", "role")
    model = pn.fit(cells, steps=2)
    assert (
        "inferred" in repr(model)
        and "inferred" in pn.pl.training(model).get_legend().get_title().get_text()
    )
    with pytest.raises(ValueError, match="inferred order"):
        pn.estimate_growth(cells, time_unit="day")


def test_all_pairs_of_a_large_set_are_refused():
    with pytest.raises(ValueError, match="3.2 GB"):
        pn.passage_times(AnnData(np.zeros((20_000, 1))))


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"sources": "sorce"}, KeyError, "Did you mean 'source'"),
        ({"sinks": ["A", "source"]}, ValueError, "both sources and sinks"),
        ({"shares": {"A": 1}}, KeyError, "'B' is not in shares"),
        ({"shares": {"A": 1, "B": 0}}, ValueError, "positive number"),
        ({"diffusion": 0}, ValueError, "diffusion must be"),
        ({"rates": np.ones(300)}, ValueError, "Pass either"),
        ({"n_neighbors": 300}, ValueError, "too few"),
        ({"growth_key": "growth"}, KeyError, "growth"),
    ],
)
def test_bad_input(cells, options, error, words):
    with pytest.raises(error, match=words):
        pn.population_balance(cells, **{**ENDS, **options})
    assert "pba" not in cells.uns


@pytest.mark.parametrize(
    "name, stored",
    [
        ("a/b", "a_b"),
        ("a\\b", "a_b"),
        ("", "fate_"),
        ("..", "fate_.."),
        ("_index", "fate__index"),
        ("β 1.10", "β 1.10"),
    ],
)
@pytest.mark.parametrize("form", ["h5ad", "zarr"])
def test_any_fate_name_saves(cells, tmp_path, name, stored, form):
    pn.population_balance(cells, sources="source", sinks={name: "A", "B": "B"}, use_rep="X")
    getattr(cells, f"write_{form}")(tmp_path / "cells")
    fates = getattr(anndata, f"read_{form}")(tmp_path / "cells").obsm["pba_fates"]
    assert list(fates) == [stored, "B"]
    np.testing.assert_array_equal(fates, cells.obsm["pba_fates"])


def test_fates_are_not_merged_by_their_stored_names(cells):
    with pytest.raises(ValueError, match="same name"):
        pn.population_balance(cells, sources="source", sinks={"a/b": "A", "a_b": "B"}, use_rep="X")
