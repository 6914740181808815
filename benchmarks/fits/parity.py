"""Does preset="paper" compute what the authors' package does, given its weights, batches and noise?"""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from benchmarks import authors
from benchmarks.common import prepare, synthetic
from prescient_nb import training
from prescient_nb.landscape.batches import Snapshots, snapshots_of
from prescient_nb.landscape.recipes import PRESETS
from prescient_nb.potential import potential_from


def relative(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def run() -> pd.DataFrame:
    adata = prepare(synthetic(seed=100), scale=True)
    theirs = authors.train(adata, steps=20, pretrain_steps=2, tau=1e-6)
    ours = potential_from(authors.weights_of(theirs)).requires_grad_()
    day, growth = adata.obs["day"].to_numpy(), adata.obs["growth"].to_numpy()
    cpu = torch.device("cpu")
    data = snapshots_of(adata.obsm["X_state"], day, growth, "day", PRESETS["paper"])

    # Our step runs first, and each batch and each kick that it draws is noted down.
    generator, batches, kicks, draw = torch.Generator().manual_seed(0), [], [], Snapshots.draw

    def noted_draw(*args):
        batches.append(draw(*args)[0])
        return batches[-1][None]

    def noted_kick(x):
        kicks.append(torch.randn(x.shape[1:], generator=generator))
        return kicks[-1][None]

    with (
        patch.object(Snapshots, "draw", noted_draw),
        patch.object(training, "gaussian", lambda _: noted_kick),
    ):
        total, losses = training.objective(ours, data, generator, 0, {})
    total.backward()

    their_loss = authors.their_model.OTLoss(SimpleNamespace(**authors.SETTINGS), cpu)
    their_losses = []
    for i, elapsed in ((1, 2.0), (2, 4.0)):
        x, y = data.x[0][batches[0]], data.x[i][batches[i]]
        for kick in kicks[: round(elapsed / 0.1)]:
            x = theirs._step(x, dt=0.1, z=0.1 * kick)
        a = (data.rates[0][batches[0]] * elapsed).softmax(dim=0)
        their_losses.append(their_loss(a, x, torch.full((len(y),), 1 / len(y)), y))
    last = data.x[-1]
    with patch.object(torch, "randn", lambda *shape: torch.stack(kicks[40:])):
        _, *terms = authors.their_util.fit_regularizer(
            last, last[batches[3]], 100, 0.04, 0.1, theirs, cpu
        )
    their_total = sum(their_losses) + 1e-6 * sum(terms)
    their_total.backward()

    gradients = authors.weights_of(theirs, gradients=True)
    errors = {
        "drift": relative(
            ours.drift()(last[None], 0)[0].detach().numpy(),
            theirs._drift(last.clone()).detach().numpy(),
        ),
        "loss at each time": relative(losses.numpy(), torch.stack(their_losses).detach().numpy()),
        "regulariser": relative(
            training_regulariser(ours, data, batches[3], kicks[40:]), sum(terms).item()
        ),
        "whole loss": relative(total.item(), their_total.item()),
        "gradient": relative(
            np.concatenate([ours.w[name].grad.numpy().ravel() for name in gradients]),
            np.concatenate([each.ravel() for each in gradients.values()]),
        ),
    }
    return pd.Series(errors, name="relative difference").rename_axis("quantity").to_frame()


def training_regulariser(network, data, batch, kicks) -> float:
    """Our regulariser alone, on a given batch and kicks; in the whole loss tau would hide it."""
    replay = iter(kicks)
    with (
        patch.object(Snapshots, "draw", lambda *_: batch[None]),
        patch.object(training, "gaussian", lambda _: lambda x: next(replay)[None]),
    ):
        return training.contrast(network, data, torch.Generator(), 0, {}).item()
