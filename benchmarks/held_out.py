"""Distance to a hidden snapshot, and to the training snapshots, beside simple guesses."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import TASKS, task
from prescient_nb.data import prepared
from prescient_nb.transport import energy_distance, wasserstein
from prescient_nb.validation import without_time

Predictor = Callable[[float], np.ndarray]


def split(name: str, day: float) -> tuple[AnnData, np.ndarray]:
    """The training cells, prepared without one day, and that day's states."""
    adata = task(name)
    rest = without_time(adata, day)
    return rest, prepared(rest).projection.transform(adata[adata.obs.day == day])


def ours(rest: AnnData, seed: int, **settings) -> Predictor:
    model, first = pn.fit(rest, seed=seed, **settings), rest[rest.obs.day == rest.obs.day.min()]
    return lambda day: pn.population(model, first, 2000, until=day, seed=seed)


def scores(predict: Predictor, rest: AnnData, day: float, hidden: np.ndarray) -> dict[str, float]:
    cloud, later = predict(day), np.unique(rest.obs.day)[1:]
    fitted = [wasserstein(predict(t), rest[rest.obs.day == t].obsm["X_state"]) for t in later]
    return {
        "held-out W2": wasserstein(cloud, hidden),
        "held-out energy": energy_distance(cloud, hidden),
        "training W2": float(np.mean(fitted)),
    }


def run() -> pd.DataFrame:
    rows = {}
    for name, (*_, day) in TASKS.items():
        rest, hidden = split(name, day)
        score = partial(scores, rest=rest, day=day, hidden=hidden)
        rows[name, "default, mean of 3 seeds"] = pd.DataFrame(
            [score(ours(rest, s)) for s in range(3)]
        ).mean()
        baselines = pn.validate(task(name), day, steps=1).drop("model")
        for method, row in baselines.iterrows():
            rows[name, method] = pd.Series({"held-out W2": row.w2, "held-out energy": row.energy})
    return pd.DataFrame(rows).T.rename_axis(["data", "method"])[
        ["held-out W2", "held-out energy", "training W2"]
    ]
