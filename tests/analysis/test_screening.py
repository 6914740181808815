"""Screens."""

import numpy as np
import pandas as pd
import pytest

import prescient_nb as pn
from prescient_nb.base.devices import threads
from prescient_nb.experiments.assay import Assay

SMALL = {"n_cells": 50, "n_replicates": 4}


def test_bundled_factors_are_found(counts):
    counts.var_names = ["Gata1", "Irf8", *counts.var_names[2:]]
    pn.prepare(counts, "day", "cell_type", verbose=False)
    table = pn.screen(pn.fit(counts, steps=1), counts[:20], n_background=0, **SMALL)
    assert set(table.gene) == {"Gata1", "Irf8"}


def test_a_gene_does_not_depend_on_its_company(model, early):
    alone = pn.screen(model, early, ["Drva1"], n_background=0, **SMALL)
    among = pn.screen(model, early, ["Inert1", "Drva1", "Drvb1"], n_background=5, **SMALL)
    same = alone.columns.difference(["q", "hit", "matched_rank"])
    pd.testing.assert_frame_equal(
        among.query("gene == 'Drva1'").reset_index()[same], alone[same], check_exact=True
    )
    p = among.query("fate == 'A'").sort_values("p")
    np.testing.assert_allclose(p.q, np.minimum.accumulate((p.p * 3 / [1, 2, 3])[::-1])[::-1])


@threads(1)  # so that the genes are begun in order
def test_screen_resumes(model, early, tmp_path, monkeypatch):
    model = model.to("cpu")  # where genes are run one by one
    genes, options = (
        list(model.genes[:6]),
        {"n_background": 0, "checkpoint": tmp_path / "screen", **SMALL},
    )
    calls, outcomes = [], Assay.run

    def counted(self, arms):
        calls.append(arms)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return outcomes(self, arms)

    unbroken = pn.screen(model, early, genes, n_background=0, **SMALL)
    monkeypatch.setattr(Assay, "run", counted)
    with pytest.raises(KeyboardInterrupt):
        pn.screen(model, early, genes, **options)
    pd.testing.assert_frame_equal(
        pn.screen(model, early, genes, **options), unbroken, check_exact=True
    )
    assert len(calls) == 7
    with pytest.raises(ValueError, match="other data, settings"):
        pn.screen(model, early, genes, z=1, **options)
