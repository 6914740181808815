"""Every other interior time of the three time courses, hidden in turn. No setting is chosen on these."""

import numpy as np
import pandas as pd

import prescient_nb as pn
from benchmarks.common import TASKS, task


def run() -> pd.DataFrame:
    rows = {}
    for name, (*_, development) in TASKS.items():
        adata = task(name)
        for day in np.setdiff1d(np.unique(adata.obs.day)[1:-1], [development]):
            table = pn.validate(adata, day)
            table.loc["nearer snapshot"] = table.loc[["previous snapshot", "next snapshot"]].min()
            rows[f"{name}, day {day:g}"] = {
                f"{distance}, {method}": table.loc[method, distance.lower()]
                for distance in ("W2", "energy")
                for method in ("model", "nearer snapshot", "transport interpolation")
            }
    return pd.DataFrame(rows).T.rename_axis("hidden")
