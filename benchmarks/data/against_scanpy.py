"""`prepare` and `read` beside scanpy, on 100,000 synthetic cells.

`prepare` is set against normalise, variable genes, scale and PCA, and `read` against
`read_10x_mtx` and `concat` on eight gzipped 10x folders.
"""

import gzip
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData
from scipy.io import mmwrite

import prescient_nb as pn
from benchmarks.atlas import write_atlas
from benchmarks.common import in_fresh_process, measured


def with_scanpy(adata: AnnData) -> None:
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(
        adata, n_top_genes=min(2500, adata.n_vars), flavor="seurat", subset=True
    )
    sc.pp.scale(adata)
    sc.pp.pca(adata, 50, svd_solver="covariance_eigh")  # far quicker than its default


def write_samples(atlas: Path, folder: Path) -> None:
    """The cells as Cell Ranger's folders, which share their barcodes, and a sheet."""
    adata = pn.read(atlas, verbose=False)
    sheet = pd.DataFrame([(f"d{d}_r{r}", d, r) for d in (0, 2, 4, 6) for r in (1, 2)])
    sheet.to_csv(folder / "samples.csv", header=["sample", "day", "replicate"], index=False)
    genes = pd.DataFrame({"id": "id" + adata.var_names, "name": adata.var_names})
    for i, name in enumerate(sheet[0]):
        (sample := folder / name).mkdir()
        X = adata.X[i :: len(sheet)]
        with gzip.open(sample / "matrix.mtx.gz", "wb", compresslevel=1) as file:
            mmwrite(file, X.T.astype(np.int32))
        lists = {
            "barcodes": pd.DataFrame([f"cell{j}-1" for j in range(X.shape[0])]),
            "features": genes.assign(type="Gene Expression"),
        }
        for role, table in lists.items():
            table.to_csv(sample / f"{role}.tsv.gz", sep="\t", header=False, index=False)


def read_with_scanpy(folder: Path) -> AnnData:
    sheet = pd.read_csv(folder / "samples.csv", index_col="sample")
    samples = {name: sc.io.read_10x_mtx(folder / name) for name in sheet.index}
    adata = anndata.concat(samples, label="sample", index_unique="_")
    adata.obs = adata.obs.join(sheet, on="sample")
    return adata


PREPARING = {
    "prepare": lambda adata: pn.prepare(adata, "day", verbose=False),
    "scanpy, covariance_eigh": with_scanpy,
}
READING = {
    "read, 8 samples": lambda folder: pn.read(
        folder, samples=folder / "samples.csv", verbose=False
    ),
    "scanpy, read_10x_mtx and concat": read_with_scanpy,
}


def preparing(method: str, path: Path) -> float:
    adata = pn.read(path, verbose=False)
    PREPARING[method](adata[:: adata.n_obs // 300].copy())  # imports and compiling are not timed
    return measured(PREPARING[method], adata).seconds


def reading(method: str, folder: Path) -> float:
    return measured(READING[method], folder).seconds


def compared(job: Callable[[str, Path], float], methods: Mapping, path: Path) -> pd.DataFrame:
    """Each method's time and memory, and their ratios to the first method's."""
    rows = np.array([in_fresh_process(job, method, path) for method in methods])
    return pd.DataFrame(
        np.column_stack([rows, rows / rows[0]]),
        list(methods),
        ["seconds", "peak memory (GB)", "time over ours", "memory over ours"],
    )


def run() -> pd.DataFrame:
    tables = {}
    for n_genes in (2000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            atlas, samples = Path(folder, "cells.h5ad"), Path(folder, "samples")
            samples.mkdir()
            in_fresh_process(write_atlas, atlas, 100_000, n_genes)
            in_fresh_process(write_samples, atlas, samples)
            tables[f"{n_genes:,} genes"] = pd.concat(
                [compared(preparing, PREPARING, atlas), compared(reading, READING, samples)]
            )
    return pd.concat(tables, names=["data", "method"])
