"""A derived value is redone or refused when its source changes, and only then."""

import anndata
import numpy as np
import pytest
import scanpy as sc

import prescient_nb as pn


def normalised(adata):
    sc.pp.normalize_total(adata, target_sum=1e4)


def logged(adata):
    normalised(adata)
    sc.pp.log1p(adata)


def with_raw_and_scaled(adata):
    logged(adata)
    adata.raw = adata.copy()
    sc.pp.scale(adata, max_value=10)


def with_a_layer_and_scaled(adata):
    adata.layers["counts"] = adata.X.copy()
    logged(adata)
    sc.pp.scale(adata)


@pytest.mark.parametrize(
    "steps", [normalised, sc.pp.log1p, logged, with_raw_and_scaled, with_a_layer_and_scaled]
)
def test_usual_scanpy_steps_change_no_result(model, adata, steps):
    def results():
        early = adata[:40]
        effect = pn.perturb(model, early, "Drva1", z=2, n_cells=20).difference
        return np.hstack(
            [pn.fates(model, early)["A"], effect, pn.gene_trends(model, early, "Fola1")["mean"]]
        )

    before = results()
    steps(adata)
    np.testing.assert_allclose(results(), before, atol=0.011)
    assert pn.fit(adata, steps=1).status == "complete"


def test_genes_still_work_when_only_scaled_values_are_left(model, adata):
    logged(adata)
    before = pn.gene_trends(model, adata[:100], "Fola1")["mean"]
    sc.pp.scale(adata)
    np.testing.assert_allclose(
        pn.gene_trends(model, adata[:100], "Fola1")["mean"], before, atol=1e-3
    )
    assert pn.perturb(model, adata[:100], "Drva1", z=3).set_index("fate").low["A"] > 0


def test_one_edited_cell_is_noticed(model, adata):
    before = model.states_of(adata).copy()
    counts = adata.X.toarray()
    counts[123] = counts[800]
    adata.X = counts
    np.testing.assert_allclose(model.states_of(adata)[123], before[800], atol=1e-4)
    with pytest.raises(ValueError, match="in 1 cells"):
        pn.fit(adata)


def test_samples_prepared_apart_are_not_fitted_together(counts):
    parts = [counts[i::2].copy() for i in (0, 1)]
    for part in parts:
        pn.prepare(part, "day", "cell_type", verbose=False)
    with pytest.raises(ValueError, match="joined to others"):
        pn.fit(anndata.concat(parts, uns_merge="first"))


def test_a_recomputed_embedding_is_refused(counts):
    counts.obsm["X_own"] = counts.obsm["true_state"]
    pn.prepare(counts, "day", "cell_type", use_rep="X_own", verbose=False)
    counts.obsm["X_own"] = -counts.obsm["true_state"]
    with pytest.raises(ValueError, match="X_own"):
        pn.fit(counts)


def test_clonal_rates_keep_their_source(adata):
    pn.clonal_growth(adata, verbose=False)
    adata.obs["copy"] = adata.obs["growth"]
    assert pn.fit(adata, growth_key="copy", steps=1).recipe.growth_mode == "start"
    adata.obs["day"] *= 2
    with pytest.raises(ValueError, match="clonal_growth again"):
        pn.fit(adata)


def test_rates_from_genes_go_stale_with_an_edit_and_not_with_a_log(adata):
    pn.estimate_growth(adata, birth=[f"Cyc{i}" for i in range(1, 6)], death=None, verbose=False)
    logged(adata)
    pn.prepare(adata, "day", n_pcs=5, verbose=False)
    assert pn.fit(adata, steps=1).settings["growth_key"] == "growth"
    adata.X = adata.X[::-1]
    pn.prepare(adata, "day", n_pcs=5, verbose=False)
    with pytest.raises(ValueError, match="estimate_growth again"):
        pn.fit(adata)


def test_fractional_counts_give_the_state_of_whole_ones(adata, _counts):
    cells = _counts.copy()
    cells.X.data *= np.random.default_rng(0).uniform(0.9, 1, cells.X.nnz)
    pn.prepare(cells, "day", n_pcs=10, verbose=False)
    assert abs(np.corrcoef(cells.obsm["X_state"][:, 0], adata.obsm["X_state"][:, 0])[0, 1]) > 0.99


@pytest.mark.filterwarnings("ignore:Observation names")
def test_repeated_names_never_move_a_result(model, adata):
    adata.obs_names = [f"cell{i % 300}" for i in range(900)]
    fate = pn.fates(model, adata[:300], n_paths=5)["A"]
    with pytest.raises(ValueError, match="obs_names_make_unique"):
        pn.pl.fate_map(adata, fate)
    assert pn.fate_genes(model, adata[:300], fate).index[0].startswith("Drva")
