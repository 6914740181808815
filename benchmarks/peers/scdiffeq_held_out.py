"""Runs in the peers' environment: scdiffeq with its default settings, for a given training time."""

import sys
from datetime import timedelta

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
timer = lightning.pytorch.callbacks.Timer(timedelta(seconds=seconds))
model.fit(train_epochs=10**6, train_callbacks=[timer], accelerator="cpu", ckpt_frequency=10**6)

first = np.random.default_rng(0).choice(data["states"][data["day"] == data["day"].min()], 2000)
span = torch.tensor([data["day"].min(), day], dtype=torch.float32)
cloud = model.DiffEq.eval().forward(torch.tensor(first, requires_grad=True), span)[-1].detach()
np.savez(f"{folder}/result.npz", cloud=cloud.numpy(), epochs=model.DiffEq.current_epoch)
