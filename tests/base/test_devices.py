"""Work stays on the model's device. Each test runs on a stand-in, and on CUDA if there is a GPU."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import mock_device
import numpy as np
import pandas as pd
import pytest
import torch

import prescient_nb as pn
from prescient_nb.landscape.optimiser import Run

NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(params=["stand-in", pytest.param("cuda", marks=NEEDS_CUDA)])
def gpu(request):
    """A context in which `device="auto"` is not the CPU."""
    return nullcontext if request.param == "cuda" else mock_device.mock_gpu


@pytest.mark.parametrize(
    "settings",
    [
        {"clone_key": "clone"},
        {"preset": "paper", "width": 8, "pretrain_steps": 1},
    ],
)
def test_a_fit_on_a_gpu_resumes_there_and_loads_on_a_cpu(gpu, adata, early, tmp_path, settings):
    options = {"growth_key": "true_growth", "steps": 3, "checkpoint": tmp_path / "fit", **settings}
    states = early.obsm["X_state"]
    with gpu():
        pn.fit(adata, **options)
        model = pn.fit(adata, **options)
        model.save(tmp_path / "run.model")
        drift, height = model.drift(states), model.potential(states)
    loaded = pn.load(tmp_path / "run.model", device="cpu")
    assert model.device.type != "cpu" == loaded.device.type and drift.any()
    np.testing.assert_allclose(loaded.drift(states), drift, atol=1e-4)
    np.testing.assert_allclose(loaded.potential(states), height, atol=1e-3)


def test_predictions_equal_the_cpus_within_sampling_error(gpu, model, early):
    def predictions(model):
        held = pn.perturb(model, early, "Drva1", at=3, hold=1, cell_numbers=True)
        ranks = pn.rank_genes(model, early, "A", confirm=1).set_index("gene").first_order
        return (
            pn.fates(model, early, n_paths=1000).mean(),
            pn.fates(model.member(1), early, start=6),
            pn.simulate(model, early, n_paths=50).log_descendants.mean(),
            held.difference,
            pn.screen(model, early, ["Drva1", "Drvb1"], n_background=0).difference,
            ranks.sort_index(),
            model.classifier.macro_f1,
        )

    with gpu():
        moved = model.to("auto")
        theirs = predictions(moved)
        assert moved.classifier.neighbors.device == moved.device != torch.device("cpu")
    for ours, other in zip(predictions(model.to("cpu")), theirs, strict=True):
        np.testing.assert_allclose(ours, other, atol=0.04)


def test_longer_paths_cost_no_more_synchronisations(model, adata, early):
    def count(call, *arguments, **options):
        mock_device.synchronisations.clear()
        call(*arguments, **options)
        return len(mock_device.synchronisations)

    with mock_device.mock_gpu():
        moved = model.to("auto")
        for call, options in ((pn.fates, {}), (pn.simulate, {"final_only": True})):
            _, short, long = (count(call, moved, early, until=t, **options) for t in (3, 3, 9))
            assert short == long > 0
        short, long = (
            count(pn.fit, adata, growth_key="true_growth", steps=1, dt=dt) for dt in (0.5, 0.05)
        )
        assert short == long > 0


def test_rules_and_replicates_stay_on_the_device(adata):
    adata.obs["mouse"], counts = np.arange(adata.n_obs) % 2, []
    told = {"terminal": ["A", "B"], "replicate_key": "mouse", "bridge_steps": 1}
    with mock_device.mock_gpu():
        for steps in (1, 1, 3):
            mock_device.synchronisations.clear()
            assert pn.fit(adata, steps=steps, **told).device != torch.device("cpu")
            counts.append(len(mock_device.synchronisations))
    assert counts[1] == counts[2]


def test_the_stand_in_refuses_what_cuda_would():
    with mock_device.mock_gpu():
        x = torch.ones(3, device=mock_device.DEVICE)
        with pytest.raises(RuntimeError, match="two devices"):
            x + torch.ones(3)
        with pytest.raises((RuntimeError, TypeError)):
            x.numpy()


def test_arms_that_are_walked_together_give_what_each_does_alone(gpu, model, adata):
    genes, cells = ["Drva1", "Inert1", "Drvb2"], adata[280:320]  # of two days
    options = {"n_cells": 51, "at": 4, "hold": 1, "read_at": [5, 6], "cell_numbers": True}
    with gpu():
        moved = model.to("auto")
        together = pn.screen(moved, cells, genes, n_background=0, **options)
        alone = pd.concat(pn.perturb(moved, cells, gene, **options) for gene in genes)
    columns = ["control", "perturbed", "cells_log2fc", "outside"]
    assert together.difference.abs().max() > 0.02
    np.testing.assert_allclose(together[columns], alone[columns], atol=0.01)


def test_more_genes_cost_no_more_synchronisations(model, early):
    counts = []
    with mock_device.mock_gpu():
        moved = model.to("auto")
        for n_genes in (2, 2, 20):
            mock_device.synchronisations.clear()
            pn.screen(moved, early, model.genes[:n_genes], n_background=0, n_cells=10)
            counts.append(len(mock_device.synchronisations))
    assert counts[1] == counts[2]


@NEEDS_CUDA
@pytest.mark.parametrize("clone_key", [None, "clone"])
def test_a_graph_takes_the_steps_that_python_would(adata, monkeypatch, clone_key):
    options = {"growth_key": "true_growth", "clone_key": clone_key, "steps": 10}
    replayed = pn.fit(adata, **options)
    monkeypatch.setattr("prescient_nb.landscape.optimiser.as_graph", lambda step, *_: step)
    eager = pn.fit(adata, **options)
    np.testing.assert_allclose(replayed.losses, eager.losses, atol=1e-3)
    for name, weight in replayed.network.arrays().items():
        np.testing.assert_allclose(weight, eager.network.arrays()[name], atol=1e-3)


@NEEDS_CUDA
def test_graphs_are_recorded_on_several_threads(adata):
    with ThreadPoolExecutor(4) as pool:
        pooled = pn.fit(adata, seed=range(8), steps=10, executor=pool)
    serial = pn.fit(adata, seed=range(8), steps=10)
    np.testing.assert_equal(pooled.network.arrays(), serial.network.arrays())


def test_steps_do_not_wait_for_the_host(adata):
    """The stand-in draws the CPU's numbers, so reading the losses late must change nothing."""
    counts = []
    for bridge_steps in (2, 24):
        options = {"steps": 2, "bridge_steps": bridge_steps, "dt": 0.5}
        mock_device.synchronisations.clear()
        with mock_device.mock_gpu():
            model = pn.fit(adata, **options)
            counts.append(len(mock_device.synchronisations))
            weights = model.network.arrays()
    expected = pn.fit(adata, device="cpu", **options)
    assert counts[0] == counts[1]
    np.testing.assert_allclose(model.losses, expected.losses, atol=1e-4)
    np.testing.assert_allclose(weights["w3"], expected.network.arrays()["w3"], atol=1e-4)


def test_steps_that_are_read_late_are_still_checked_and_saved(gpu, adata, tmp_path, monkeypatch):
    options = {"steps": 10, "bridge_steps": 130, "n_members": 1, "dt": 0.5}
    advance = Run.advance

    def interrupted(run, objective):
        if run.step == 7:
            raise KeyboardInterrupt
        return advance(run, objective)

    with gpu():
        with monkeypatch.context() as patched, pytest.warns(UserWarning, match="137 of its 140"):
            patched.setattr(Run, "advance", interrupted)
            assert len(pn.fit(adata, checkpoint=tmp_path / "fit", **options).history) == 7
        resumed, unbroken = (
            pn.fit(adata, checkpoint=c, **options) for c in (tmp_path / "fit", None)
        )
        np.testing.assert_equal(resumed.network.arrays(), unbroken.network.arrays())
        with pytest.warns(UserWarning, match="diverged"):
            diverged = pn.fit(adata, steps=3, learning_rate=1e6)
        assert max(abs(weight).max() for weight in diverged.network.arrays().values()) < 10
