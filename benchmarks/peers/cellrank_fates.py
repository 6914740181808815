"""Runs in the peers' environment: CellRank's fate probabilities for a saved chain."""

import sys
import time

import cellrank
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse


def kernel(P: sparse.csr_matrix) -> cellrank.kernels.PrecomputedKernel:
    adata = AnnData(sparse.csr_matrix((P.shape[0], 1)), obsp={"pba_transitions": P})
    return cellrank.kernels.PrecomputedKernel(adata, obsp_key="pba_transitions")


folder = sys.argv[1]
kernel(sparse.load_npz(f"{folder}/stored.npz"))  # it must accept the chain as we store it

# Each exit becomes an absorbing cell.
Q, exits = sparse.load_npz(f"{folder}/Q.npz"), np.load(f"{folder}/exits.npy")
n = Q.shape[0]
estimator = cellrank.estimators.GPCCA(
    kernel(sparse.bmat([[Q, exits], [None, sparse.identity(2)]], "csr"))
)
estimator.set_terminal_states(
    pd.Series([None] * n + ["A", "B"], estimator.adata.obs_names, "category")
)
start = time.perf_counter()
# Its default tolerance of 1e-6 is looser than our 1e-10.
estimator.compute_fate_probabilities(use_petsc=False, show_progress_bar=False, n_jobs=1)
seconds = time.perf_counter() - start
np.savez(
    f"{folder}/result.npz", seconds=seconds, fates=np.asarray(estimator.fate_probabilities)[:n]
)
