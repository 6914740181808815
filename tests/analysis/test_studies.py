"""Whole experiments, against answers that were planted."""

import anndata
import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from benchmarks.common import prepare
from benchmarks.studies.batches import with_batches
from benchmarks.studies.embedding import bent
from prescient_nb.landscape import prospects


@pytest.fixture
def still(embedded):
    """Two clouds that stay where they are. The upper one triples, and a third appears far away."""
    kind = np.repeat([0, 1, 0, 1, 2], [300, 100, 50, 300, 50])
    states = np.random.default_rng(0).normal(0, 0.5, (800, 4)) + 8 * np.eye(4)[kind]
    return embedded(
        states, np.repeat([0, 1], 400), cell_type=np.array(["lower", "upper", "new"])[kind]
    )


def test_batch_offsets_go_and_the_change_between_times_stays(counts):
    def distance(**options):
        adata = prepare(with_batches(counts, 0), n_pcs=10, **options)
        states = pd.DataFrame(adata.obsm["X_state"], adata.obs_names)[
            adata.obs.cell_type == "Progenitor"
        ]
        centres = states.groupby([adata.obs.day, adata.obs.batch]).mean()
        return [
            np.linalg.norm(centres.loc[2, "first"] - centres.loc[other])
            for other in [(2, "second"), (4, "first")]
        ]

    (batch, time), (batch_left, time_left) = distance(), distance(batch_key="batch")
    assert batch_left < batch / 5 and time_left == pytest.approx(time, rel=0.15)


def test_a_batch_that_is_a_time_is_named(counts):
    counts.obs["batch"] = counts.obs.day.astype(str)
    with pytest.warns(UserWarning, match="cannot be told apart"):
        prepare(counts, batch_key="batch")


def test_batches_with_no_type_in_common_are_refused(counts):
    counts.obs["batch"] = np.arange(900) % 2
    counts.obs["cell_type"] = counts.obs.cell_type.astype(str) + counts.obs.batch.astype(str)
    with pytest.raises(ValueError, match="share no cell type"):
        prepare(counts, batch_key="batch")


def test_drivers_act_through_an_embedding(counts):
    adata = bent(counts, 0)
    table = pn.screen(pn.fit(adata, steps=60), adata[:300], ["Drva1", "Drvb1"], z=3, n_background=0)
    table = table.set_index(["gene", "fate"])
    assert table.low["Drva1", "A"] > 0 and table.low["Drvb1", "B"] > 0


def test_continuous_time_is_binned(embedded):
    times = np.random.default_rng(0).uniform(0, 10, 1500)
    model = pn.fit(embedded(np.column_stack([times, np.sin(times)]), times), steps=1)
    assert 4 <= len(model.times) <= 12 and model.times[0] < 1.5
    others = embedded(np.column_stack([times, np.sin(times)])[:700], times[:700])  # with other bins
    assert set(model.times_of(others)) == set(model.times)


def test_cells_after_the_last_time_get_no_fates(model, counts):
    counts.obs.loc[counts.obs_names[-5:], "day"] = 8.0
    pn.annotate(model, counts, n_paths=2)
    assert counts.obs.prescient_fate.isna().tolist() == [False] * 895 + [True] * 5


def test_conversions_are_named_and_knowledge_ends_them(still):
    checks = pn.diagnose(pn.fit(still, steps=40), still).iloc[-1]
    assert "conversion" in checks.concerns and checks.conversions.startswith("lower to")
    model = pn.fit(still, terminal=["lower", "upper"], arrivals=["new"], steps=40)
    table = pn.transitions(model, still[:400])
    assert table.loc["lower", "lower"] > 0.98 and table.loc["upper", "upper"] > 0.98
    assert "conversion" not in pn.diagnose(model, still).concerns.iloc[-1]
    past = pn.ancestors(model, still, "new")
    assert past[:400].isna().all() and past[750:].sum() == pytest.approx(1)


def test_a_forbidden_pair_is_not_taken(still):
    cells = still[still.obs.cell_type != "new"]
    model = pn.fit(cells, forbidden=[("lower", "upper")], steps=40)
    assert pn.transitions(model, cells[:400]).loc["lower", "upper"] < 0.02


@pytest.mark.parametrize("mode", ["start", "path"])
def test_ancestors_count_growth(embedded, mode):
    """Two clouds of one type, of which one quadruples."""
    fast = np.repeat([False, True, False, True], [200, 200, 80, 320])
    states = np.random.default_rng(0).normal(0, 0.5, (800, 2)) + np.outer(fast, [0, 8])
    adata = embedded(states, np.repeat([0, 1], 400), cell_type="one", growth=np.log(4) * fast)
    past = pn.ancestors(pn.fit(adata, steps=30, growth_mode=mode), adata, "one")
    assert past[200:400].sum() == pytest.approx(0.8, abs=0.03)


