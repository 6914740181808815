"""Growth from genes and from clones."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import prescient_nb as pn
from prescient_nb.cells.rates import growth_rates

SETS = {"birth": [f"Cyc{i}" for i in range(1, 6)], "death": [f"Die{i}" for i in range(1, 6)]}


def estimated(adata, time_key="day", prepare=(), **options):
    pn.prepare(adata, time_key, n_pcs=5, verbose=False, **dict(prepare))
    pn.estimate_growth(adata, **{**SETS, **options})
    return adata.obs.growth


def test_cell_order_does_not_matter(counts):
    shuffled = counts[np.random.default_rng(0).permutation(counts.n_obs)].copy()
    np.testing.assert_allclose(estimated(shuffled)[counts.obs_names], estimated(counts), atol=2e-3)


def test_rates_follow_the_time_unit(counts):
    counts.obs["label"] = (counts.obs.day * 24).map("{:g}h".format)
    per_day, per_hour = estimated(counts.copy()), estimated(counts, "label")
    np.testing.assert_allclose(per_hour * 24, per_day, atol=1e-9)
    pn.prepare(counts, "day", verbose=False)  # rates made per hour are not misread as per day
    np.testing.assert_allclose(growth_rates(counts, unit="day"), per_day, atol=1e-9)


def test_unknown_unit_is_refused(counts):
    counts.obs["stage"] = counts.obs.day
    with pytest.raises(ValueError, match="time_unit"):
        estimated(counts, "stage")
    assert estimated(counts, "stage", time_unit="day").corr(counts.obs.true_growth) > 0.8


def test_genes_that_are_not_variable_still_score(counts, capsys):
    rates = estimated(counts, prepare={"n_top_genes": 20}, birth=[*SETS["birth"], "Absent", "Die1"])
    assert rates.corr(counts.obs.true_growth) > 0.8
    assert "5 of 7 birth genes and 4 of 5 death genes; 1 in both" in capsys.readouterr().out


def test_no_overlap_is_refused(adata):
    with pytest.raises(ValueError, match="No gene of the birth set"):
        pn.estimate_growth(adata)
    assert "growth" not in adata.obs


def test_human_gmt_on_mouse_names(counts, tmp_path):
    lines = ["\t".join([name, "about", *map(str.upper, genes), ""]) for name, genes in SETS.items()]
    (tmp_path / "sets.gmt").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    from_file = estimated(counts.copy(), birth="birth", death="death", gmt=tmp_path / "sets.gmt")
    np.testing.assert_array_equal(from_file, estimated(counts))


@pytest.mark.parametrize("form", ["text", "numbers", "matrix"])
def test_clonal_growth_by_hand(embedded, form, capsys):
    clone = pd.Series(["a", "b", None, "a", "a", "a", ""])
    adata = embedded([[0.0], [9], [1], [0], [0], [0], [9]], [2, 2, 2, 4, 4, 4, 4])
    if form == "matrix":
        adata.obsm["clone"] = sparse.csr_matrix(np.column_stack([clone == "a", clone == "b"]))
    else:
        numbers = clone.map({"a": 0, "b": 1}).fillna(-1).astype(int)
        adata.obs["clone"] = (clone if form == "text" else numbers).to_numpy()
    pn.clonal_growth(adata, clone_key="clone", n_neighbors=1)
    np.testing.assert_allclose(adata.obs.growth[:3], np.log([4 / 2, 1 / 2, 4 / 2]) / 2)
    assert np.isfinite(adata.obs.growth).all() and "1 with no barcode" in capsys.readouterr().out


def test_clones_that_never_recur_are_refused(adata):
    adata.obs["clone"] = adata.obs_names
    with pytest.raises(ValueError, match="No clone"):
        pn.clonal_growth(adata)


def test_rates_of_another_time_column_are_refused(counts):
    estimated(counts)
    counts.obs["t"] = counts.obs.day * 24
    pn.prepare(counts, "t", verbose=False)
    with pytest.raises(ValueError, match="no longer the time column"):
        pn.fit(counts)


def test_a_column_of_ones_own_is_kept(adata, recwarn):
    adata.obs["growth"], adata.obs["own_growth"] = "2i medium", 1
    with pytest.warns(UserWarning, match="kept as obs..own_growth_"):
        pn.clonal_growth(adata)
    assert (adata.obs.own_growth_ == "2i medium").all() and (adata.obs.own_growth == 1).all()
    columns = list(adata.obs)
    pn.clonal_growth(adata)  # our own rates are simply replaced, as they are in each fold
    pn.validate(adata, 4, steps=1, n_cells=20)
    assert list(adata.obs) == columns and not [w for w in recwarn if "kept" in str(w.message)]
