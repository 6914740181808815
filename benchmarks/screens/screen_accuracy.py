"""Do default screens find planted drivers, and what do they add to differential expression?"""

import pandas as pd
from sklearn.metrics import roc_auc_score

import prescient_nb as pn
from benchmarks.common import in_parallel, synthetic


def planted(seed: int) -> dict[str, float]:
    adata = synthetic(seed=seed)
    model, genes = pn.fit(adata), adata.var
    hits = pn.screen(model, adata[adata.obs.day == 2], "all")
    hits["by_paper"] = (hits.q < 0.01) & (hits.log2fc > 0.5)
    hits["own_fate"] = hits.fate == hits.gene.map(genes.fate)
    hits["role"] = hits.gene.map(genes.role)
    own = hits[hits.own_fate].groupby("role")[["hit", "by_paper"]].mean()

    ends = adata[(adata.obs.day == 6) & (adata.obs.cell_type != "Progenitor")]
    marker = pn.fate_genes(model, ends, (ends.obs.cell_type == "A").astype(float)).abs()
    effect = hits.query("fate == 'A'").set_index("gene").log_odds.abs()
    driver = genes.role[genes.fate != ""] == "driver"
    return {
        "drivers that are hits for their fate": own.hit["driver"],
        "the same by the paper's rule": own.by_paper["driver"],
        "followers that are hits for their fate": own.hit["follower"],
        "inert genes that are hits for any": hits.query("role == 'inert'")
        .groupby("gene")
        .hit.any()
        .mean(),
        "drivers against followers, AUROC": roc_auc_score(driver, effect[driver.index]),
        "the same for differential expression": roc_auc_score(driver, marker[driver.index]),
    }


def run() -> pd.DataFrame:
    table = pd.DataFrame(in_parallel(planted, [(seed,) for seed in (611, 612, 613)]))
    return table.T.rename(columns="data set {}".format).rename_axis("quantity")
