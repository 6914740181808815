"""Files of format 1 open, and give the results of the release that wrote them.

All hold synthetic data, and the expected values are that release's. Never write them again.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import prescient_nb as pn
from prescient_nb.analysis.validation import without_time
from prescient_nb.base.storage import read_tree
from prescient_nb.cells.prepared import prepared

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def stored():
    """120 prepared cells of 80 genes, with clonal growth, a type of four cells and 12 with no label."""
    return pn.read(DATA / "format1.h5ad")


def test_model():
    model, state = pn.load(DATA / "format1.model"), np.array([[1, -2, 0.5]])
    np.testing.assert_allclose(model.drift(state, 3), [[-1.28649, -1.67962, 0.203767]], rtol=1e-4)
    assert model.classifier.predict(state).tolist() == [[1, 0, 0]] and len(model.history) == 50
    cells = pn.synthetic.branching(20, n_genes=80, seed=3)[:5]
    assert list(pn.fates(model, cells)) == ["Progenitor", "A", "B"]
    assert len(pn.perturb(model, cells, "Drva1", z=1, cell_numbers=True)) == 3


@pytest.mark.parametrize("saved_again", [False, True])
def test_model_keeps_its_vote_and_its_gene_map(stored, tmp_path, saved_again):
    model = pn.load(DATA / "format1_labels.model", device="cpu")
    if saved_again:
        model.save(tmp_path / "run.model")
        model = pn.load(tmp_path / "run.model", device="cpu")
    fates = pn.fates(model, stored).mean().to_dict()
    assert fates == pytest.approx({"A": 0.4346, "B": 0, "Progenitor": 0.5654, "Rare": 0}, abs=5e-4)
    effect = pn.perturb(model, stored[:40], {"Drva1": 5, "Drvb2": "knockout"}, hold=1)
    np.testing.assert_allclose(effect.difference, [0.122, 0, -0.122, 0], atol=1e-3)
    best = pn.rank_genes(model, stored[:40], "A", confirm=0).iloc[0]
    assert (best.gene, best.first_order) == ("Drva1", pytest.approx(0.028595, rel=1e-3))


def test_prepared_cells_keep_their_state(stored):
    first = [3.1705458, 4.5970783, 1.9616894]
    np.testing.assert_allclose(prepared(stored).projection.transform(stored)[0], first, rtol=1e-4)
    model = pn.fit(stored, steps=2)
    assert model.settings["growth_key"] == "growth" and model.recipe.growth_mode == "start"
    np.testing.assert_allclose(model.states_of(stored)[0], first, rtol=1e-6)
    again = prepared(without_time(stored, 4)[0]).projection  # as `validate` prepares it
    assert again.scale and again.depth


def test_the_changelog_gives_the_earlier_state_back(stored):
    earlier = stored.obsm["X_state"]
    pn.prepare(stored, "day", n_pcs=3, scale=True, normalize=True, verbose=False)
    np.testing.assert_allclose(stored.obsm["X_state"], earlier, atol=1e-4)


def test_a_default_checkpoint_is_left_alone(stored, tmp_path):
    path = Path(shutil.copy(DATA / "format1.checkpoint", tmp_path))
    with pytest.raises(ValueError, match="earlier release's method. It is unchanged"):
        pn.fit(stored, steps=60, width=8, n_members=2, checkpoint=path)
    assert path.read_bytes() == (DATA / "format1.checkpoint").read_bytes()


def test_a_paper_checkpoint_resumes(stored, tmp_path):
    path = shutil.copy(DATA / "format1_paper.checkpoint", tmp_path)
    settings = {"steps": 100, "width": 4, "dt": 1.0, "pretrain_steps": 0, "tau": 0, "device": "cpu"}
    resumed = pn.fit(stored, preset="paper", checkpoint=path, **settings)
    np.testing.assert_equal(resumed.network.arrays(), read_tree(path, "checkpoint")["weights"])
    afresh = pn.fit(stored, preset="paper", **settings)
    np.testing.assert_allclose(afresh.losses, resumed.losses, rtol=1e-2)
