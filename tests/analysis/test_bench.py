"""The explorer's state, its gene entry and its code, with no widget."""

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.analysis.bench import Bench, Question
from prescient_nb.analysis.gene_entry import GeneNames


@pytest.fixture
def bench(model, adata):
    return Bench(model, adata)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"genes": {"Drva1": np.float32(2.5), "Drvb1": "knockout"}},
        {"genes": ["Drva1"], "at": 2.6, "hold": 1.3, "read_at": 5.1},
        {"genes": "Drvb2", "start": 4, "cell_type": "Progenitor"},
    ],
)
@pytest.mark.filterwarnings("ignore:.*extrapolation")
def test_the_code_gives_the_table(model, adata, changes):
    bench = Bench(model, adata, n_cells=30, seed=3)
    bench.ask(genes={"Drvb3": 1}, hold=0.5)  # what was asked before leaves no trace
    result = bench.ask(**{"genes": {}, "hold": 0} | changes)
    pd.testing.assert_frame_equal(eval(bench.code()), result.table, check_exact=True)


def opened(code, **variables):
    """The variables of a script that has run this code."""
    variables |= {"Bench": Bench, "__name__": "script"}
    exec(code, variables)
    return variables


@pytest.mark.parametrize(
    "code, named",
    [
        ("b = Bench(fit, blood)", "lib.perturb(fit, lib.start_cells(fit, blood,"),
        ("fits = [fit.member(0), fit.member(1)]; b = Bench(fits, blood)", "(fits, blood,"),
        ("fits = {'x': fit.member(0)}; b = Bench(fits['x'], blood)", "(fits['x'], blood,"),
        ("b = Bench(fit.member(1), blood[::2])", "lib.explored("),
        ("b = Bench(fit, blood); del lib", "__import__('prescient_nb').perturb(fit,"),
        ("b = Bench(fit, blood); kept, blood = blood, blood[:9]", "(fit, kept,"),
    ],
)
def test_the_code_finds_its_objects_whatever_they_are_called(model, adata, code, named):
    decoys = {"model": model.member(2), "adata": adata[1::2]}
    variables = opened(code, lib=pn, fit=model, blood=adata, **decoys)
    bench = variables["b"]
    result = bench.ask(genes={"Drva1": 2})
    assert named in bench.code()
    pd.testing.assert_frame_equal(eval(bench.code(), variables), result.table, check_exact=True)


def test_the_code_refuses_other_objects_and_takes_saved_ones(model, adata, tmp_path):
    bench = Bench(model, adata)
    table, code = bench.ask(genes={"Drva1": 2}).table, bench.code()
    edited, regrown = adata.copy(), adata.copy()
    edited.X = edited.X[::-1]
    regrown.obs["true_growth"] *= 2
    for fit, cells in [
        (model.member(0), adata),
        *((model, c) for c in (adata[1:], edited, regrown)),
    ]:
        with pytest.raises(ValueError, match="not those that the explorer used"):
            eval(code, {"pn": pn, "model": fit, "adata": cells})
    model.save(tmp_path / "run.model")
    adata.write_h5ad(tmp_path / "cells.h5ad")
    saved = {
        "model": pn.load(tmp_path / "run.model"),
        "adata": ad.read_h5ad(tmp_path / "cells.h5ad"),
    }
    pd.testing.assert_frame_equal(eval(code, {"pn": pn, **saved}), table)
    with pytest.raises(KeyError, match="no longer open"):
        pn.explored("gone")


def test_rows_are_sorted_and_moves_add_up_to_the_changes(bench):
    result = bench.ask(genes={"Drvb1": 3, "Drvb2": 3})
    assert list(result.rows().fate.iloc[[0, -1]]) == ["B", "A"]
    assert result.moves[0][:2] == ("A", "B")
    for row in result.table.itertuples():
        net = sum(m.share * ((m.target == row.fate) - (m.source == row.fate)) for m in result.moves)
        assert net == pytest.approx(row.difference, abs=1e-6)


def test_empty_rows_are_hidden_unless_wanted(bench):
    result = bench.ask(start=4, cell_type="A", read_at=4)
    assert "B" not in list(result.rows().fate) and "B" in list(result.rows("B").fate)


