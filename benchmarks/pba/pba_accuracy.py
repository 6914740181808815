"""PBA against direct simulation, with the default D: medians over 10 seeds that chose no setting."""

import pandas as pd

import prescient_nb as pn
from prescient_nb.steady_states import steady_state


def scores(system: str, n_cells: int, seed: int) -> dict[str, float]:
    cells = steady_state(system, n_cells, seed=seed)
    pn.population_balance(
        cells, sources="source", sinks=cells.uns["shares"], use_rep="X", verbose=False
    )
    return {
        "fate r": cells.obsm["pba_fates"]["A"].corr(cells.obs.true_fate),
        "order r": cells.obs.pba_time.corr(cells.obs.true_order),
    }


def run() -> pd.DataFrame:
    rows = {
        f"{system}, {n} cells": pd.DataFrame(
            [scores(system, n, seed) for seed in range(100, 110)]
        ).median()
        for system, n in {"bifurcation": 200, "switch": 500}.items()
    }
    return pd.DataFrame(rows).T.rename_axis("system")
