"""Large, sparse, synthetic h5ad files."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import prescient_nb as pn

_STRETCH = 15  # each cell has one inert gene in every stretch of this many
GROWTH_GENES = {
    "birth": [f"Cyc{i}" for i in range(1, 6)],
    "death": [f"Die{i}" for i in range(1, 6)],
    "max_rate": 0.15,
}


def write_atlas(path: Path, n_cells: int, n_genes: int = 2000) -> None:
    """The branching culture's 80 planted genes, and inert ones. Of 2,000 genes, a tenth are filled."""
    n_inert = n_genes - 80
    rng, sizes = np.random.default_rng(0), np.diff(np.linspace(0, n_cells, 4).astype(int))
    culture = pn.synthetic.branching(sizes, n_genes=80, seed=200)
    shape = n_cells, n_inert // _STRETCH
    columns = rng.integers(_STRETCH, size=shape, dtype=np.int32)
    columns += np.arange(0, n_inert, _STRETCH, dtype=np.int32)
    counts = rng.integers(1, 4, shape, dtype=np.int8).astype(np.float32)
    inert = sparse.csr_matrix((counts.ravel(), columns.ravel(), np.arange(n_cells + 1) * shape[1]))
    names = [*culture.var_names, *(f"Inert{i + 1}" for i in range(n_inert))]
    X = sparse.hstack([culture.X, inert], format="csr")
    AnnData(X, culture.obs, pd.DataFrame(index=names), obsm=dict(culture.obsm)).write_h5ad(path)
