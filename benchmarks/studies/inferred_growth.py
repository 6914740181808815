"""Fates of synthetic cells with a strong growth bias, when the fit has to infer it."""

from itertools import product

import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, synthetic
from benchmarks.fates.synthetic_fates import scores

CASES = [(0.6, "none"), (0.6, "infer"), (0.6, "true_growth"), (0.0, "none"), (0.0, "infer")]


def trial(case: tuple[float, str], seed: int) -> dict[str, float | str]:
    bias, growth = case
    adata = synthetic(growth_bias=bias, seed=421 + seed)
    model = pn.fit(adata, seed=seed, growth_key=None if growth == "none" else growth)
    return {"case": f"bias {bias:g}, growth: {growth}", **scores(model, adata)}


def run() -> pd.DataFrame:
    return (
        pd.DataFrame(in_parallel(trial, product(CASES, SEEDS))).groupby("case", sort=False).mean()
    )
