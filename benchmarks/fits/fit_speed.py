"""A default fit against the authors' full recipe, which is extrapolated from a few of its steps."""

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks import authors
from benchmarks.common import in_fresh_process, paper_size, side_by_side, task, timed

DATA = {"Semrau": lambda: task("Semrau"), "paper's size (synthetic)": paper_size}


def first_fit(name: str) -> float:
    adata, fit = DATA[name](), pn.fit
    return timed(fit, adata)[0]


def steps_side_by_side(adata: AnnData) -> np.ndarray:
    """Seconds a step: theirs, the paper preset's, and the preset's with a new rolled sample each step."""
    paper = {"preset": "paper", "steps": 5, "pretrain_steps": 0}
    five_steps = side_by_side(
        lambda: timed(authors.train, adata, steps=5, tau=1e-6)[0],
        lambda: timed(pn.fit, adata, **paper)[0],
        lambda: timed(pn.fit, adata, **paper, roll_every=1)[0],
    )
    return five_steps / 5


def run() -> pd.DataFrame:
    rows = {}
    authors.train(task("Chu"), steps=1)  # their start-up costs are not extrapolated
    for name, load in DATA.items():
        ours, peak = in_fresh_process(first_fit, name)
        adata = load()
        pretraining = timed(authors.train, adata, steps=0, pretrain_steps=10)[0] / 10
        plain = timed(authors.train, adata, steps=10)[0] / 10
        step, our_step, equal_step = steps_side_by_side(adata)
        full = 500 * pretraining + 2500 * step
        rows[name] = {
            "default fit (s)": ours,
            "peak memory (GB)": peak,
            "authors' recipe, extrapolated (s)": full,
            "ratio": full / ours,
            "ratio without their regulariser and pre-training": 2500 * plain / ours,
            "authors' step (s)": step,
            'preset="paper" step (s)': our_step,
            "ratio, the same objective": step / our_step,
            "with roll_every=1 (s)": equal_step,
            "ratio, equal work": step / equal_step,
        }
    return pd.DataFrame(rows).rename_axis("quantity")
