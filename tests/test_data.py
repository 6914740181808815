"""`prepare` and its projection, on matrices as people have them."""

import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import AnnData
from scipy import sparse

import prescient_nb as pn
from prescient_nb.cells.prepared import prepared


def states(adata, **options):
    pn.prepare(adata, "day", **{"n_pcs": 3, "verbose": False, **options})
    return adata.obsm["X_state"]


@pytest.mark.parametrize(
    "form",
    [
        sparse.csc_matrix,
        sparse.csr_array,
        lambda X: X.astype(np.int64),
        lambda X: X.toarray().astype(np.uint16),
        lambda X: np.asfortranarray(X.toarray(), dtype=float),
    ],
)
def test_storage_form_does_not_matter(counts, form):
    other = counts.copy()
    other.X = form(counts.X)
    np.testing.assert_allclose(states(other), states(counts), atol=1e-3)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, lambda X: X.toarray()])
def test_backed_file(counts, form, tmp_path):
    AnnData(form(counts.X), counts.obs, counts.var).write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    np.testing.assert_allclose(states(backed), states(counts), atol=1e-3)
    np.testing.assert_allclose(
        prepared(backed).projection.transform(backed[:5]), states(counts)[:5], atol=1e-3
    )


@pytest.mark.filterwarnings("ignore::anndata.ImplicitModificationWarning")
def test_view_leaves_its_parent_alone(counts):
    np.testing.assert_allclose(states(counts[:500]), states(counts[:500].copy()), atol=1e-5)
    assert "prescient" not in counts.uns and "X_state" not in counts.obsm


def test_each_step_is_done_once(counts, capsys):
    expected = states(counts.copy(), scale=True)
    counts.layers["counts"] = counts.X.copy()
    steps = {"normalised": sc.pp.normalize_total, "logged": sc.pp.log1p}
    for kind, step in {
        **steps,
        "scaled": lambda a: setattr(a, "X", sc.pp.scale(a.X.toarray())),
    }.items():
        step(counts)
        np.testing.assert_allclose(states(counts, scale=True, verbose=True), expected, atol=0.02)
        assert f"Found {kind}" in capsys.readouterr().out
    np.testing.assert_allclose(states(counts, scale=True, layer="counts"), expected, atol=1e-4)


def test_override_is_obeyed(counts):
    states(counts, normalize=False)
    np.testing.assert_allclose(
        prepared(counts).projection.mean, counts.X.toarray().mean(axis=0), rtol=1e-4
    )


def test_changes_nothing_else_and_saves(counts, tmp_path):
    counts.obs["stage"] = counts.obs.day.map({2: "a/b", 4: "=mid", 6: "$late$"})
    before = counts.copy()
    pn.prepare(counts, "stage", "cell_type", time_map={"a/b": 0, "=mid": 1, "$late$": 2.5})
    assert (counts.X != before.X).nnz == 0
    pd.testing.assert_frame_equal(counts.obs, before.obs)
    pd.testing.assert_frame_equal(counts.var, before.var)
    counts.write_h5ad(tmp_path / "a.h5ad")
    again = prepared(anndata.read_h5ad(tmp_path / "a.h5ad"))
    assert set(again.times) == {0, 1, 2.5}
    np.testing.assert_allclose(
        again.projection.transform(before), counts.obsm["X_state"], atol=1e-4
    )


def test_variable_genes_and_keep_genes(counts):
    states(counts, n_top_genes=40, keep_genes=["Inert3"])
    roles = counts.var.role[prepared(counts).projection.genes]
    assert "Inert3" in roles and len(roles) <= 41 and (roles == "inert").sum() <= 5


def test_cell_cycle_genes_are_dropped(counts):
    states(counts, drop_cell_cycle=["Late1", "Late2"], keep_genes="Late3")
    genes = pd.Index(prepared(counts).projection.genes)
    assert list(genes[genes.str.startswith("Late")]) == ["Late3"] and "Stem1" in genes


def test_empty_cells_constant_genes_and_few_cells(counts):
    small = counts[::150].copy()
    small.X = small.X.toarray()
    small.X[0], small.X[:, 3] = 0, 0
    result = states(small, n_pcs=50)
    assert result.shape == (6, 4) and np.isfinite(result).all()
    assert small.var_names[3] not in prepared(small).projection.genes


def test_empty_cells_change_nothing(counts, capsys):
    empty = AnnData(
        sparse.csr_matrix((45, 120)), counts.obs[::20].rename(index="empty {}".format), counts.var
    )
    both, results = anndata.concat([counts, empty]), []
    for adata in (counts, both):
        pn.prepare(adata, "day", "cell_type", n_pcs=3, n_top_genes=100)
        results.append(pn.fit(adata, steps=5))
    assert "45 cells have no reads" in capsys.readouterr().out
    np.testing.assert_allclose(both.obsm["X_state"][:900], counts.obsm["X_state"], atol=1e-3)
    model, early = results[1], both[both.obs.day == 2]
    np.testing.assert_allclose(model.reference.states, results[0].reference.states, atol=1e-3)

    fates = pn.fates(model, early, n_paths=20)
    assert fates["A"].isna().tolist() == [False] * 300 + [True] * 15
    assert pn.fate_bias(model, early, "A", "B", n_paths=20).isna().sum() == 15
    assert pn.fate_genes(model, early, fates["A"]).index[0].startswith("Drva")
    assert not pn.sample_cells(model, early, 500).obs_names.str.startswith("empty").any()
    for call in (
        lambda a: pn.diagnose(model, a),
        lambda a: pn.validate(a, 4, steps=1).iloc[2:, ::2],
    ):
        pd.testing.assert_frame_equal(call(both), call(both[:900]), rtol=1e-3)
    early = early.copy()
    early.obs["kind"] = np.where(fates["A"].isna(), "empty", "cell")
    assert set(pn.perturb(model, early, "Drva1", by="kind").group) == {"cell"}
    with pytest.raises(ValueError, match="None of these cells has any reads"):
        pn.perturb(model, both[900:], "Drva1")


