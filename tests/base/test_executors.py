"""Seeds, folds, screens and bootstraps give the serial result on any pool of workers."""

import os
import pickle
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import prescient_nb as pn
from prescient_nb.base.devices import CPU, threads
from prescient_nb.base.executors import threaded
from prescient_nb.experiments.assay import Assay
from prescient_nb.experiments.experiment import Protocol
from prescient_nb.landscape.batches import snapshots_of
from prescient_nb.landscape.bridges import bridges_of
from prescient_nb.landscape.optimiser import Run
from prescient_nb.landscape.recipes import Recipe


def seeds(adata, model, executor):
    fitted = pn.fit(adata, seed=range(4), growth_key="true_growth", steps=20, executor=executor)
    return pd.DataFrame(np.concatenate([w.ravel() for w in fitted.network.arrays().values()]))


def folds(adata, model, executor):
    return pn.validate(adata, [4, "6d"], n_cells=100, steps=20, executor=executor)


def screen(adata, model, executor):
    return pn.screen(model, adata[:100], "all", z=2, n_background=0, n_cells=50, executor=executor)


def bootstrap(adata, model, executor):
    cells = adata.copy()
    ends = {"sources": "Progenitor", "sinks": ["A", "B"], "label_key": "cell_type"}
    pn.population_balance(cells, use_rep="X_state", verbose=False, **ends)
    return pn.pba_bootstrap(cells, 20, executor=executor)


JOBS = [seeds, folds, screen, bootstrap]


def assert_same(job, pooled, serial):
    pd.testing.assert_frame_equal(pooled, serial, check_exact=job is seeds, rtol=1e-4)


@pytest.mark.parametrize("pool", ["threads", "spawn", "fork"])
def test_standard_pools(pool, adata, model):
    # A forked worker would hang on these threads; a spawned one has its own number.
    with threads(2):
        serial = [job(adata, model, None) for job in JOBS]
        made = (
            ThreadPoolExecutor(2)
            if pool == "threads"
            else ProcessPoolExecutor(2, get_context(pool))
        )
        with made as executor:
            for job, expected in zip(JOBS, serial, strict=True):
                assert_same(job, job(adata, model, executor), expected)
    assert not model.network.w["W1"].is_shared()


