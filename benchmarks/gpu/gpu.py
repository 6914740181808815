"""A CUDA device beside its own machine's CPU, at the paper's size."""

from typing import Any

import numpy as np
import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, paper_size, synthetic, timed
from benchmarks.fates.synthetic_fates import scores


def median(call: Any, *args: Any, **options: Any) -> float:
    return np.median([timed(call, *args, **options)[0] for _ in range(3)])


def on(device: str) -> dict[str, float]:
    adata, fit = paper_size(), pn.fit
    first, model = timed(fit, adata, device=device)
    wide = synthetic((4638, 14985, 29679), n_genes=2000, seed=100)
    screened, early = fit(wide, device=device), wide[wide.obs.day == 2]
    errors = [
        scores(fit(cells := synthetic(seed=101 + seed), seed=seed, device=device), cells)
        for seed in SEEDS
    ]
    return {
        "default fit, the first in a process (s)": first,
        "default fit, later ones (s)": median(fit, adata, device=device),
        "fates of 49,302 cells, 100 paths each (s)": timed(pn.fates, model, adata, n_paths=100)[0],
        "screen of 2,000 genes (s)": timed(pn.screen, screened, early, "all")[0],
        "error of synthetic fates": pd.DataFrame(errors)["mean absolute error"].mean(),
    }


def run() -> pd.DataFrame:
    rows = on("cuda")
    rows["default fit on that machine's CPU (s)"] = timed(pn.fit, paper_size(), device="cpu")[0]
    return pd.Series(rows, name="value").rename_axis("quantity").to_frame()
