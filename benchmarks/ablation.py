"""What each part of the default recipe is worth, on the development data: means over three seeds."""

from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context

import pandas as pd
import torch

import prescient_nb as pn
from benchmarks import held_out, synthetic_fates
from benchmarks.common import TASKS, synthetic
from prescient_nb.transport import energy_distance, wasserstein

VARIANTS = {
    "default": {},
    "one member": {"n_members": 1},
    "no clock": {"time_dependent": False},
    "Hamilton-Jacobi penalty of 0.01": {"hamilton_jacobi": 0.01},
    "no bowl": {"bowl": False},
    "noise fixed at 0.1 of the spread": {"noise": 0.1},
    "growth from the first cell only": {"growth_mode": "start"},
    "no growth": {"growth_key": None},
}
split = cache(held_out.split)


def scores(job: tuple[str, dict, int]) -> dict:
    name, settings, seed = job
    torch.set_num_threads(1)
    row = {"variant": name}
    if "growth" not in name:  # the three time courses have no growth rates
        for task, (*_, day) in TASKS.items():
            rest, hidden = split(task, day)
            cloud = held_out.ours(rest, seed, **settings)(day)
            row |= {
                f"{task} W2": wasserstein(cloud, hidden),
                f"{task} energy": energy_distance(cloud, hidden),
            }
    adata = synthetic(seed=11 + seed)
    model, last = pn.fit(adata, seed=seed, **settings), adata[adata.obs.day == 6].obsm["X_state"]
    fates = synthetic_fates.scores(model, adata)
    row |= {"synthetic r": fates["r"], "synthetic error": fates["mean absolute error"]}
    return row | {
        "synthetic last-day energy": energy_distance(pn.population(model, adata[:1000], 1000), last)
    }


def run(variants: dict[str, dict] = VARIANTS) -> pd.DataFrame:
    jobs = [(name, settings, seed) for name, settings in variants.items() for seed in range(3)]
    with ProcessPoolExecutor(2, get_context("forkserver")) as pool:
        return pd.DataFrame(pool.map(scores, jobs)).groupby("variant", sort=False).mean()
