"""The hidden times again, beside torchcfm's OT-CFM given ten times our training time."""

import tempfile

import numpy as np
import pandas as pd

import prescient_nb as pn
from benchmarks.common import in_parallel, in_peer_environment, timed
from benchmarks.fits.hidden_times import FOLDS, by_fold, time_course
from prescient_nb.analysis.validation import fold_of
from prescient_nb.landscape.knowledge import Knowledge
from prescient_nb.landscape.recipes import Recipe
from prescient_nb.numerics.transport import energy_distance, interpolate
from prescient_nb.training import train


def compare(name: str, time: float, seed: int) -> dict[str, float]:
    planning, fold = timed(
        fold_of, time_course(name, time), time, 2000, seed, Recipe(), Knowledge()
    )
    training, trained = timed(train, fold.plan.task(seed, "cpu", None, "", verbose=False))
    model = fold.plan.model([trained])
    data, rng = fold.plan.data, np.random.default_rng(seed)
    starts = dict(zip(("first", "previous"), fold.starts, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            f"{folder}/task.npz",
            *(x.numpy() for x in data.x),
            times=data.units.inner_time(data.units.times),
            hidden=data.units.inner_time(time),
        )
        in_peer_environment(
            "torchcfm_hidden_time", folder, str(10 * (planning + training)), str(seed)
        )
        theirs = dict(np.load(f"{folder}/result.npz"))
    baseline = energy_distance(interpolate(*fold.neighbours, fold.share, 2000, rng), fold.observed)
    row = {}
    for start in ("previous", "first"):
        clouds = {
            "ours": pn.population(model, starts[start], 2000, until=time, seed=seed),
            "OT-CFM": theirs[start] * data.units.scale + data.units.centre,
        }
        for method, cloud in clouds.items():
            row[f"{method}, from {start}"] = energy_distance(cloud, fold.observed) / baseline
    return row | {"our time (s)": planning + training, "its steps": float(theirs["steps"])}


def run() -> pd.DataFrame:
    return by_fold(in_parallel(compare, [(*fold, i % 3) for i, fold in enumerate(FOLDS)]))
