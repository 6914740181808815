"""Rare types, missing labels and tiny snapshots."""

import numpy as np
import pytest

import prescient_nb as pn


def fitted(adata, steps=2):
    pn.prepare(adata, "day", "cell_type", verbose=False)
    return pn.fit(adata, steps=steps, growth_key="true_growth")


@pytest.mark.parametrize("size", [2, 5, 9])
def test_a_small_distinct_type_keeps_its_cells(counts, size):
    rare = np.isin(np.arange(900), 600 + np.arange(size))
    counts.X = counts.X.toarray()
    counts.X[rare, 90:] = 60
    counts.obs["cell_type"] = np.where(rare, "Rare", counts.obs.cell_type)
    np.testing.assert_array_equal(pn.fates(fitted(counts), counts[600:])["Rare"], rare[600:])


@pytest.mark.parametrize("blank", [None, " "])
def test_a_branch_with_no_label_is_a_fate_of_its_own(counts, tmp_path, blank):
    branch = (counts.obs.cell_type == "B").to_numpy()
    counts.obs["cell_type"] = counts.obs.cell_type.astype(object).mask(branch, blank)
    fitted(counts, 30).save(tmp_path / "run.model")
    model = pn.load(tmp_path / "run.model")
    assert pn.fates(model, counts[branch & (counts.obs.day == 6)])["unlabelled"].mean() > 0.9
    assert pn.fates(model, counts[:300])["unlabelled"].corr(counts.obsm["true_fates"]["B"]) > 0.8
    effect = pn.perturb(model, counts[:300], "Drvb1").set_index("fate")
    assert effect.low["unlabelled"] > 0


@pytest.mark.parametrize("share", [0.05, 0.5, 0.85])
def test_labels_missing_at_random_are_filled_in(counts, share):
    truth = counts.obs.cell_type.copy()
    counts.obs["cell_type"] = truth.mask(np.random.default_rng(0).random(900) < share)
    model = fitted(counts, 20)
    called = pn.fates(model, counts[600:]).idxmax(axis=1)
    assert (called == truth[600:]).mean() > 0.9 and "unlabelled" not in model.classifier.labels
    dots = pn.pl.composition(model, counts, "A").collections[0].get_offsets()
    assert dots[-1, 1] == pytest.approx((truth[600:] == "A").mean(), abs=0.06)


def test_a_thin_last_snapshot_is_refused():
    with pytest.raises(ValueError, match="last time, 6, has only 3 cells.*Leave them out"):
        fitted(pn.synthetic.branching([600, 600, 3]))


def test_a_thin_snapshot_between_two_others_has_little_say():
    adata = pn.synthetic.branching(600)
    three = np.flatnonzero((adata.obs.day == 4) & (adata.obs.cell_type == "A"))[:3]
    adata = adata[(adata.obs.day != 4) | np.isin(np.arange(1800), three)].copy()
    model, early = fitted(adata, 60), adata[:600]
    assert (pn.fates(model, early)["A"] - early.obsm["true_fates"]["A"]).abs().mean() < 0.12
    assert pn.fates(model, early, until=4)["B"].mean() > 0.1
    assert pn.diagnose(model, adata).concerns[4] == ""


def test_a_thin_first_snapshot_leaves_the_later_ones_right():
    adata = pn.synthetic.branching(600)[597:].copy()
    model = fitted(adata, 60)
    middle = adata[adata.obs.day == 4]
    assert (pn.fates(model, middle)["A"] - middle.obsm["true_fates"]["A"]).abs().mean() < 0.12
