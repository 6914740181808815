"""PBA against the dense formulas and CellRank's solver, and up to a million cells."""

import tempfile

import numpy as np
import pandas as pd
from scipy import sparse

import prescient_nb as pn
from benchmarks.common import in_fresh_process, in_peer_environment, timed
from prescient_nb.pba import _stored
from prescient_nb.steady_states import steady_state

ENDS = {"sources": "source", "sinks": ["A", "B"], "use_rep": "X", "verbose": False}


def dense(A: np.ndarray, R: np.ndarray, S: np.ndarray, D: float) -> np.ndarray:
    identity = np.eye(len(A))
    V = np.linalg.pinv(identity - A / A.sum(axis=1, keepdims=True), rcond=1e-12) @ R
    W = (A + identity) * np.exp(np.minimum((V[:, None] - V) / D, 400))
    total = W.sum(axis=1, keepdims=True) + S.sum(axis=1, keepdims=True)
    return np.linalg.solve(identity - W / total, S / total)


def against_dense() -> dict[str, float]:
    cells = steady_state(n_cells=3803, truth=False)
    pn.population_balance(cells, convention="reference", order=None, **ENDS)
    A, D = cells.obsp["pba_graph"], cells.uns["pba"]["diffusion"]
    R, S = cells.obs.pba_rates.to_numpy(), cells.obsm["pba_exits"]
    options = {
        "graph": A,
        "diffusion": D,
        "convention": "reference",
        "order": None,
        "verbose": False,
    }
    ours = np.median([timed(pn.population_balance, cells, R, S, **options)[0] for _ in range(5)])
    theirs, fates = timed(dense, A.toarray(), R, S, D)
    return {
        "3,803 cells, dense formulas (s)": theirs,
        "3,803 cells, ours (s)": ours,
        "ratio to dense": theirs / ours,
        "largest difference in a fate, dense": np.abs(
            fates - cells.obsm["pba_fates"].to_numpy()
        ).max(),
    }


def against_cellrank() -> dict[str, float]:
    cells = steady_state(n_cells=100_000, truth=False)
    pn.population_balance(cells, order=None, **ENDS)
    chain = _stored(cells).chain
    ours, fates = timed(chain.fates)
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/Q.npz", chain.Q)
        sparse.save_npz(f"{folder}/stored.npz", cells.obsp["pba_transitions"])
        np.save(f"{folder}/exits.npy", chain.exits[:, :2])
        in_peer_environment("cellrank_fates", folder)
        theirs = np.load(f"{folder}/result.npz")
        return {
            "100,000 cells, CellRank's fates (s)": float(theirs["seconds"]),
            "100,000 cells, our fates (s)": ours,
            "ratio to CellRank": float(theirs["seconds"]) / ours,
            "largest difference in a fate, CellRank": np.abs(theirs["fates"] - fates[:, :2]).max(),
        }


def whole(n_cells: int, n_dims: int) -> float:
    cells, call = steady_state(n_cells=n_cells, n_dims=n_dims, truth=False), pn.population_balance
    return timed(call, cells, **ENDS)[0]


def scaling() -> dict[str, float]:
    rows = {}
    for n_dims in (2, 50):
        for n_cells in (100_000, 1_000_000):
            seconds, peak = in_fresh_process(whole, n_cells, n_dims)
            rows[f"{n_cells:,} cells in {n_dims} dimensions: graph, fates and order (s)"] = seconds
        rows[f"the million's peak memory in {n_dims} dimensions (GB)"] = peak
    return rows


def run() -> pd.DataFrame:
    values = against_dense() | against_cellrank() | scaling()
    return pd.Series(values, name="value").rename_axis("quantity").to_frame()
