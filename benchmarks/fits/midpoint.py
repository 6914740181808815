"""Fitted to days 2 and 6 alone, where does a model put the synthetic cells of day 4?"""

import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare


def scores(seed: int) -> dict[str, float]:
    """Shares of progenitors, and the hidden maturity, which runs from 0 on day 2 to 1 on day 6."""
    whole = pn.synthetic.branching(seed=101 + seed)
    hidden, maturity = (whole.obs.day == 4).to_numpy(), whole.obsm["true_state"][:, 0]
    ends = prepare(whole[~hidden].copy())
    model = pn.fit(ends, seed=seed, growth_key="true_growth")
    states = model.states_of(whole)
    predicted = pn.population(model, ends[ends.obs.day == 2], 2000, until=4, seed=seed)
    vote = KNeighborsClassifier(20).fit(states, whole.obs.cell_type)
    row = {"true labels": (whole.obs.cell_type[hidden] == "Progenitor").mean()}
    # The types begin at a maturity of 0.55. Had it been 0.4, the fit would have seen the same data.
    sooner = (maturity < 0.4) | (abs(whole.obsm["true_state"][:, 1]) < 0.25)
    relabelled = sooner != (whole.obs.cell_type == "Progenitor")
    row["true labels, had the types begun at 0.4"] = sooner[hidden].mean()
    row["labels of days 2 and 6 that this changes"] = relabelled[~hidden].mean()
    for name, cloud in {"predicted cells": predicted, "real cells": states[hidden]}.items():
        row[f"{name}, the model's vote"] = model.classifier.predict(cloud)[:, 0].mean()
        row[f"{name}, a vote of all three days"] = (vote.predict(cloud) == "Progenitor").mean()
    row["maturity, predicted"] = LinearRegression().fit(states, maturity).predict(predicted).mean()
    return row | {"maturity, true": maturity[hidden].mean()}


def run() -> pd.DataFrame:
    rows = pd.DataFrame(in_parallel(scores, [(seed,) for seed in SEEDS]))
    return rows.mean().rename_axis("quantity").to_frame("value")
