"""`fit`: its recipes, its invariances and its faults."""

import random
import signal
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
import torch
from geomloss import SamplesLoss
from torch import nn

import prescient_nb as pn
from prescient_nb import training
from prescient_nb.base.storage import read_tree
from prescient_nb.landscape.batches import snapshots_of
from prescient_nb.landscape.optimiser import Run
from prescient_nb.landscape.recipes import recipe_for
from prescient_nb.potential import flat_potential

TINY_PAPER = {"preset": "paper", "width": 8, "dt": 1.0, "pretrain_steps": 0, "tau": 0}


def weights(model):
    return model.network.arrays()


def test_one_seed_gives_one_result(adata):
    first, again, other = (pn.fit(adata, steps=5, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_equal(weights(first), weights(again))
    assert not np.allclose(weights(first)["w3"], weights(other)["w3"])


def test_units_do_not_change_fates(adata, embedded):
    x, obs = adata.obsm["X_state"], adata.obs
    results = []
    for key, per_day, size in [("day", 1, 1), ("hours", 24, 1000)]:
        columns = {
            "cell_type": obs.cell_type.to_numpy(),
            "growth": obs.true_growth.to_numpy() / per_day,
        }
        scaled = embedded(x * size, obs.day.to_numpy() * per_day, key, **columns)
        results.append(pn.fates(pn.fit(scaled, steps=150), scaled[:50]))
    np.testing.assert_allclose(*results, atol=0.02)


def test_paper_objective_equals_its_textbook_form(adata):
    """Autograd through plain layers, and one rollout for each time, as the paper describes it."""
    obs, recipe = adata.obs, recipe_for("paper", width=16, tau=1e-3)
    data = snapshots_of(
        adata.obsm["X_state"],
        obs.day.to_numpy(),
        obs.true_growth.to_numpy(),
        "day",
        recipe,
    )
    generator = torch.Generator().manual_seed(0)
    network = flat_potential(10, 16, generator)
    with torch.no_grad():
        network.w["w3"].normal_(generator=generator)
    state, w = generator.get_state(), {name: weight[0] for name, weight in network.w.items()}
    ours = training.objective(network, data, generator, 0, {})[0]

    def psi(x):
        return (
            nn.Softplus()(nn.Softplus()(x @ w["W1"] + w["b1"]) @ w["W2"] + w["b2"]) * w["w3"]
        ).sum()

    def advance(x, n_steps, dt):
        for _ in range(n_steps):
            (slope,) = torch.autograd.grad(psi(x.requires_grad_()), x, create_graph=True)
            x = x - slope * dt + 0.1 * dt**0.5 * torch.randn(x.shape, generator=generator)
        return x

    generator.set_state(state)
    cells, total = data.draw(0, generator)[0], 0
    x, sinkhorn = data.x[0][cells], SamplesLoss("sinkhorn", blur=0.1, scaling=0.7)
    for i in (1, 2):
        x, y = advance(x, 20, 0.1), data.x[i][data.draw(i, generator)[0]]
        a = torch.tensor(np.exp(obs.true_growth.to_numpy()[cells] * 2 * i), dtype=torch.float32)
        total = total + sinkhorn(a / a.sum(), x, torch.full((30,), 1 / 30), y)
    rolled = advance(data.x[2][data.draw(2, generator, 2000)[0]], 100, 0.04).detach()
    total = total + 1e-3 * (psi(data.x[2]) - 300 / 2000 * psi(rolled))

    torch.testing.assert_close(ours, total, rtol=1e-4, atol=0)
    for mine, theirs in zip(
        *(torch.autograd.grad(z, list(network.parameters())) for z in (ours, total)), strict=True
    ):
        assert (mine - theirs).norm() < 2e-3 * theirs.norm()


def test_pretraining_steps_down_the_contrast(adata):
    model = pn.fit(adata, **{**TINY_PAPER, "pretrain_steps": 1}, steps=1, learning_rate=1e-30)
    generator = torch.Generator().manual_seed(0)
    data = snapshots_of(adata.obsm["X_state"], adata.obs.day.to_numpy(), None, "day", model.recipe)
    flat = flat_potential(10, 8, generator)
    (slope,) = torch.autograd.grad(training.contrast(flat, data, generator, -1, {}), flat.w["w3"])
    np.testing.assert_allclose(weights(model)["w3"], -1e-9 * slope, rtol=1e-4)


def test_paper_fates_average_late_checkpoints(adata, early):
    model = pn.fit(adata, **TINY_PAPER, steps=200)
    assert model.checkpoints.n_members == 2
    np.testing.assert_array_equal(model.checkpoints.arrays()["W1"][-1], weights(model)["W1"][0])
    with torch.no_grad():
        model.network.w["W1"].fill_(torch.nan)  # fates must not depend on this copy
    np.testing.assert_allclose(pn.fates(model, early, n_paths=10).sum(axis=1), 1)


def interrupt_at(monkeypatch, stop, seed=0):
    advance = Run.advance

    def interrupted(run, objective):
        if (run.step, run.generator.initial_seed()) == (stop, seed):
            raise KeyboardInterrupt
        return advance(run, objective)

    monkeypatch.setattr(Run, "advance", interrupted)


def test_interruption_keeps_the_model(adata, early, monkeypatch):
    interrupt_at(monkeypatch, 7)
    with pytest.warns(UserWarning, match="147 of its 160 steps"):
        model = pn.fit(adata, steps=20)
    assert model.status == "interrupted" and len(model.history) == 7 and weights(model)["w3"].any()
    with pytest.raises(KeyboardInterrupt):
        pn.validate(adata, 4, steps=20)


def test_interruption_leaves_out_the_unfinished_seeds(adata, monkeypatch):
    finished = pn.fit(adata, seed=4, steps=5)
    interrupt_at(monkeypatch, 1, seed=5)
    with pytest.warns(UserWarning) as said:
        model = pn.fit(adata, seed=[4, 5, 6], steps=5)
    assert "leaves out the seeds [5, 6]" in str(said[-1].message) and model.settings["seed"] == 4
    assert {warning.filename for warning in said} == {__file__}
    np.testing.assert_equal(weights(model), weights(finished))


def test_paper_preset_on_states_smaller_than_its_blur(embedded):
    states = np.random.default_rng(0).normal(0, 0.02, (120, 2))
    adata = embedded(states, np.repeat([0, 0.1], 60))
    model = pn.fit(
        adata, preset="paper", batch_size=60, width=8, pretrain_steps=0, steps=5, seed=[0, 1]
    )
    assert model.status == "complete" and model.history.abs().max(axis=None) < 0.005


def test_resumes_after_kill(adata, tmp_path):
    adata.write_h5ad(tmp_path / "a.h5ad")
    path, settings = tmp_path / "fit.checkpoint", {"steps": 150, "n_members": 1, "dt": 0.25}
    code = f"""
import os, signal
import prescient_nb as pn
from prescient_nb.landscape.optimiser import Run

def fatal(run, objective, advance=Run.advance):
    if run.step == -750:
        os.kill(os.getpid(), signal.SIGKILL)
    return advance(run, objective)

Run.advance = fatal
pn.fit(pn.read("a.h5ad"), checkpoint={path.name!r}, **{settings})
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    assert read_tree(path, "checkpoint")["step"] == -800
    resumed, unbroken = pn.fit(adata, checkpoint=path, **settings), pn.fit(adata, **settings)
    np.testing.assert_equal(weights(resumed), weights(unbroken))
    np.testing.assert_equal(resumed.losses, unbroken.losses)
    with pytest.raises(ValueError, match="other data, settings, seed"):
        pn.fit(adata, checkpoint=path, seed=1, **settings)


@pytest.mark.parametrize("stop, saved", [(-150, -200), (0, 0), (104, 100)])
def test_resumes_in_either_stage(adata, tmp_path, monkeypatch, stop, saved):
    settings = {"steps": 110, "bridge_steps": 250, "n_members": 1, "dt": 0.5, "clone_key": "clone"}
    settings["clone_weight"] = 2
    with monkeypatch.context() as patched, pytest.warns(UserWarning, match="Interrupted"):
        interrupt_at(patched, stop)
        pn.fit(adata, checkpoint=tmp_path / "fit", **settings)
    assert read_tree(tmp_path / "fit", "checkpoint")["step"] == saved
    resumed = pn.fit(adata, checkpoint=tmp_path / "fit", **settings)
    np.testing.assert_equal(weights(resumed), weights(pn.fit(adata, **settings)))


def test_the_paper_preset_asks_for_z_scores(adata, recwarn):
    with pytest.warns(UserWarning, match="scale=True"):
        pn.fit(adata, steps=1, **TINY_PAPER)
    pn.prepare(adata, "day", scale=True, verbose=False)
    pn.fit(adata, steps=1, **TINY_PAPER)
    assert not recwarn.list


@pytest.mark.parametrize("settings", [{}, TINY_PAPER])
def test_divergence_keeps_good_weights(adata, early, settings):
    with pytest.warns(UserWarning, match="diverged"):
        model = pn.fit(adata, steps=30, learning_rate=1e6, **settings)
    assert model.status == "diverged" and np.abs(pn.simulate(model, early).final).max() < 100


def test_global_state_is_left_alone(adata, early):
    def state():
        legacy = np.random.get_state()[1].tolist()  # noqa: NPY002
        modes = torch.is_grad_enabled(), torch.get_num_threads(), torch.get_default_dtype()
        return (
            random.getstate(),
            legacy,
            torch.get_rng_state().tolist(),
            modes,
            matplotlib.rcParams.copy(),
        )

    pn.pl.cells(adata, "day")  # lets matplotlib settle on its back end
    with torch.no_grad():
        before = state()
        pn.prepare(adata, "day", "cell_type", n_top_genes=50)
        pn.clonal_growth(adata)
        model = pn.fit(adata, steps=2)
        pn.validate(adata, 4, steps=2, n_cells=50, **TINY_PAPER)
        pn.fates(model, adata[:5])
        pn.pl.landscape(model, adata)
        assert state() == before and weights(model)["w3"].any()


@pytest.mark.parametrize("sizes", [(3, 200, 20), (3, 4, 1)])
def test_three_cells_at_a_time_and_uneven_negative_times(embedded, sizes):
    times = np.repeat([-1.5, 0.25, 13], sizes)
    adata = embedded(np.random.default_rng(0).normal(times, 0.1)[:, None], times)
    paths = pn.simulate(pn.fit(adata, steps=60), adata[:3])
    assert abs(paths.states[paths.times == 0.25].mean() - 0.25) < 0.5
    assert abs(paths.final.mean() - 13) < 0.5


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"growth_key": "growth"}, KeyError, "true_growth"),
        ({"growth_key": "cell_type"}, ValueError, "not a finite number"),
        ({"growth_key": "clone"}, ValueError, "per unit of your time"),
        ({"preset": "fast"}, ValueError, "preset must be"),
        ({"growthkey": "a"}, KeyError, "growthkey"),
        ({"device": "tpu"}, ValueError, "not available"),
        ({"seed": None}, ValueError, "seed"),
        ({"dt": 1e-9}, ValueError, "limit"),
        ({"checkpoint": "no/such/folder"}, FileNotFoundError, "folder does not exist"),
    ],
)
def test_bad_arguments(adata, options, error, words):
    with pytest.raises(error, match=words):
        pn.fit(adata, **options)


def test_unusable_data(adata, _counts):
    with pytest.raises(ValueError, match="pn.prepare"):
        pn.fit(_counts)
    with pytest.raises(ValueError, match="population_balance"):
        pn.fit(adata[adata.obs.day == 2])


@pytest.mark.parametrize("n_pcs", [3, 10])
def test_few_components_do_not_make_fates_look_certain(n_pcs):
    adata = pn.synthetic.branching(600, seed=21)
    pn.prepare(adata, "day", "cell_type", n_pcs=n_pcs, verbose=False)
    model, early = pn.fit(adata, growth_key="true_growth", n_members=2), adata[:200]
    error = pn.fates(model, early)["A"] - early.obsm["true_fates"]["A"]
    assert error.abs().mean() < 0.14  # calling every cell for its likelier fate gives 0.27


def test_paper_fit_resumes_between_rolled_samples(adata, tmp_path, monkeypatch):
    settings = {"preset": "paper", "steps": 110, "pretrain_steps": 3, "width": 4, "dt": 1.0}
    settings |= {"roll_every": 50, "batch_size": 10}
    unbroken = pn.fit(adata, **settings)
    with monkeypatch.context() as patched, pytest.warns(UserWarning, match="Interrupted"):
        interrupt_at(patched, 104)
        pn.fit(adata, checkpoint=tmp_path / "fit", **settings)
    resumed = pn.fit(adata, checkpoint=tmp_path / "fit", **settings)
    np.testing.assert_equal(weights(resumed), weights(unbroken))


def test_large_or_clonal_rates_are_not_compounded_along_paths(adata):
    adata.obs["stretched"] = 8 * adata.obs.true_growth
    pn.clonal_growth(adata)
    modes = [
        pn.fit(adata, growth_key=key, steps=1).recipe.growth_mode
        for key in ("true_growth", "stretched", "growth")
    ]
    assert modes == ["path", "start", "start"]
