"""Runs in the peers' environment: moscot and CellRank on a saved time course."""

import json
import sys
import time
import timeit
from contextlib import contextmanager

import anndata
import cellrank as cr
import matplotlib.pyplot as plt
import numpy as np
import scanpy as sc
from moscot.problems.time import TemporalProblem

folder, *genes = sys.argv[1:]
adata, seconds = anndata.read_h5ad(f"{folder}/cells.h5ad"), {}
weights = adata.obs["descendants"]
adata.obs["descendants"] = weights / weights.groupby(adata.obs["day"]).transform("sum")
adata.obs["day"] = adata.obs["day"].astype("category")
sc.pp.normalize_total(adata)
sc.pp.log1p(adata)
plt.switch_backend("agg")


@contextmanager
def timing(name):
    start = time.perf_counter()
    yield
    seconds[name] = time.perf_counter() - start
    print(name, round(seconds[name], 1), flush=True)


with timing("fit"):  # its default epsilon, and its low-rank solver, are slower
    problem = TemporalProblem(adata).prepare("day", joint_attr="X_state", a="descendants", b=None)
    problem = problem.solve(epsilon=0.05, scale_cost="mean")
with timing("transitions"):
    table = problem.cell_transition(2.0, 6.0, "cell_type", "cell_type", forward=True)
with timing("ancestors"):
    problem.pull(2.0, 6.0, data="cell_type", subset="A")
with timing("fates"):
    kernel = cr.kernels.RealTimeKernel.from_moscot(
        problem, sparse_mode="mass", sparsify_kwargs={"value": 0.9, "max_k": 200}
    )
    kernel.compute_transition_matrix(self_transitions="diagonal")
    estimator = cr.estimators.GPCCA(kernel)
    estimator.set_terminal_states(
        adata.obs["cell_type"].where(adata.obs["day"] == 6).cat.remove_unused_categories()
    )
    estimator.compute_fate_probabilities(use_petsc=False, show_progress_bar=False, n_jobs=1)
seconds["fate_genes"] = np.median(
    timeit.repeat(lambda: estimator.compute_lineage_drivers(lineages=["A"]), number=1, repeat=9)
)
# Its trends keep one cell for each distinct time, so each cell is given its own.
adata.obs["time"] = adata.obs["day"].astype(float) + np.linspace(0, 1e-3, adata.n_obs)
with timing("gene_trends"):
    for gene in genes:
        for fate in "AB":
            trend = (
                cr.models.GAM(adata).prepare(gene, fate, time_key="time", time_range=(2, 6)).fit()
            )
            trend.predict()
            trend.confidence_interval()

np.save(f"{folder}/fates.npy", np.asarray(estimator.fate_probabilities["A"]).ravel())
with open(f"{folder}/seconds.json", "w", encoding="utf-8") as file:
    json.dump(seconds, file)
