"""What the care for rare types is worth, on blood cells whose clones belong to no test set."""

from dataclasses import replace

import pandas as pd

import prescient_nb as pn
from benchmarks.common import SEEDS, in_parallel, prepare
from benchmarks.data.growth_genes import of_test_clones

GRANULAR, RED = ["Baso", "Eos"], ["Meg", "Mast", "Erythroid"]
# The day of the cells, and the two fates. All day-2 cells of the last pair are test cells.
PAIRS = {
    "basophil, eosinophil against mast, erythroid, megakaryocyte": (2, GRANULAR, RED),
    "all those against lymphoid, dendritic": (2, GRANULAR + RED, ["Lymphoid", "Ccr7_DC", "pDC"]),
    "neutrophil against monocyte, from day 4": (4, ["Neutrophil"], ["Monocyte"]),
}


def scores(seed: int) -> pd.DataFrame:
    study = prepare(pn.datasets.weinreb2020(), use_rep="X_spring")
    adata = prepare(pn.datasets.weinreb2020_pcs(), use_rep="X_pca")
    free = adata.obs_names.isin(study.obs_names[~of_test_clones(study)])
    model = pn.fit(adata, seed=seed)
    plain = replace(model, reference=replace(model.reference, fair=False))
    models, rows = {"default": model, "plain vote": plain}, {}
    for name, (day, *fates) in PAIRS.items():
        truth = pn.clonal_fate_bias(study, *fates)[adata.obs_names]
        cells = adata[
            free & truth.notna() & (adata.obs.day == day) & (adata.obs.cell_type == "undiff")
        ]
        rows[f"r, {name} ({cells.n_obs} cells)"] = {
            key: pn.fate_bias(each, cells, *fates, start=2, seed=seed).corr(truth)
            for key, each in models.items()
        }
    seen = adata.obs.cell_type[adata.obs.day == 4].value_counts(normalize=True)
    early = adata[adata.obs.day == 2]
    shares = {
        key: pn.fates(each, early, n_paths=5, seed=seed).mean() for key, each in models.items()
    }
    shares = 100 * pd.DataFrame(shares | {"observed": seen}).query("observed < 0.02")
    return pd.concat([pd.DataFrame(rows).T, shares.rename("% that become {}".format)])


def run() -> pd.DataFrame:
    tables = in_parallel(scores, [(seed,) for seed in SEEDS])
    return (sum(tables) / len(tables)).rename_axis("quantity")