def test_replicates_that_disagree_widen_the_spread(counts):
    """The second mouse's later cells lack most of B."""
    rng = np.random.default_rng(0)
    counts.obs["mouse"], counts.obs["half"] = rng.integers(2, size=(2, 900))
    lost = (
        (counts.obs.mouse == 1)
        & (counts.obs.day > 2)
        & (rng.random(900) < 0.9 * counts.obsm["true_fates"]["B"])
    )
    adata = prepare(counts[~lost].copy(), n_pcs=10)
    by_mouse, by_half = (pn.fit(adata, replicate_key=key, steps=60) for key in ("mouse", "half"))
    spreads = [pn.fate_spread(model, adata[:60])["A"].mean() for model in (by_mouse, by_half)]
    assert spreads[0] > 0.12 and spreads[0] > 2 * spreads[1]

    row = pn.perturb(by_mouse, adata[:300], "Drva1", z=2).set_index("fate").loc["A"]
    assert row.control_ci > 0.5  # two mice, far apart; ten draws would give about 0.02


def test_trend_bands_allow_for_replicates(counts):
    counts.obs["mouse"] = np.arange(900) % 2
    values = counts.X.toarray()
    values[::2, -1] *= 4
    counts.X = values
    adata, gene = prepare(counts, n_pcs=10), counts.var_names[-1]
    plain, aware = (
        pn.gene_trends(pn.fit(adata, replicate_key=key, steps=20), adata, gene, "A")
        for key in (None, "mouse")
    )
    assert (aware.high - aware.low > 5 * (plain.high - plain.low)).all()


def test_a_gene_that_was_not_seen_has_a_trend_of_zero(model, counts):
    values = counts.X.toarray()
    values[:300, counts.var_names.get_loc("Fola1")] = 0
    counts.X = values
    first, *later = pn.gene_trends(model, counts, "Fola1", "A").itertuples()
    assert first.mean == first.high == 0 and all(row.low > 1 for row in later)
    with pytest.raises(KeyError, match="Did you mean 'Fola1'"):
        pn.gene_trends(model, counts, "fola1")


def test_a_bad_guess_at_the_fates_gives_way_to_simulation(model, adata, monkeypatch):
    monkeypatch.setattr(prospects, "LEARNED_FROM", 100)
    monkeypatch.setattr(prospects, "_PATHS", 1000)
    monkeypatch.setattr(prospects, "_STEPS", 1)
    error = pn.fates(model, adata[:300]) - pn.fates(model, adata[:300], n_paths=200)
    assert 0 < error["A"].abs().mean() < 0.05


@pytest.mark.parametrize("suffix", ["h5ad", "zarr"])
def test_annotation_saves_with_any_label_and_replaces_only_itself(counts, tmp_path, suffix):
    counts.obs["cell_type"] = counts.obs.cell_type.cat.rename_categories(["_index", "a/b", "."])
    adata = prepare(counts, n_pcs=10)
    model = pn.fit(adata, steps=2)
    for _ in range(2):
        pn.annotate(model, adata, n_paths=3)
    getattr(adata, f"write_{suffix}")(tmp_path / f"cells.{suffix}")
    saved = getattr(anndata, f"read_{suffix}")(tmp_path / f"cells.{suffix}")
    np.testing.assert_array_equal(saved.obsm["prescient_fates"], pn.fates(model, adata, n_paths=3))
    adata.obs["own_fate"] = 1
    with pytest.raises(ValueError, match="did not write"):
        pn.annotate(model, adata, n_paths=3, key_added="own")
    assert (adata.obs["own_fate"] == 1).all()


def test_cells_of_no_condition_count_for_all(adata):
    adata.obs["drug"] = pd.Series(["no", "yes"] * 450, adata.obs_names).where(adata.obs.day > 2)
    table = pn.compare(adata, "drug", steps=30)
    assert not table.different.any() and table.from_start.abs().max() < 0.01
    with pytest.raises(KeyError, match="Did you mean 'yes'"):
        pn.compare(adata, "drug", "Yes")


def test_a_knockout_may_lack_a_terminal_type(adata):
    adata.obs["genotype"] = np.tile(["wild type", "knockout", "knockout", "wild type", None], 180)
    lost = (adata.obs.genotype == "knockout") & (adata.obs.cell_type == "B")
    with pytest.warns(UserWarning, match="Leaving out 180 cells"):
        table = pn.compare(adata[~lost], "genotype", "wild type", terminal=["A", "B"], steps=30)
    b = table.set_index("fate").loc["B"]
    assert b.difference < -0.1 and b.share < 0.1


def test_late_cells_do_not_bring_an_arrival_forward(counts):
    early_b = (counts.obs.cell_type == "B") & (counts.obs.day < 6)
    counts.obs.loc[early_b, "cell_type"] = "Progenitor"
    pn.prepare(counts, "day", "cell_type", n_pcs=5, verbose=False)
    model = pn.fit(counts, arrivals=["B"], steps=2, width=16)
    assert pn.ancestors(model, counts, "B", until=4).isna().all()


def test_trends_use_annotated_fates_only_while_they_hold(model, adata, monkeypatch):
    fresh = pn.gene_trends(model, adata, "Drva1")
    pn.annotate(model, adata)
    with monkeypatch.context() as patch:
        patch.setattr("prescient_nb.analysis.annotation.end_shares", None)
        pd.testing.assert_frame_equal(pn.gene_trends(model, adata, "Drva1"), fresh)
    adata.obsm["prescient_fates"] = adata.obsm["prescient_fates"].iloc[:, ::-1]
    pd.testing.assert_frame_equal(pn.gene_trends(model, adata, "Drva1"), fresh)