@pytest.fixture
def client(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    folder = str(tmp_path)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=folder, **options
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("job", JOBS)
def test_dask_survives_a_killed_worker(job, client, adata, model, tmp_path):
    victim = tmp_path / "victim"

    def fatal_once(task, *arguments):
        """The first task to finish takes its worker down before it can hand the result in."""
        result = task(*arguments)
        try:
            with open(victim, "x") as file:
                file.write(str(os.getpid()))
        except FileExistsError:
            return result
        os.kill(os.getpid(), signal.SIGKILL)

    workers = client.run(os.getpid).values()
    executor = SimpleNamespace(submit=partial(client.get_executor().submit, fatal_once))
    pooled = job(adata, model, executor)
    assert int(victim.read_text()) in workers
    assert_same(job, pooled, job(adata, model, None))


def test_two_seeds_train_at_once_and_as_they_would_alone(adata, monkeypatch):
    with threads(1):
        alone = pn.fit(adata, seed=[0, 1, 2], steps=10)
    meeting, advance = threading.Barrier(2, timeout=60), Run.advance

    def met(run, objective):
        if run.step == 0 and run.generator.initial_seed() < 2:
            meeting.wait()
        return advance(run, objective)

    monkeypatch.setattr(Run, "advance", met)
    with threads(2):
        together = pn.fit(adata, seed=[0, 1, 2], steps=10)
    np.testing.assert_equal(together.network.arrays(), alone.network.arrays())


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_the_second_seed_stops_with_the_first_and_resumes(error, adata, monkeypatch, tmp_path):
    saved, advance, steps = threading.Event(), Run.advance, []

    def ends_early(run, objective):
        if not run.generator.initial_seed():
            assert saved.wait(60)
            raise error
        steps.append(run.step)
        if run.step > 0:
            saved.set()
        return advance(run, objective)

    fit = partial(pn.fit, adata, seed=[0, 1], steps=200, bridge_steps=10, n_members=1)
    ending = pytest.raises(error) if error is MemoryError else pytest.warns(UserWarning)
    with monkeypatch.context() as patch, threads(2), ending:
        patch.setattr(Run, "advance", ends_early)
        fit(checkpoint=tmp_path / "fit")
    stopped_at = steps[-1]
    np.testing.assert_equal(
        fit(checkpoint=tmp_path / "fit").network.arrays(), fit().network.arrays()
    )
    assert steps[-1] == stopped_at < 199


def test_threads_do_not_change_paths_or_fates(model, adata):
    results = []
    for n in (1, 3):
        with threads(n):
            results.append(
                (pn.simulate(model, adata, n_paths=20), pn.fates(model, adata, n_paths=50))
            )
    np.testing.assert_allclose(results[0][0].states, results[1][0].states, atol=1e-3)
    np.testing.assert_allclose(results[0][1], results[1][1], atol=0.021)  # one path of the 50


def test_blocks_have_noise_of_their_own(model, early):
    ends = pn.simulate(model, early[0], n_paths=10_000, final_only=True).final
    assert len(np.unique(ends, axis=0)) == 10_000


def test_a_screen_sends_only_its_start_cells(model, adata):
    adata.layers["ballast"] = np.random.default_rng(0).random(adata.shape)
    assay = Assay(model, adata[:5], Protocol(n_cells=5, n_replicates=2))
    assay.control()
    assert len(pickle.dumps(assay)) < adata.layers["ballast"].nbytes / 2


def test_a_workers_divergence_is_announced(adata):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        options = {"steps": 30, "learning_rate": 1e6, "executor": executor}
        with pytest.warns(UserWarning, match="fit diverged"):
            assert pn.fit(adata, seed=7, **options).status == "diverged"
        with pytest.warns(UserWarning, match="time 4 hidden: The fit diverged"):
            pn.validate(adata, 4, n_cells=50, **options)


def test_several_seeds_resume_and_save(adata, early, tmp_path):
    model = pn.fit(adata, seed=[1, 2], steps=5, checkpoint=tmp_path / "fit")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.seed1", "fit.seed2"]
    pn.fit(adata, seed=[1, 2, 3], steps=5, checkpoint=tmp_path / "fit").save(tmp_path / "run.model")
    more = pn.load(tmp_path / "run.model")
    assert more.settings["seed"] == [1, 2, 3] and more.network.n_members == 12
    pd.testing.assert_frame_equal(pn.fates(more.member(5), early), pn.fates(model.member(5), early))


@pytest.mark.parametrize(
    "options, words",
    [
        ({"seed": []}, "different numbers"),
        ({"seed": [1, 1]}, "different numbers"),
        ({"seed": [1, -1]}, "whole number"),
        ({"executor": 4}, "Executor"),
        ({"executor": ThreadPoolExecutor}, "running"),
    ],
)
def test_bad_requests(adata, options, words):
    with pytest.raises(ValueError, match=words):
        pn.fit(adata, **options)


def test_threads_do_not_change_the_couplings():
    adata = pn.synthetic.branching(3100, n_genes=80)  # three couplings in each of two gaps
    pn.prepare(adata, "day", n_pcs=10, verbose=False)
    data = snapshots_of(adata.obsm["X_state"], adata.obs.day.to_numpy(), None, "day", Recipe())
    pairs = []
    for n in (1, 6):
        with threads(n):
            pairs.append(bridges_of(data).pairs.numpy())
    np.testing.assert_array_equal(*pairs)


def test_no_thread_ends_between_calls():
    """One that did could leave a lock held in a worker that is forked just then."""
    with threads(2):
        used = list(threaded(lambda _: threading.current_thread(), range(8), CPU))
        nested = threaded(lambda i: sum(threaded(abs, [i, -i], CPU)), range(4), CPU, share=2)
        assert list(nested) == [0, 2, 4, 6]
    assert threading.current_thread() not in used and all(each.is_alive() for each in used)
