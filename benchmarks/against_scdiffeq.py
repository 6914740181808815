"""The three development tasks, beside scdiffeq given ten times our training time."""

import tempfile
from collections.abc import Callable

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.common import TASKS, in_peer_environment, timed
from benchmarks.held_out import ours, split
from prescient_nb.transport import energy_distance, wasserstein


def time_to_reach(rest: AnnData, day: float, reached: Callable[[np.ndarray], bool]) -> float:
    """The seconds of our shortest fit, of 12, 25, 50 ... steps, whose prediction is good enough."""
    for steps in (12, 25, 50, 100, 200, 400):
        seconds, predict = timed(ours, rest, 0, steps=steps)
        if reached(predict(day)):
            return seconds
    return np.nan


def compare(name: str, day: float) -> dict[str, float]:
    rest, hidden = split(name, day)
    seconds, predict = timed(ours, rest, 0)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/train.npz", states=rest.obsm["X_state"], day=rest.obs.day)
        in_peer_environment("scdiffeq_held_out", folder, str(day), str(10 * seconds))
        theirs = dict(np.load(f"{folder}/result.npz"))
    distances = [wasserstein(cloud, hidden) for cloud in theirs["clouds"]]
    best, cloud = int(np.argmin(distances)), predict(day)
    needed = time_to_reach(rest, day, lambda cloud: wasserstein(cloud, hidden) <= distances[best])
    return {
        "our training (s)": seconds,
        "scdiffeq's epochs": int(theirs["epochs"]),
        "W2, ours": wasserstein(cloud, hidden),
        "W2, scdiffeq at the end": distances[-1],
        "W2, scdiffeq at its best": distances[best],
        "energy, ours": energy_distance(cloud, hidden),
        "energy, scdiffeq at the end": energy_distance(theirs["clouds"][-1], hidden),
        "its time to that best (s)": theirs["seconds"][best],
        "our time to match it (s)": needed,
        "ratio of those times": theirs["seconds"][best] / needed,
    }


def run() -> pd.DataFrame:
    columns = {name: compare(name, day) for name, (*_, day) in TASKS.items()}
    return pd.DataFrame(columns).rename_axis("quantity")
