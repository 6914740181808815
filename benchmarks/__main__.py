"""Run the named benchmarks, or all of them, and write each table to benchmarks/results."""

import os
import sys
from importlib import import_module
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
NAMES = sorted(path.stem for path in (Path(__file__).parent / "results").glob("*.csv"))

for name in sys.argv[1:] or NAMES:
    table = import_module(f"benchmarks.{name}").run()
    table.to_csv(Path(__file__).parent / "results" / f"{name}.csv", float_format="%.4g")
    print(f"\n{name}\n{table.to_string(float_format='%.4g')}", flush=True)
