"""The scripts that make the site, on small pages whose answers are known."""

import base64
import json
from io import BytesIO

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from fastcore.nbio import read_nb
from nbdev.clean import nbdev_clean
from nbdev.processors import FilterDefaults
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from scripts.call_links import linked
from scripts.check_site import faults
from scripts.finish_site import REFERENCE, let_formulas_wrap, search_entries
from scripts.reference import NOTEBOOK
from scripts.tidy_notebooks import tidy


@pytest.mark.parametrize(
    "text, module, entry",
    [
        ("`pn.fit`", "", "pn.fit"),
        ("`pn.pl.cells(adata)`", "", "pn.pl.cells"),
        ("`pl.dose_response`", "", "pn.pl.dose_response"),
        ("`dose_response`", "", "pn.dose_response"),
        ("`dose_response`", "prescient_nb.pl.effect_plots", "pn.pl.dose_response"),
        ("`model.save`", "", "pn.model.save"),
        ("`paul2015`", "", "pn.datasets.paul2015"),
    ],
)
def test_a_call_links_to_its_entry(text, module, entry):
    assert linked(f"See {text}.", "ref", module) == f"See [{text}](ref#{entry})."


@pytest.mark.parametrize(
    "text",
    ["`cells`", "`paths`", "`drift`", "fit", "## `pn.fit`", "[the `fit`](a)", "```\n`fit`\n```"],
)
def test_a_plain_word_or_an_argument_is_not_linked(text):
    assert linked(text, "ref") == text


def page_of(path):
    FilterDefaults()(notebook := read_nb(path))
    return "\n".join(cell.source for cell in notebook.cells)


def test_a_page_has_the_lesson_and_not_the_librarys_code(tmp_path):
    figure = '<img src="images/a.png" alt="A map."><figcaption>The explorer.</figcaption>'
    cells = [
        new_markdown_cell("# Title"),
        new_code_cell("#| exports\ndef taught(): ..."),
        new_markdown_cell(f'<figure class="site-only" hidden="hidden">{figure}</figure>'),
        new_markdown_cell("#| hide\n## Unseen heading"),
        new_code_cell("#| export\n#| hide\ndef unseen(): ..."),
        new_code_cell("#| export\nimport unseen"),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "a.ipynb")
    page = page_of(tmp_path / "a.ipynb")
    assert "def taught" in page and "unseen" not in page.lower() and "show_doc" not in page
    assert '![The explorer.](images/a.png){fig-alt="A map."}' in page


def test_an_internal_page_names_its_calls_and_folds_their_code():
    page = page_of(NOTEBOOK.parents[1] / "library/landscape/model.ipynb")
    assert "- [`pn.load`](../../guides/reference.ipynb#pn.load): Read a saved model." in page
    assert "- `one_model`: " in page and "code-fold: true" in page and "def load(" in page


def test_a_formula_breaks_only_outside_its_brackets():
    row = "".join(
        '<mspace width="2.0em"></mspace>'
        if s == " "
        else f"<mi>{s}</mi>"
        if s.isalpha()
        else f"<mo>{s}</mo>"
        for s in "a=−(b+c)+d e=f"
    )
    formula = f'<math display="block"><semantics><mrow>{row}</mrow><annotation>TeX</annotation>'
    let_formulas_wrap(page := BeautifulSoup(f"{formula}</semantics></math>", "html.parser"))
    pieces = [[piece.text for piece in part("math")] for part in page.select(".formula > span")]
    assert pieces == [["a", "=−(b+c)", "+d"], ["e", "=f"]] and "TeX" not in page.text


def test_each_call_has_a_search_entry_of_its_own():
    html = """<main><header><h1 class="title">Reference</h1></header><p>Opening.</p>
        <section class="level2" id="fitting"><h2>Fitting</h2>
        <section class="level3" id="pn.fit"><h3>pn.fit</h3><p>Learn.</p></section></section></main>"""
    entries = search_entries(BeautifulSoup(html, "html.parser"), REFERENCE)
    assert [(entry["href"], entry["title"], entry["text"]) for entry in entries] == [
        (REFERENCE, "Reference", ""),
        (f"{REFERENCE}#pn.fit", "pn.fit", "Learn."),
    ]


@pytest.mark.parametrize(
    "html, fault",
    [
        ('<a href="b.html#here"></a><a href="https://example.org"></a>', None),
        ('<a href="b.html#gone"></a>', "broken link to b.html#gone"),
        ('<a href="c.html"></a>', "broken link to c.html"),
        ('<script src="https://example.org/a.js"></script>', "outside host"),
        ('<a class="lightbox"><img src="b.html"></a>', "no alt text"),
        ('<img src="b.html" alt="A map.">', "cannot enlarge"),
        (r'<span class="math">$\unknown$</span>', "shows the TeX"),
    ],
)
def test_the_check_finds_each_fault(tmp_path, html, fault):
    files = {"a.html": f"<main>{html}</main>", "b.html": '<p id="here"></p>', "search.json": "[]"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [fault in found for found in faults(tmp_path)] == ([True] if fault else [])


def test_tidying_shrinks_a_figure_once_and_survives_cleaning(tmp_path):
    figure, ax = plt.subplots()
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    figure.colorbar(ax.scatter(x, y, c=x, s=8))
    ax.plot(0, 0, "r+")
    figure.savefig(original := BytesIO(), dpi=200)
    plt.close(figure)
    output = new_output(
        "display_data", {"image/png": base64.b64encode(original.getvalue()).decode()}
    )
    cells = [new_code_cell("draw()", outputs=[output]), new_code_cell("#| export\n#| hide\nx = 1")]
    cells.append(new_markdown_cell('<figure class="site-only" hidden></figure>'))
    nbformat.write(new_notebook(cells=cells), path := tmp_path / "a.ipynb")

    tidy(path)
    once = path.read_bytes()
    tidy(path)
    assert path.read_bytes() == once
    nbdev_clean.__wrapped__(str(path))
    drawn, hidden, picture = json.loads(path.read_bytes())["cells"]
    assert 'hidden="hidden"' in picture["source"][0]
    assert drawn["metadata"] == {} and hidden["metadata"] == {"jupyter": {"source_hidden": True}}
    assert drawn["outputs"][0]["metadata"] == {"image/png": {"width": 640}}

    stored = BytesIO(base64.b64decode(drawn["outputs"][0]["data"]["image/png"]))
    assert len(stored.getvalue()) < len(original.getvalue()) / 2
    before, after = (np.asarray(Image.open(f).convert("RGB"), int) for f in (original, stored))
    assert np.abs(after - before).mean() < 0.5 and np.abs(after - before).max() < 40
    assert (after[(before == 255).all(axis=2)] == 255).all()
