"""What each part of the default recipe is worth, on development data: one seed, one change at a time."""

from typing import Any

import numpy as np
import pandas as pd

import prescient_nb as pn
from benchmarks.common import in_parallel, synthetic
from benchmarks.fates import synthetic_fates
from benchmarks.fits import fidelity, hidden_times

VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "bridges alone": {"steps": 1, "bridge_steps": 840},
    "rollouts alone": {"steps": 400, "bridge_steps": 0, "learning_rate": 0.015},
    "no clock": {"time_dependent": False},
    "no bowl": {"bowl": False},
    "noise fixed at 0.1 of the spread": {"noise": 0.1},
    "one member": {"n_members": 1},
}


def scores(name: str) -> dict[str, float]:
    settings, adata = VARIANTS[name], synthetic(seed=11)
    semrau, worm = (fidelity.scores(data, 0, **settings) for data in ("Semrau", "balanced worm"))
    cells = fidelity.DATA["balanced worm"]()
    hidden = [hidden_times.ratios(cells, time, 0, **settings)["from first"] for time in (300, 480)]
    fates = synthetic_fates.scores(pn.fit(adata, **settings), adata)
    return {
        "Semrau, composition": semrau["composition error"],
        "worm, composition": worm["composition error"],
        "worm, wrong lineage": worm["sent to the wrong lineage"],
        "worm, hidden times": float(np.sqrt(np.prod(hidden))),
        "synthetic fates, error": fates["mean absolute error"],
    }


def run() -> pd.DataFrame:
    rows = in_parallel(scores, [(name,) for name in VARIANTS])
    return pd.DataFrame(rows, pd.Index(VARIANTS, name="variant"))
