"""Calls the PRESCIENT authors' package, through its own API, with the paper's settings."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from anndata import AnnData
from annoy import AnnoyIndex

sys.path.append(str(Path(__file__).parents[1] / ".peers"))
from prescient.train import model as their_model
from prescient.train import util as their_util
from prescient.train.run import run as their_run

__all__ = [
    "SETTINGS",
    "advance",
    "annoy_classifier",
    "their_model",
    "their_util",
    "train",
    "weights_of",
]
SETTINGS = {
    "activation": "softplus",
    "layers": 2,
    "k_dim": 400,
    "train_dt": 0.1,
    "train_sd": 0.1,
    "train_lr": 0.005,
    "train_clip": 0.1,
    "train_burnin": 100,
    "pretrain_burnin": 50,
    "pretrain_sd": 0.1,
    "pretrain_lr": 1e-9,
    "ns": 2000,
    "sinkhorn_blur": 0.1,
    "sinkhorn_scaling": 0.7,
}


def train(adata: AnnData, steps: int, pretrain_steps: int = 0, tau: float = 0.0) -> torch.nn.Module:
    """Their network after their training loop, on `X_state`, `day` and any `growth`."""
    day = adata.obs["day"].to_numpy()
    days = np.unique(day).tolist()
    x = [torch.tensor(adata.obsm["X_state"][day == each]) for each in days]
    growth = adata.obs["growth"].to_numpy() if "growth" in adata.obs else np.zeros(len(day))
    first = torch.tensor(growth[day == days[0]], dtype=torch.float32)
    weights = {(days[0], each): (first * (each - days[0])).exp() for each in days[1:]}
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        files = ("config_pt", "pretrain_pt", "train_log", "done_log")
        config = SimpleNamespace(
            **SETTINGS,
            **{name: f"{folder}/{name}" for name in files},
            train_pt=folder + "/{}.pt",
            x_dim=x[0].shape[1],
            t=days[-1] - days[0],
            start_t=0,
            train_t=list(range(1, len(days))),
            train_epochs=steps,
            pretrain_epochs=pretrain_steps,
            train_tau=tau,
            save=max(steps, 1),
            out_name="",
            timestamp="",
        )
        arguments = SimpleNamespace(
            seed=0, gpu=0, loss="euclidean", pretrain=True, train=steps > 0, train_batch=0.1
        )
        their_run(arguments, lambda _: (x, days, weights, config))
        network = their_model.AutoGenerator(config)
        saved = config.train_pt.format(f"epoch_{steps:06}") if steps else config.pretrain_pt
        network.load_state_dict(torch.load(saved, map_location="cpu")["model_state_dict"])
    return network


def advance(network: torch.nn.Module, states: np.ndarray, days: float) -> np.ndarray:
    """States after some days of their steps."""
    x = torch.tensor(states)
    for _ in range(round(days / 0.1)):
        x = network._step(x, dt=0.1, z=0.1 * torch.randn_like(x)).detach()
    return x.numpy()


def annoy_classifier(adata: AnnData) -> Callable[[np.ndarray], list[int]]:
    """The commonest type among 20 neighbours, by annoy's default search, one state at a time."""
    states, codes = adata.obsm["X_state"], adata.obs.cell_type.cat.codes.to_numpy()
    index = AnnoyIndex(states.shape[1], "euclidean")
    for i, state in enumerate(states):
        index.add_item(i, state)
    index.build(10)
    return lambda ends: [np.bincount(codes[index.get_nns_by_vector(x, 20)]).argmax() for x in ends]


def weights_of(network: torch.nn.Module, gradients: bool = False) -> dict[str, np.ndarray]:
    """Their weights, or their gradients, in our layout. Their network is minus the potential."""
    W1, b1, W2, b2, w3 = ((p.grad if gradients else p.detach()) for p in network.parameters())
    ours = {"W1": W1.T, "b1": b1[None], "W2": W2.T, "b2": b2[None], "w3": -w3}
    return {name: array[None].numpy().copy() for name, array in ours.items()}
