"""The README's figures are those of the results files."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "benchmarks/results"


def results(name):
    return pd.read_csv(RESULTS / f"{name}.csv", index_col=0, skiprows=1)


def headlines():
    fidelity, hidden = results("fidelity"), results("hidden_times").loc["geometric mean"]
    wrong = 100 * fidelity["composition error"].drop("mean")
    yield f"{wrong.min():.0f} to {wrong.max():.0f}% of cells are of the wrong type"
    yield f"sends {fidelity['sent to the wrong lineage'].max():.0%} of early cells"
    yield f"is {hidden['from previous']:.2f} of that of interpolating"
    yield f"{hidden['from first']:.2f} from the first"
    yield f"off by {results('synthetic_fates').loc['true rates', 'mean absolute error']:.2f}"
    r = results("weinreb").r
    yield f"r = {r['default']:.2f}, where a logistic classifier reaches {r.iloc[-1]:.2f}"

    speed, gpu = results("fit_speed"), results("gpu").value.filter(like="default fit,")
    large, equal = speed.iloc[:, -1], speed.loc["ratio, equal work"]
    yield f"takes {large['default fit (s)']:.0f} s"
    hours = large["authors' recipe, extrapolated (s)"] / 3600
    yield f"extrapolates to {hours:.1f} hours"
    yield f"equal work is {equal.min():.1f} to {equal.max():.1f} times"
    yield f"the fit takes {gpu.min():.1f} s, or {gpu.max():.1f} s the first time"

    million = results("scale")["1,000,000 cells"]
    seconds = 10 * round(million["file to report (s)"] / 10)
    yield f"in about {seconds} s and {million['its peak memory (GB)']:.1f} GB"


def test_the_readme_agrees_with_the_results():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").replace("’", "'").split())
    assert not [phrase for phrase in headlines() if phrase not in readme]


def test_each_results_file_names_its_commit():
    for path in RESULTS.glob("*.csv"):
        assert "commit " in path.read_text(encoding="utf-8").splitlines()[0].lower(), path.name
