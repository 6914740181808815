"""Does `compare` call equal conditions different, and does it find a planted shift? Synthetic cells."""

import numpy as np
import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare

SHIFT, SPLITS = 0.15, 20


def trial(shifted: bool, seed: int) -> dict[str, float | str]:
    adata = prepare(pn.synthetic.branching(2000, growth_bias=0, seed=431 + shifted * (1 + seed)))
    rng = np.random.default_rng(seed)
    adata.obs["mutant"] = rng.random(adata.n_obs) < 0.5
    if shifted:  # the mutant's later cells lack some of those bound for B
        chance_of_b = adata.obsm["true_fates"]["B"]
        b = chance_of_b[adata.obs.day == 6].mean()
        lost = rng.random(adata.n_obs) < SHIFT / (b * (1 - b + SHIFT)) * chance_of_b
        adata = adata[~(lost & adata.obs.mutant & (adata.obs.day > 2))].copy()
    table = pn.compare(adata, "mutant", False, seed=seed).set_index("fate")
    a, truth = table.loc["A"], SHIFT * shifted
    return {
        "case": f"a shift of {SHIFT}" if shifted else "random halves",
        "called different": table.different.any(),
        "interval holds the truth": a.low < truth < a.high,
        **a[["difference", "from_start", "from_landscape"]],
        "half width": a.high - a.difference,
    }


def run() -> pd.DataFrame:
    jobs = [*((False, seed) for seed in range(SPLITS)), *((True, seed) for seed in SEEDS)]
    cases = pd.DataFrame(in_parallel(trial, jobs)).groupby("case", sort=False)
    counts = cases.sum().iloc[:, :2]
    return pd.concat([cases.size().rename("trials"), counts, cases.mean().iloc[:, 2:]], axis=1)
