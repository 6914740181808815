"""The authors' model on the held-out tasks: 2,500 steps, without the regulariser or pre-training."""

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks import authors
from benchmarks.common import TASKS
from benchmarks.held_out import Predictor, scores, split


def theirs(rest: AnnData) -> Predictor:
    network, start = authors.train(rest, steps=2500), rest.obs.day.min()
    first = np.random.default_rng(0).choice(rest[rest.obs.day == start].obsm["X_state"], 2000)
    return lambda day: authors.advance(network, first, day - start)


def run() -> pd.DataFrame:
    rows = {}
    for name, (*_, day) in TASKS.items():
        rest, hidden = split(name, day)
        rows[name, "authors' model"] = scores(theirs(rest), rest, day, hidden)
    return pd.DataFrame(rows).T.rename_axis(["data", "method"])
