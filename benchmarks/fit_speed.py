"""A default fit against the authors' full recipe, which is extrapolated from 20 steps of each kind."""

import pandas as pd

import prescient_nb as pn
from benchmarks import authors
from benchmarks.common import in_fresh_process, paper_size, task, timed

DATA = {"Semrau": lambda: task("Semrau"), "paper's size (synthetic)": paper_size}


def first_fit(name: str) -> float:
    adata, fit = DATA[name](), pn.fit
    return timed(fit, adata)[0]


def run() -> pd.DataFrame:
    rows = {}
    authors.train(task("Chu"), steps=1)  # their start-up costs are not extrapolated
    for name, load in DATA.items():
        ours, peak = in_fresh_process(first_fit, name)
        adata = load()
        pretraining = timed(authors.train, adata, steps=0, pretrain_steps=20)[0] / 20
        step = timed(authors.train, adata, steps=20, tau=1e-6)[0] / 20
        plain = timed(authors.train, adata, steps=20)[0] / 20
        our_step = timed(pn.fit, adata, preset="paper", steps=20, pretrain_steps=0)[0] / 20
        full = 500 * pretraining + 2500 * step
        rows[name] = {
            "default fit (s)": ours,
            "peak memory (GB)": peak,
            "authors' recipe, extrapolated (s)": full,
            "ratio": full / ours,
            "ratio without their regulariser and pre-training": 2500 * plain / ours,
            "authors' step (s)": step,
            'preset="paper" step (s)': our_step,
            "ratio for equal work": step / our_step,
        }
    return pd.DataFrame(rows).rename_axis("quantity")