def test_few_real_cells_get_no_interval(model, adata):
    first = np.flatnonzero(adata.obs.day == 2)
    many = Bench(model, adata).ask(genes="Drva1")
    assert many.n_cells == len(first) and many.has_interval
    one = Bench(model, adata[first[:1]]).ask(genes="Drva1")
    assert one.conditions.startswith("1 real start cell of day 2")
    assert not one.has_interval and "rests on 1 real cell:" in one.cautions[0]
    adata.obs.loc[adata.obs_names[first[0]], "true_growth"] = 5  # it takes nearly every draw
    skewed = Bench(model, adata).ask(genes="Drva1")
    assert not skewed.has_interval and "about 1 nearly all the weight" in skewed.cautions[0]


def test_a_huge_dose_is_flagged(bench):
    assert not bench.ask(genes={"Drva1": 1}).cautions
    assert "Try a lower dose" in bench.ask(genes={"Drva1": 100}).cautions[0]


def test_a_new_start_keeps_what_it_can(bench):
    bench.ask(cell_type="Progenitor", at=4.5, read_at=5)
    assert bench.ask(start=4).question == Question(4, 5, "Progenitor", at=4.5)
    bench.ask(start=2, at=2.5, read_at=3)
    assert bench.ask(start=4).question == Question(4, 6, "Progenitor")


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"genes": ["Drva0"]}, "not in the data"),
        ({"genes": {"Drva1": np.nan}}, "A dose must be"),
        ({"genes": [f"g{i}" for i in range(41)]}, "up to 40 genes"),
        ({"read_at": 7}, "from 2 to 6"),
        ({"at": 5, "read_at": 4}, "must come between"),
        ({"hold": -1}, "cannot be held"),
        ({"start": 6}, "Choose from 2, 4"),
        ({"cell_type": "Neuron"}, "no cells of type 'Neuron'"),
    ],
)
def test_a_refused_change_leaves_the_result(bench, changes, message):
    before = bench.result
    with pytest.raises((ValueError, KeyError), match=message):
        bench.ask(**changes)
    assert bench.result is before


def test_suggestions_are_the_planted_genes_and_they_work(bench, adata):
    best = bench.suggest("A", 3)
    up, down = best[best.up], best[~best.up]
    assert (
        list(adata.var.fate[up.gene]) == ["A"] * 3 and list(adata.var.fate[down.gene]) == ["B"] * 3
    )
    for first in (up.iloc[0], down.iloc[0]):
        table = bench.ask(genes={first.gene: first.dose}).table
        assert table.set_index("fate").difference["A"] > 0
        assert first.gene not in list(bench.suggest("A").gene)


def test_suggestions_can_be_kept_to_transcription_factors(counts):
    counts.var_names = [{"Drva2": "Gata1"}.get(name, name) for name in counts.var_names]
    pn.prepare(counts, "day", "cell_type", n_pcs=5, verbose=False)
    bench = Bench(pn.fit(counts, steps=2), counts)
    bench.ask(start=4, read_at=4)  # read at once, so that the short fit plays no part
    assert list(bench.suggest("A", only_factors=True).gene) == ["Gata1"]


def test_pins_outlast_changes(bench):
    first = bench.add({"Drva1": 2})
    assert bench.pin() == bench.pin() == 1
    bench.add({"Drva1": None, "Drvb1": None})
    assert bench.question.genes == {"Drva1": 2, "Drvb1": 5} and bench.pin() == 2
    assert list(bench.pinned().pin) == [1, 1, 1, 2, 2, 2]
    bench.recall(1)
    bench.unpin(1)
    assert bench.result is first and list(bench.pins) == [2]


@pytest.mark.parametrize(
    "text, genes, unknown",
    [
        ("['IRF8', \"nkx6-1\"]", {"Irf8": None, "Nkx6-1": None}, []),
        ("irf8=-2.5;\tNkx6-1=KO\r\n", {"Irf8": -2.5, "Nkx6-1": "knockout"}, []),
        ("Irf8=high, Irf9", {}, ["Irf8=high", "Irf9"]),
        ("Pisd pISD", {"Pisd": None}, ["pISD"]),
        (" l(2)gl  su(HW)", {"l(2)gl": None, "su(Hw)": None}, []),
        ("5s rrna", {"5S rRNA": None}, []),
        ("5s rrna\nirf8", {"5S rRNA": None, "Irf8": None}, []),
    ],
)
def test_gene_entry(text, genes, unknown):
    names = GeneNames(["Irf8", "Nkx6-1", "Pisd", "PISD", "l(2)gl", "su(Hw)", "5S rRNA"])
    assert names.read(text) == (genes, unknown)
