"""The explorer's main path, in a real JupyterLab."""

import os
import shutil
from importlib.util import find_spec

import pandas as pd
import pytest

import prescient_nb as pn

SETUP = """import time, anndata, prescient_nb as lib
from prescient_nb.base.messages import tracked
fit, cells = lib.load({model!r}), anndata.read_h5ad({cells!r})
model = adata = None
for _ in tracked(range(3), "Waiting", 3, True):
    time.sleep(0.3)"""
NOTE_MARKING = """result => new MutationObserver(() => {
  window.marked ||= getComputedStyle(result).opacity < 0.5
}).observe(result, {attributes: true})"""


@pytest.fixture
def lab(model, adata, tmp_path):
    if not (shutil.which("chromium") and find_spec("playwright") and find_spec("jupyterlab")):
        stop = pytest.fail if os.environ.get("PRESCIENT_NB_REQUIRE_BROWSER") else pytest.skip
        stop("This needs chromium on PATH, and playwright and jupyterlab from the dev extra.")
    from scripts.jupyter_lab import notebook

    files = {"model": str(tmp_path / "run.model"), "cells": str(tmp_path / "cells.h5ad")}
    model.save(files["model"])
    adata.write_h5ad(files["cells"])
    with notebook(SETUP.format(**files), "lib.explore(fit, cells)", width=800, height=2400) as lab:
        lab.run_all()
        yield lab


def test_from_a_question_to_a_saved_result(lab, model, adata):
    from playwright.sync_api import expect

    page, explorer = lab.page, lab.explorer
    explorer.locator(".pn-result").evaluate(NOTE_MARKING)
    lab.type_genes("drva1", "DRVA2", "drvb1=ko", "drvvb2")
    expect(explorer).to_contain_text("No gene is called 'drvvb2'")
    lab.shows("Drva1 z = 5, Drva2 z = 5, Drvb1 knockout")
    assert page.evaluate("window.marked")

    lab.type_number("read-at", 5.1)
    lab.shows("read at day 5.1")
    lab.click("Pin to compare")
    lab.choose("start", "day 4")
    lab.shows("a pulse at day 4; read at day 5.1")
    lab.choose("wanted", "B")
    suggested = explorer.locator(".pn-offers", has_text="Try raising").locator("button").first
    gene = suggested.inner_text()
    suggested.click()
    lab.shows(f"{gene} z = 5")
    expect(explorer.locator(".pn-gene")).to_have_count(4)  # its row comes after the result
    lab.type_number("dose", 2.2)
    lab.shows(f"{gene} z = 2.2")
    lab.click("Pin to compare")
    expect(explorer.locator("th", has_text="Pin")).to_have_count(2)
    for table in (explorer, explorer.locator(".pn-effects .pn-scroll")):
        assert table.evaluate("part => part.scrollWidth <= part.clientWidth + 1")

    lab.click("Save figure and table")
    expect(explorer).to_contain_text("Saved experiment.png")
    code = explorer.locator("pre").inner_text()
    table = eval(code, {"lib": pn, "fit": model, "cells": adata})
    assert list(pd.read_csv(lab.folder / "experiment.csv").low) == pytest.approx(list(table.low))

    copy = page.locator(".pn-copy")
    expect(copy).to_contain_text("Pin 2")
    expect(copy).to_be_hidden()
    bar, _ = lab.reopen_without_kernel()["cells"]
    assert [list(output["data"]) for output in bar["outputs"]] == [["text/plain"]]
    expect(copy.locator("img")).to_be_visible()
    expect(copy.locator(".pn-title")).to_contain_text(f"{gene} z = 2.2")
    lost = page.get_by_text("model not found")
    expect(lost).to_have_count(1)  # JupyterLab has given up on the widget,
    expect(lost).to_be_hidden()  # and the reader does not see it
