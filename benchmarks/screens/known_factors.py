"""Do known factors come out of screens of the worm, the marrow and the blood?"""

import warnings
from functools import partial

import pandas as pd

import prescient_nb as pn
from benchmarks.common import in_parallel, prepare

SHOWN = ["control", "perturbed", "log_odds", "q_matched", "agreement", "hit"]
SINKS = {
    "erythroid": ["Car1", "Car2", "Hba-a2"],
    "neutrophil": ["Elane", "Gstm1"],
    "monocyte": ["Irf8", "Csf1r"],
}
_DECIDED = 0.8  # a marrow cell with this chance of a fate has it as its type


def _rows(hits: pd.DataFrame, fates: dict[str, str], dose: str) -> pd.DataFrame:
    rows = hits.set_index(["gene", "fate"]).loc[list(fates.items()), SHOWN].astype(float)
    return rows.set_axis([f"{gene} {dose}, for {fate}" for gene, fate in fates.items()])


def worm() -> pd.DataFrame:
    """The false discovery rate is that of a list of 300 random genes and these two."""
    adata, fates = (
        prepare(pn.datasets.packer2019(), "embryo_time"),
        {"hlh-4": "ADL", "odr-7": "AWA"},
    )
    model = pn.fit(adata)
    genes = [*fates, *model.perturbable.to_series().sample(300, random_state=0)]
    hits = pn.screen(model, adata[model.times_of(adata) <= 360], genes)
    return _rows(hits, fates, "raised")


def marrow() -> pd.DataFrame:
    adata = pn.datasets.paul2015()
    adata.obs["snapshot"] = 0
    prepare(adata, "snapshot")
    pn.population_balance(adata, sources=["Cd34", "Gata2", "Meis1"], sinks=SINKS, verbose=False)
    pn.pba_stages(adata)
    erythroid = adata.obsm["pba_fates"]["erythroid"]
    adata.obs["cell_type"] = pd.cut(
        erythroid, [-1, 1 - _DECIDED, _DECIDED, 2], labels=["myeloid", "undecided", "erythroid"]
    )
    model = pn.fit(prepare(adata, "inferred_stage"))
    fates = {"Gata1": "erythroid", "Klf1": "erythroid", "Sfpi1": "myeloid", "Cebpa": "myeloid"}
    first = adata[model.times_of(adata) == model.times[0]]
    knock = partial(pn.screen, model, first, list(fates), z="knockout", direction="down")
    ways = {"lost for a moment": 0, "lost for good": model.times[-1]}
    return pd.concat(_rows(knock(hold=hold), fates, way) for way, hold in ways.items())


def blood() -> pd.DataFrame:
    adata = prepare(pn.datasets.weinreb2020_genes())
    fates = dict.fromkeys(["Lmo4", "Cebpe", "Mxd1", "Dach1"], "Neutrophil")
    fates |= dict.fromkeys(["Irf8", "Klf4", "Nr4a1"], "Monocyte")
    return _rows(pn.screen(pn.fit(adata), adata[adata.obs.day == 2], list(fates)), fates, "raised")


def _quietly(name: str) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):
        return {"Worm": worm, "Marrow": marrow, "Blood": blood}[name]()


def run() -> pd.DataFrame:
    names = ["Worm", "Marrow", "Blood"]
    return pd.concat(in_parallel(_quietly, [(name,) for name in names]), keys=names)
