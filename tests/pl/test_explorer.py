"""The explorer's widgets, without a browser."""

import html
import re

import pandas as pd
import pytest
from matplotlib.text import Text

import prescient_nb as pn
from prescient_nb.analysis.bench import Question


@pytest.fixture
def explorer(model, adata):
    return pn.explore(model, adata)


def words(widget):
    return html.unescape(re.sub(r"<[^>]*>", "", widget.value))


def enter(explorer, text):
    explorer.gene_box.value += f"{text}\n"


def test_the_page_has_the_tables_numbers(model, adata):
    explorer = pn.explore(model, adata)
    enter(explorer, "drva1=2 DRVA2=2")
    row = explorer.table.set_index("fate").loc["A"]
    assert f"{100 * row.difference:+.1f}[{100 * row.low:.1f}, {100 * row.high:.1f}]" in words(
        explorer.view
    )
    assert "300 real start cells" in words(explorer.view)
    assert words(explorer.listing) == explorer.code
    pd.testing.assert_frame_equal(eval(explorer.code), explorer.table)


def test_one_real_cell_shows_no_interval(model, adata):
    explorer = pn.explore(model, adata[1:2]).ask(genes="Drva1")
    explorer.pin_button.click()
    assert "1 real start cell " in words(explorer.view)
    assert "95% interval" not in words(explorer.view)
    assert "[" not in words(explorer.view) + words(explorer.comparison)
    assert not any("[" in text.get_text() for text in explorer.figure().findobj(Text))


def test_each_gene_has_its_own_dose(explorer):
    enter(explorer, "Drva1, Drva2, Drvb1")
    explorer.rows["Drva1"].dose.box.value = 12.3
    explorer.rows["Drva2"].remove.click()
    explorer.rows["Drvb1"].dose.slider.value = -1
    explorer.rows["Drvb1"].knockout.value = True
    assert explorer.table.perturbation[0] == "Drva1=12.3, Drvb1=knockout"
    explorer.rows["Drvb1"].knockout.value = False
    assert explorer.table.perturbation[0] == "Drva1=12.3, Drvb1=-1"
    assert len(explorer.gene_rows.children) == 2


def test_a_typo_keeps_the_result_and_offers_the_gene(explorer):
    enter(explorer, "Drva1")
    before = explorer.view.value
    enter(explorer, "Drvvb2")
    assert explorer.view.value == before and "'Drvvb2'" in words(explorer.status)
    assert explorer.gene_box.value == "Drva1\nDrvvb2\n"  # the kernel has not written to it
    explorer.near.buttons[0].click()
    assert list(explorer.bench.question.genes) == ["Drva1", "Drvb2"] and not words(explorer.status)


def test_a_completion_finishes_the_line(explorer):
    explorer.gene_box.value = "drva1, drvb"
    assert explorer.near.buttons[0].description == "Drvb1" and not explorer.bench.question.genes
    explorer.near.buttons[0].click()
    assert list(explorer.bench.question.genes) == ["Drva1", "Drvb1"] and not explorer.gene_box.value


def test_the_controls_describe_the_result(explorer):
    explorer.read_at.box.value = 5.1
    explorer.start.value = 4
    assert explorer.bench.question == Question(4, 5.1) and explorer.at.value == 4
    explorer.read_at.slider.value = 3
    assert "from 4 to 6" in words(explorer.status)
    assert (
        explorer.read_at.slider.value == explorer.read_at.box.value == explorer.table.time[0] == 5.1
    )


def test_the_old_result_is_marked_until_the_new_one_shows(explorer):
    seen = []
    explorer.view.observe(lambda _: seen.append("pn-busy" in explorer.view._dom_classes))
    enter(explorer, "Drva1")
    assert seen == [True, True, False]  # marked, replaced, unmarked


def test_a_suggestion_is_added_with_a_click(explorer, adata):
    explorer.target.label = "B"
    raised, lowered = (offers.buttons[0] for offers in (explorer.up, explorer.down))
    raised.click()
    lowered.click()
    doses = explorer.bench.question.genes
    assert list(adata.var.fate[list(doses)]) == ["B", "A"] and doses[raised.description] == 5
    assert explorer.table.set_index("fate").low["B"] > 0


def test_saving_replaces_nothing_and_its_code_gives_its_tables(model, adata, tmp_path):
    explorer = pn.explore(model, adata).ask(genes={"Drva1": 2})
    explorer.pin_button.click()
    explorer.ask(genes={"Drvb1": 2})
    (tmp_path / "trial.csv").write_text("mine", "utf-8")
    explorer.file_name.value = str(tmp_path / "trial")
    explorer.save_button.click()
    assert (tmp_path / "trial.csv").read_text("utf-8") == "mine"
    assert "trial-2.png" in words(explorer.saved)
    assert (tmp_path / "trial-2.pdf").read_bytes().startswith(b"%PDF")
    exec((tmp_path / "trial-2-code.py").read_text("utf-8"), ran := {"pn": pn, **locals()})
    for name, file in (("table", "trial-2.csv"), ("pin_1", "trial-2-pinned.csv")):
        assert list(pd.read_csv(tmp_path / file).low) == pytest.approx(list(ran[name].low))
    explorer.file_name.value = str(tmp_path / "absent/trial")
    explorer.save_button.click()
    assert "folder does not exist" in words(explorer.saved)


def test_names_stay_text(counts, tmp_path):
    gene, fate = "=<b>$x^$", "@<i>$\\bad$ " + "very long name " * 8
    counts.var_names = [gene, *counts.var_names[1:]]
    counts.obs["cell_type"] = counts.obs.cell_type.cat.rename_categories({"Progenitor": fate})
    counts.X = counts.X.toarray()
    counts.X[:, 1] = 0
    pn.prepare(counts, "day", "cell_type", n_pcs=5, verbose=False)
    model = pn.fit(counts, steps=2)
    explorer = pn.explore(model, counts).ask(cell_type=fate, read_at=2.5)
    enter(explorer, f"{gene} drva2 <u>")
    assert "'Drva2' has no reads" in words(explorer.status)
    problem = explorer.status.value
    explorer.pin_button.click()
    assert gene in words(explorer.view) and fate in words(explorer.view)
    pages = explorer._copy()["text/html"], problem
    assert not any(markup in page for page in pages for markup in ("<b>$", "<i>", "<u>", "$x"))
    pd.testing.assert_frame_equal(eval(explorer.code), explorer.table)
    explorer.save(tmp_path / "odd")  # bad mathematics would stop the drawing
    for file in ("odd.csv", "odd-pinned.csv"):
        saved = pd.read_csv(tmp_path / file)
        assert saved.perturbation[0] == f"'{gene}=5" and f"'{fate}" in list(saved.fate)
