"""Do screens find planted drivers and known factors, and does the first-order ranking match them?"""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import prescient_nb as pn
from benchmarks.common import synthetic

FACTORS = {"Neutrophil": ["Lmo4", "Cebpe", "Mxd1", "Dach1"], "Monocyte": ["Irf8", "Klf4", "Nr4a1"]}


def planted(seed: int) -> dict[str, float]:
    adata = synthetic(seed=seed)
    early, last, genes = adata[adata.obs.day == 2], adata[adata.obs.day == 6], adata.var
    hits = pn.screen(pn.fit(adata), early, "all", n_background=0)
    effect = hits.query("fate == 'A'").set_index("gene").difference[genes.index]
    logged = np.log1p(last.to_df().div(last.to_df().sum(axis=1), axis=0) * 1e3)
    a, b = (logged[last.obs.cell_type == fate] for fate in "AB")
    t = (a.mean() - b.mean()) / np.sqrt(a.var() / len(a) + b.var() / len(b))
    driver, sign = genes.role == "driver", genes.fate.map({"A": 1, "B": -1})
    marks = driver | (genes.role == "follower")
    hit = hits.groupby("gene").hit.any()
    return {
        "drivers against all other genes, AUROC": roc_auc_score(driver, effect.abs()),
        "the same for differential expression": roc_auc_score(driver, t.abs()),
        "drivers against followers, AUROC": roc_auc_score(driver[marks], effect.abs()[marks]),
        "the same for differential expression, against followers": roc_auc_score(
            driver[marks], t.abs()[marks]
        ),
        "share of drivers with the right sign": (np.sign(effect) == sign)[driver].mean(),
        **{
            f"share of hits among genes: {role}": hit[genes.index[genes.role == role]].mean()
            for role in ("driver", "follower", "inert")
        },
    }


def run() -> pd.DataFrame:
    rows = {
        f"Synthetic: {name}": row
        for name, row in pd.DataFrame(map(planted, (101, 102, 103))).items()
    }
    blood = pn.datasets.weinreb2020_genes()
    pn.prepare(blood, "day", "cell_type", verbose=False)
    models, early = [pn.fit(blood, seed=seed) for seed in range(3)], blood[blood.obs.day == 2]
    for fate, genes in FACTORS.items():
        changes = [
            pn.perturb(model, early, genes).set_index("fate").difference[fate] for model in models
        ]
        rows[f"Weinreb: change in {fate} share with {' + '.join(genes)}"] = pd.Series(changes)
    return pd.DataFrame(rows).T.rename(columns="run {}".format).rename_axis("quantity")
