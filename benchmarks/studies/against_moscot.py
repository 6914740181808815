"""The calls of a whole study on 100,000 synthetic cells, beside moscot with CellRank."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import prescient_nb as pn
from benchmarks.common import in_peer_environment, synthetic, timed

GENES = ["Drva1", "Drvb1", "Fola1", "Folb1", "Late1"]


def ours(adata: AnnData) -> tuple[dict[str, float], np.ndarray]:
    seconds = {}
    seconds["fit"], model = timed(pn.fit, adata)
    seconds["transitions"], _ = timed(pn.transitions, model, adata[adata.obs.day == 2])
    seconds["ancestors"], _ = timed(pn.ancestors, model, adata, "A")
    seconds["fates"], fates = timed(pn.fates, model, adata)
    seconds["fate_genes"] = np.median(
        [timed(pn.fate_genes, model, adata, fates["A"], details=True)[0] for _ in range(9)]
    )
    pn.annotate(model, adata)
    seconds["gene_trends"], _ = timed(pn.gene_trends, model, adata, GENES, ["A", "B"])
    print(seconds, flush=True)
    return seconds, fates["A"].to_numpy()


def theirs(adata: AnnData) -> tuple[dict[str, float], np.ndarray]:
    obs = adata.obs[["day", "cell_type"]].assign(descendants=np.exp(0.5 * adata.obs["growth"]))
    with tempfile.TemporaryDirectory() as folder:
        cells = AnnData(adata.X, obs, adata.var[[]], obsm={"X_state": adata.obsm["X_state"]})
        cells.write_h5ad(f"{folder}/cells.h5ad")
        in_peer_environment("moscot_time_course", folder, *GENES)
        return json.loads(Path(folder, "seconds.json").read_text("utf-8")), np.load(
            f"{folder}/fates.npy"
        )


def run() -> pd.DataFrame:
    adata = synthetic(11_112, days=np.linspace(2, 6, 9), seed=441)
    first, truth = adata.obs.day.to_numpy() == 2, adata.obsm["true_fates"]["A"].to_numpy()
    columns = {}
    for name, side in {"ours": ours, "moscot and CellRank": theirs}.items():
        seconds, chance = side(adata)
        columns[name] = seconds | {
            "fit and fates": seconds["fit"] + seconds["fates"],
            "error of the first cells' fates": np.abs(chance - truth)[first].mean(),
        }
    table = pd.DataFrame(columns)
    return table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0])