def test_a_cell_that_lacks_only_the_chosen_genes_is_not_empty(counts):
    counts.X = counts.X.toarray()
    counts.X[0, :80] = 0
    result, projection = states(counts, n_top_genes=10), prepared(counts).projection
    assert not counts[0, projection.genes].X.any() and not projection.empty(result).any()


def test_a_small_panel_keeps_its_depth_and_its_empty_cells(counts, capsys):
    panel = counts[:, :40].copy()
    panel.X = panel.X.toarray()
    panel.X[0] = 0
    result, projection = states(panel, verbose=True), prepared(panel).projection
    assert "Found counts data; took log(1 + x)." in capsys.readouterr().out
    np.testing.assert_allclose(projection.mean, np.log1p(panel.X).mean(axis=0), rtol=1e-4)
    assert not projection.empty(result).any()


@pytest.mark.parametrize(
    "options, scaled",
    [({}, False), ({"normalize": False}, True), ({"normalize": False, "scale": False}, False)],
)
def test_only_unlogged_values_are_scaled_by_default(counts, options, scaled):
    states(counts, **options)
    assert prepared(counts).projection.scale == scaled


@pytest.mark.parametrize("scale", [False, True])
def test_the_gene_map_goes_both_ways(counts, scale):
    result, projection = states(counts, n_pcs=120, scale=scale), prepared(counts).projection
    values = counts.X.toarray()
    logged = np.log1p(values / values.sum(axis=1, keepdims=True) * projection.depth)
    z = (logged - logged.mean(axis=0)) / logged.std(axis=0)
    np.testing.assert_allclose(projection.inverse_transform(result), logged, atol=1e-3)
    np.testing.assert_allclose(projection.inverse_transform(result, z_scores=True), z, atol=1e-2)
    np.testing.assert_allclose(z @ projection.encoder, result, atol=1e-3)


def test_symbols_beside_ensembl_names(counts):
    expected = states(counts.copy())
    counts.var["symbol"] = ["Twin", "Twin", None, *counts.var_names[3:]]
    counts.var_names = [f"ENSMUSG{i}" for i in range(counts.n_vars)]
    np.testing.assert_allclose(states(counts, gene_key="symbol"), expected, atol=1e-4)
    assert list(prepared(counts).projection.genes[1:4]) == ["Twin_ENSMUSG1", "ENSMUSG2", "Drva4"]


def test_use_rep_is_unchanged_and_needs_no_matrix(embedded, tmp_path):
    points = np.random.default_rng(0).normal(size=(10, 2))
    adata = embedded(points, ["D10", "D2"] * 5)
    np.testing.assert_array_equal(adata.obsm["X_state"], points)
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert list(prepared(anndata.read_h5ad(tmp_path / "a.h5ad")).times[:2]) == [10, 2]


def test_sparse_matrix_is_never_dense_as_a_whole():
    X = sparse.random(40_000, 6000, 0.005, "csr", np.float32, rng=0, data_rvs=np.ones)
    adata = AnnData(X, pd.DataFrame({"day": np.arange(40_000) % 2}).rename(index=str))
    tracemalloc.start()
    states(adata, n_top_genes=500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * 40_000 * 6000 * 4


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"label_key": "celltype"}, KeyError, "Did you mean 'cell_type'"),
        ({"layer": "raw"}, KeyError, "not in layers"),
        ({"use_rep": "X_pca"}, KeyError, "true_state"),
        ({"keep_genes": ["drva1"]}, KeyError, "Did you mean 'Drva1'"),
        ({"normalize": "cpm"}, ValueError, "normalize must be"),
        ({"scale": "yes"}, ValueError, "scale must be"),
        ({"time_unit": "fortnight"}, ValueError, "time_unit must be"),
        ({"drop_cell_cycle": True}, ValueError, "None of the cell-cycle markers"),
        ({"n_pcs": 0}, ValueError, "n_pcs"),
    ],
)
def test_bad_arguments(counts, options, error, words):
    with pytest.raises(error, match=words):
        states(counts, **options)
    assert "prescient" not in counts.uns


@pytest.mark.filterwarnings("ignore:Variable names")
def test_bad_matrices(counts):
    for X, words in [(np.nan, "NaN"), (0, "all zeros"), (3, "identical")]:
        with pytest.raises(ValueError, match=words):
            states(AnnData(np.full((900, 5), X, float), counts.obs))
    counts.var_names = ["Twin", "Twin", *counts.var_names[2:]]
    with pytest.raises(ValueError, match="'Twin'.*var_names_make_unique"):
        states(counts)
