"""The three development tasks, beside scdiffeq given ten times our training time."""

import tempfile

import numpy as np
import pandas as pd

from benchmarks.common import TASKS, in_peer_environment, timed
from benchmarks.held_out import ours, split
from prescient_nb.transport import energy_distance, wasserstein


def run() -> pd.DataFrame:
    rows = {}
    for name, (*_, day) in TASKS.items():
        rest, hidden = split(name, day)
        seconds, predict = timed(ours, rest, 0)
        with tempfile.TemporaryDirectory() as folder:
            np.savez(f"{folder}/train.npz", states=rest.obsm["X_state"], day=rest.obs.day)
            in_peer_environment("scdiffeq_held_out", folder, str(day), str(10 * seconds))
            result = dict(np.load(f"{folder}/result.npz"))
        rows[name] = {"our training (s)": seconds, "scdiffeq's epochs": int(result["epochs"])}
        for method, cloud in {"ours": predict(day), "scdiffeq": result["cloud"]}.items():
            rows[name] |= {
                f"W2, {method}": wasserstein(cloud, hidden),
                f"energy, {method}": energy_distance(cloud, hidden),
            }
    return pd.DataFrame(rows).T.rename_axis("data")
