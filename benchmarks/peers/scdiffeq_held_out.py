"""Runs in the peers' environment: scdiffeq with its default settings, for a given training time."""

import sys
import time

import lightning
import numpy as np
import pandas as pd
import scdiffeq
import torch
from anndata import AnnData

folder, day, seconds = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
data = np.load(f"{folder}/train.npz")
obs = pd.DataFrame({"day": data["day"]}).rename(index=str)
adata = AnnData(data["states"], obs, obsm={"X_pca": data["states"]})
# Its grid of steps must hold every observed time.
dt = 0.1 if np.allclose(data["day"] * 10, np.round(data["day"] * 10)) else 0.125
model = scdiffeq.scDiffEq(adata, latent_dim=adata.n_vars, time_key="day", dt=dt, working_dir=folder)
first = np.random.default_rng(0).choice(data["states"][data["day"] == data["day"].min()], 2000)
span = torch.tensor([data["day"].min(), day], dtype=torch.float32)
clouds, elapsed = [], []


class Watch(lightning.Callback):
    """Predicts the hidden day after each tenth of the time, with the clock stopped."""

    def on_train_start(self, trainer, module):
        self.start = time.perf_counter()

    def on_train_epoch_end(self, trainer, module):
        spent = time.perf_counter() - self.start
        if spent >= seconds * (len(clouds) + 1) / 10:
            start = torch.tensor(first, requires_grad=True)
            clouds.append(module.eval().forward(start, span)[-1].detach().numpy())
            module.train()
            elapsed.append(spent)
            self.start, trainer.should_stop = time.perf_counter() - spent, spent >= seconds


model.fit(train_epochs=10**6, train_callbacks=[Watch()], accelerator="cpu", ckpt_frequency=10**6)
np.savez(f"{folder}/result.npz", clouds=clouds, seconds=elapsed, epochs=model.DiffEq.current_epoch)
