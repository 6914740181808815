"""Run the named benchmarks, or the usual ones, and write each table to benchmarks/results."""

import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
HERE = Path(__file__).parent
SUBJECTS = {path.stem: path.parent.name for path in sorted(HERE.glob("*/*.py"))}
# These weigh the method against other ways to build it, and are run by name when it changes.
CHOICES = [
    *("ablation", "against_paper_preset", "against_torchcfm", "growth_genes", "growth_scale"),
    *("kernels", "rare_fates", "state"),
]
NAMES = [
    name
    for name, subject in SUBJECTS.items()
    if subject not in ("peers", "gpu") and name not in CHOICES
]


def measured_on() -> str:
    """The commit and the kind of cores, for the first line of a results file."""
    import torch

    def git(*words: str) -> str:
        return subprocess.check_output(["git", *words], cwd=HERE.parent, encoding="utf-8").strip()

    edits = " with edits" if git("status", "--porcelain", "prescient_nb") else ""
    cores = f"{os.cpu_count()} {torch.backends.cpu.get_cpu_capability()} cores"
    return f"Commit {git('rev-parse', '--short', 'HEAD')}{edits}, on {cores}"


for name in sys.argv[1:] or NAMES:
    origin = measured_on()
    start = time.perf_counter()
    table = import_module(f"benchmarks.{SUBJECTS[name]}.{name}").run()
    took = f"in {time.perf_counter() - start:.0f} s"
    text = table.to_csv(float_format="%.4g", lineterminator="\n")
    (HERE / "results" / f"{name}.csv").write_text(f"# {origin}, {took}\n{text}", encoding="utf-8")
    print(f"\n{name}, {took}\n{table.to_string(float_format='%.4g')}", flush=True)
