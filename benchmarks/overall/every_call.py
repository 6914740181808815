"""Every public call and the command line, on small and large synthetic data that chose no setting."""

import io
import os
import tempfile
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData, read_h5ad

import prescient_nb as pn
from benchmarks.atlas import GROWTH_GENES
from benchmarks.common import command_line, in_fresh_process, measured, side_by_side, timed
from prescient_nb.steady_states import steady_state

SIZES = {"small": (300, 300), "large": (17_000, 2500)}  # cells at each of three times, and genes


class Stopwatch:
    """Makes calls by their public names, and notes their time and memory."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, float]] = {}

    def __call__(self, name: str, *args: Any, **options: Any) -> Any:
        call = reduce(getattr, name.split(",")[0].split("."), pn)
        seconds, peak, result = measured(
            drawn if name[:3] == "pl." else apply, call, *args, **options
        )
        self.rows[name] = {"seconds": seconds, "peak (GB)": peak}
        return result

    def peer(self, call: Callable[..., Any], *args: Any, **options: Any) -> None:
        """Time scanpy at the job of the last call."""
        row = self.rows[next(reversed(self.rows))]
        row["scanpy over ours"] = measured(call, *args, **options).seconds / row["seconds"]

    def reading(self, path: Path, peer: Callable[[Path], Any]) -> None:
        """Time `read`. Its ratio is of medians, since a first reading is slower on either side."""
        self(name := f"read, {path.suffix[1:]}", path)
        ours, theirs = side_by_side(lambda: timed(pn.read, path)[0], lambda: timed(peer, path)[0])
        self.rows[name]["scanpy over ours"] = theirs / ours

    def command(self, name: str, *arguments: Any) -> None:
        seconds, peak, _ = command_line(*arguments)
        self.rows[f"prescient-nb {name}"] = {"seconds": seconds, "peak (GB)": peak}


def apply(call: Callable[..., Any], *args: Any, **options: Any) -> Any:
    return call(*args, **options)


def drawn(plot: Callable[..., Any], *args: Any, **options: Any) -> None:
    """Plot, and render the picture, as a notebook would."""
    result = plot(*args, **options)
    if hasattr(result, "to_jshtml"):
        result.to_jshtml()
    else:
        plt.savefig(io.BytesIO())
    plt.close("all")


def scanpy_growth(adata: AnnData) -> None:
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.neighbors(adata, 20, use="obsm.X_state", transformer="sklearn")
    for role in ("birth", "death"):
        sc.tl.score_genes(adata, GROWTH_GENES[role])


def time_series(watch: Stopwatch, n_cells: int, n_genes: int, folder: Path) -> None:
    adata = watch("synthetic.branching", n_cells, n_genes=n_genes, seed=300)
    adata.write_h5ad(h5ad := folder / "cells.h5ad")
    adata[:10_000].to_df().astype(int).rename_axis("cell").to_csv(folder / "counts.csv")
    watch.reading(folder / "counts.csv", sc.io.read_csv)
    watch.reading(h5ad, read_h5ad)
    watch("prepare", adata, "day", "cell_type", verbose=False)
    watch("clonal_growth", adata, verbose=False)
    watch("estimate_growth", adata, verbose=False, **GROWTH_GENES)
    watch.peer(scanpy_growth, adata.copy())
    model, early = watch("fit", adata), adata[: min(n_cells, 2000)]
    watch("fit, two seeds", adata, seed=[1, 2])
    watch("Model.save", model, folder / "run.model")
    watch("load", folder / "run.model")
    checks = watch("diagnose", model, adata)
    watch("validate", adata, 4)

    paths = watch("simulate", model, early, n_paths=10)
    watch("sample_cells", model, early, 2000)
    watch("population", model, early, 2000)
    fates = watch("fates", model, early)
    watch("fate_counts", model, early[:200])
    watch("fate_spread", model, early[:200])
    bias = watch("fate_bias", model, early[:100], "A", "B")
    watch("score_fate_bias", bias, watch("clonal_fate_bias", adata, "A", "B"))
    watch("fate_genes", model, early, fates["A"])
    transitions = watch("transitions", model, early)
    past = watch("ancestors", model, adata, "A")
    trends = watch("gene_trends", model, adata, model.genes[:20])
    watch("annotate", model, adata)
    adata.obs["half"] = np.arange(adata.n_obs) % 2
    contrast = watch("compare", adata, "half")
    watch("expression_along", model, paths, "Drva1")

    course = watch("perturb", model, early, "Drva1", read_at="all")
    doses = watch("dose_response", model, early, "Drva1")
    watch("interaction", model, early, ["Drva1", "Drva2", "Drvb1"])
    changes = watch("downstream", model, early, "Drva1")
    hits = watch("screen", model, early, model.genes[:50])
    watch("rank_genes", model, early, "A")
    watch("design", model, early, "A")
    watch("explore", model, adata)
    watch("start_cells", model, adata, 2, "Progenitor")

    watch("pl.cells", adata, "cell_type")
    watch.peer(drawn, sc.pl.embedding, adata, "X_state", color="cell_type", show=False)
    watch("pl.fate_map", adata, fates["A"])
    watch("pl.landscape", model, adata)
    watch("pl.paths", model, adata, paths)
    watch("pl.streams", model, adata)
    watch("pl.ancestors", model, adata, past)
    watch("pl.transitions", transitions)
    watch("pl.sankey", model, adata)
    watch("pl.gene_trends", trends, model.genes[0])
    watch("pl.trend_heatmap", trends, "A")
    watch("pl.comparison", contrast)
    watch("pl.training", model)
    watch("pl.composition", model, adata)
    watch("pl.expression", model, paths, "Drva1")
    watch("pl.diagnosis", checks)
    watch("pl.animation", model, adata, paths)
    watch("pl.dose_response", doses)
    watch("pl.proportions", course)
    watch("pl.groups", pn.perturb(model, adata[:: n_cells // 100], "Drva1", by="day"))
    watch("pl.volcano", hits, "A")
    watch("pl.downstream", changes)
    watch.command(
        "run", "run", h5ad, "--time", "day", "--label", "cell_type", "--out", folder / "run"
    )


def snapshot(watch: Stopwatch, n_cells: int) -> None:
    cells = steady_state(n_cells=n_cells, truth=False, seed=300)
    ends = {"sources": "source", "sinks": ["A", "B"], "use_rep": "X", "verbose": False}
    watch("population_balance", cells, **ends)
    watch("diffusion_sweep", cells)
    watch("pba_bootstrap", cells, 20)
    watch("pba_stages", cells)
    if n_cells > 2000:
        pn.population_balance(cells := steady_state(n_cells=2000, truth=False, seed=300), **ends)
    watch("passage_times", cells)


def one_size(size: str) -> pd.DataFrame:
    plt.switch_backend("agg")
    for name in pn.__all__:
        getattr(pn, name)  # the command line's rows show what imports cost
    # scanpy compiles on first use. On the usual days, the timed call would reuse this one's true fates.
    warm = pn.synthetic.branching(100, days=(0, 1, 2))
    pn.prepare(warm, "day", verbose=False)
    scanpy_growth(warm)
    drawn(sc.pl.embedding, warm, "X_state", color="cell_type", show=False)
    watch, (n_cells, n_genes) = Stopwatch(), SIZES[size]
    with tempfile.TemporaryDirectory() as folder:
        time_series(watch, n_cells, n_genes, Path(folder))
        snapshot(watch, 3 * n_cells)
        watch("datasets.paul2015" if size == "small" else "datasets.weinreb2020")
        if size == "small":
            watch.command("demo", "demo", "--out", folder)
            watch.command("--help", "--help")
    timed_names = {name.split(",")[0].split(".")[0] for name in watch.rows}
    untimed = set(pn.__all__) - timed_names - {"Trajectories", "explored"}  # these do no work
    assert not untimed, f"{untimed} are not timed."
    return pd.DataFrame(watch.rows).T


def run() -> pd.DataFrame:
    os.environ["PYTHONWARNINGS"] = "ignore"
    tables = [in_fresh_process(one_size, size)[0].add_prefix(f"{size}: ") for size in SIZES]
    return pd.concat(tables, axis=1).rename_axis("call")
