"""The data and the stopwatch that the benchmarks share."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from anndata import AnnData

import prescient_nb as pn

SEEDS = range(3)
# Loader, normalisation and principal components of three stem cell time courses.
TASKS: dict[str, tuple[Callable[[], AnnData], bool | str, int]] = {
    "Semrau": (pn.datasets.semrau2017, "log1p", 20),
    "Chu": (pn.datasets.chu2016, False, 20),
    "Klein": (pn.datasets.klein2015, "log1p", 30),
}


def task(name: str) -> AnnData:
    """One of those time courses, z-scored as in the paper, on all its genes."""
    load, normalize, n_pcs = TASKS[name]
    return prepare(load(), n_pcs=n_pcs, normalize=normalize, scale=True)


def prepare(adata: AnnData, time_key: str = "day", **options: Any) -> AnnData:
    """Prepare quietly, with the cell types if there are any."""
    label = "cell_type" if "cell_type" in adata.obs else None
    pn.prepare(adata, time_key, label, verbose=False, **options)
    return adata


def in_parallel(job: Callable[..., Any], arguments: Iterable[tuple]) -> list[Any]:
    """A job's result for each tuple of arguments, from two processes of one thread each."""
    import torch

    with ProcessPoolExecutor(2, get_context("forkserver"), torch.set_num_threads, (1,)) as pool:
        return list(pool.map(job, *zip(*arguments, strict=True)))


def synthetic(n_cells: Any = 1000, **options: Any) -> AnnData:
    """Prepared synthetic data, with the true rates as `growth`."""
    adata = prepare(pn.synthetic.branching(n_cells, **options))
    adata.obs["growth"] = adata.obs["true_growth"]
    return adata


def paper_size() -> AnnData:
    """Synthetic data with as many cells as the paper's barcoded set, in 50 dimensions."""
    return synthetic((4638, 14985, 29679), seed=100)


def timed(call: Callable[..., Any], *args: Any, **options: Any) -> tuple[float, Any]:
    """Seconds taken, and the result."""
    start = time.perf_counter()
    result = call(*args, **options)
    return time.perf_counter() - start, result


def side_by_side(*stopwatches: Callable[[], float], rounds: int = 3) -> np.ndarray:
    """Each one's median seconds. They take turns, so that a slow spell of the machine hits them all."""
    return np.median([[seconds() for seconds in stopwatches] for _ in range(rounds)], axis=0)


class Measurement(NamedTuple):
    seconds: float
    peak: float  # The whole process's highest memory during the call, in GB
    result: Any


def peak_memory() -> float:
    """This process's highest memory so far, in GB."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


def measured(call: Callable[..., Any], *args: Any, **options: Any) -> Measurement:
    """Time a call, and watch its memory. Needs Linux."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    seconds, result = timed(call, *args, **options)
    return Measurement(seconds, peak_memory(), result)


def _with_peak(call: Callable[..., Any], args: tuple) -> tuple[Any, float]:
    return call(*args), peak_memory()


def in_fresh_process(call: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """A call's result, and the peak memory in GB of a new process that made it."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_peak, call, args).result()


_COMMAND = """import re, sys
from prescient_nb.cli.parser import main
try:
    sys.exit(main())
finally:
    print(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0], file=sys.stderr)
"""


def command_line(*arguments: Any) -> Measurement:
    """Time `prescient-nb` with these arguments, start-up included."""
    command = [sys.executable, "-c", _COMMAND, *map(str, arguments)]
    seconds, done = timed(subprocess.run, command, capture_output=True, text=True, check=True)
    return Measurement(seconds, int(done.stderr.split()[-1]) * 1024 / 1e9, done.stdout)


def in_peer_environment(script: str, *arguments: str) -> None:
    """Run one of benchmarks/peers with the peers' own Python."""
    here = Path(__file__).parent
    python = here.parent / ".peers/env/bin/python"
    with tempfile.TemporaryDirectory() as folder:  # a peer may leave logs where it runs
        subprocess.run(
            [python, here / "peers" / f"{script}.py", *arguments], check=True, cwd=folder
        )
