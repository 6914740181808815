"""Run the named benchmarks, or all that need no GPU, and write each table to benchmarks/results."""

import os
import sys
from importlib import import_module
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
HERE = Path(__file__).parent
SUBJECTS = {path.stem: path.parent.name for path in sorted(HERE.glob("*/*.py"))}
NAMES = [name for name, subject in SUBJECTS.items() if subject not in ("peers", "gpu")]

for name in sys.argv[1:] or NAMES:
    table = import_module(f"benchmarks.{SUBJECTS[name]}.{name}").run()
    table.to_csv(HERE / "results" / f"{name}.csv", float_format="%.4g")
    print(f"\n{name}\n{table.to_string(float_format='%.4g')}", flush=True)
