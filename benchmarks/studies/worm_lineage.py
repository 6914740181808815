"""Do the worm's neurons keep their type, and their parents give them?"""

import warnings

import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare

NEURONS = ["ADL", "ASG", "AWA", "AWB", "AWC"]
RIGHT = {name: [name] for name in NEURONS} | {
    "ADL_parent": ["ADL"],
    "ASG_AWA": ["ASG", "AWA"],
    "Neuroblast_ASG_AWA": ["ASG", "AWA"],
}


def trial(told: bool, seed: int) -> pd.Series:
    adata = prepare(pn.datasets.packer2019(), "embryo_time")
    with warnings.catch_warnings(action="ignore"):
        model = pn.fit(adata, seed=seed, terminal=NEURONS if told else ())
    table = pn.transitions(model, adata[model.times_of(adata) < model.times[-1]])
    return pd.Series({name: table.loc[name, right].sum() for name, right in RIGHT.items()})


def run() -> pd.DataFrame:
    plain, *told = in_parallel(trial, [(False, 0), *((True, seed) for seed in SEEDS)])
    each = pd.concat(told, axis=1)
    columns = {
        "told nothing": plain,
        "terminal": each.mean(axis=1),
        "its worst seed": each.min(axis=1),
    }
    return pd.DataFrame(columns).rename_axis("type")
