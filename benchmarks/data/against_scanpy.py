"""`prepare` beside scanpy's normalise, variable genes, scale and PCA, on 100,000 synthetic cells."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData

import prescient_nb as pn
from benchmarks.atlas import write_atlas
from benchmarks.common import in_fresh_process, measured


def with_scanpy(adata: AnnData, solver: str | None) -> None:
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=min(2500, adata.n_vars), subset=True)
    sc.pp.scale(adata)
    sc.pp.pca(adata, 50, svd_solver=solver)


METHODS = {
    "prepare": lambda adata: pn.prepare(adata, "day", verbose=False),
    "scanpy, default solver": lambda adata: with_scanpy(adata, None),
    "scanpy, covariance_eigh": lambda adata: with_scanpy(adata, "covariance_eigh"),
}


def one(method: str, path: Path) -> float:
    adata = pn.read(path)
    METHODS[method](adata[:: adata.n_obs // 300].copy())  # imports and compiling are not timed
    return measured(METHODS[method], adata).seconds


def run() -> pd.DataFrame:
    tables = {}
    for n_genes in (2000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_atlas, path := Path(folder) / "cells.h5ad", 100_000, n_genes)
            rows = np.array([in_fresh_process(one, method, path) for method in METHODS])
        tables[f"{n_genes:,} genes"] = pd.DataFrame(
            np.column_stack([rows, rows / rows[0]]),
            list(METHODS),
            ["seconds", "peak memory (GB)", "time over ours", "memory over ours"],
        )
    return pd.concat(tables, names=["data", "method"])
