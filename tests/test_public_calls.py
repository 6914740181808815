"""Every public call explains itself, and its options are like those of the others."""

import inspect
import json
import pydoc
import re
from collections import defaultdict
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from docstring_parser import numpydoc

import prescient_nb as pn
from prescient_nb.steady_states import steady_state
from scripts import reference

PUBLIC = reference.public_calls()
CALLS = {name: call for name, call in PUBLIC.items() if not inspect.isclass(call)}
DOCS = {name: numpydoc.parse(inspect.getdoc(call)) for name, call in CALLS.items()}
OPTIONS = {name: inspect.signature(call).parameters for name, call in CALLS.items()}


def entries():
    """The text under each heading of the stored reference."""
    cells = json.loads(reference.NOTEBOOK.read_text(encoding="utf-8"))["cells"]
    return {cell["source"][0].strip("# \n"): "".join(cell["source"]) for cell in cells}


def test_the_reference_is_current():
    stale = reference.NOTEBOOK.read_text(encoding="utf-8") != reference.notebook()
    assert not stale, "Run `make export`."


def test_the_reference_gives_each_parameter_its_own_description():
    text = entries()
    assert {"pn.Model.save", "pn.Trajectories", "pn.pl.cells", "pn.datasets.eb2019"} < set(text)
    for name, options in OPTIONS.items():
        settings = reference.SETTINGS if "the settings of `pn.fit`" in text[name] else ()
        for option in options.keys() - {"self", *settings}:
            assert re.search(rf"(?m)^\| `{option}(=.*)?` \| \S", text[name]), (name, option)
    assert "| `n_neighbors` | Neighbours" in text["pn.population_balance"]
    assert "| `width=None` | Units" in text["pn.fit"] and "**Returns** `Model`" in text["pn.fit"]


def test_a_parameter_with_no_description_stops_the_reference():
    def call(adata, depth):
        """Do something.

        Parameters
        ----------
        adata
            The cells.
        depth
        """

    with pytest.raises(ValueError, match="pn.call does not describe depth"):
        reference.entry("pn.call", call)


def test_help_lists_every_plot():
    page = pydoc.plain(pydoc.render_doc(pn.pl))
    assert len(pn.pl.__all__) > 10 and all(f"    {name}(" in page for name in pn.pl.__all__)


@pytest.mark.parametrize("name", CALLS)
def test_each_parameter_is_named_and_described(name):
    described = [
        each for p in DOCS[name].params if p.description for each in p.arg_name.split(", ")
    ]
    assert described == [option for option in OPTIONS[name] if option != "self"]
    assert DOCS[name].returns.description
    assert all(option.kind is not option.VAR_KEYWORD for option in OPTIONS[name].values())


def test_a_shared_option_has_one_default():
    defaults = defaultdict(set)
    for options in OPTIONS.values():
        for name in options.keys() & {"seed", "verbose", "start", "until", "device", "preset"}:
            defaults[name].add(options[name].default)
    assert len(defaults["device"] - {inspect.Parameter.empty}) == 1
    assert all(len(defaults[name]) == 1 for name in ("seed", "verbose", "start", "until", "preset"))
    simulating = {name for name, options in OPTIONS.items() if "until" in options}
    assert all({"start", "seed"} <= set(OPTIONS[name]) for name in simulating)
    assert all("verbose" in OPTIONS[name] for name in simulating - {"pn.sample_cells"})


@pytest.fixture(scope="module")
def pair(_counts):
    """Two seeds, as a list and as one model."""
    adata = _counts.copy()
    pn.prepare(adata, "day", "cell_type", n_pcs=10, verbose=False)
    options = {"growth_key": "true_growth", "steps": 5, "n_members": 2}
    return [pn.fit(adata, seed=s, **options) for s in (0, 1)], pn.fit(adata, seed=[0, 1], **options)


def run_example(name, **known):
    """The value of the example's last line."""
    *steps, last = (
        line.removeprefix(">>> ") for line in DOCS[name].examples[0].snippet.split("\n")
    )
    scope = {"pn": pn, **known}
    exec("\n".join([*steps, f"result = {last}"]), scope)
    plt.close("all")
    return scope["result"]


@pytest.mark.filterwarnings("ignore:.*extrapolation")
@pytest.mark.parametrize("name", [name for name in CALLS if DOCS[name].examples])
def test_example_runs_and_its_columns_are_described(name, pair, adata, early):
    """A list of models stands for the model, so every call must take one."""
    snapshot = steady_state(truth=False)
    pn.population_balance(snapshot, sources="source", sinks=["A", "B"], verbose=False)
    result = run_example(name, model=pair[0], adata=adata, early=early, snapshot=snapshot)
    described = DOCS[name].returns
    assert (result is None) == (described.type_name == "None")
    if isinstance(result, pd.DataFrame):
        text = described.description
        text += DOCS["pn.perturb"].returns.description if "columns of `perturb`" in text else ""
        assert set(result) - {"Progenitor", "A", "B", "Fola1"} <= set(re.findall(r"`(\w+)`", text))


def test_a_list_of_seeds_is_the_model_of_those_seeds(pair, early):
    np.testing.assert_array_equal(*(pn.simulate(each, early).final for each in pair))
    pd.testing.assert_frame_equal(*(pn.fates(each, early) for each in pair))


@pytest.mark.parametrize("change", [{"width": 8}, {"growth_key": None}, {"noise": 0.1}])
def test_unlike_models_are_not_pooled(pair, adata, early, change):
    other = pn.fit(adata, **{"growth_key": "true_growth", "steps": 1} | change)
    with pytest.raises(ValueError, match="one at a time"):
        pn.fates([pair[0][0], other], early)


def test_a_diverged_fit_is_left_out_of_a_list(pair, adata, early):
    with pytest.warns(UserWarning, match="fit diverged"):
        bad = pn.fit(adata, growth_key="true_growth", steps=5, learning_rate=1e6)
    good = pair[0][0]
    for call in (pn.fates, partial(pn.perturb, perturbation="Drva1", z=1)):
        with pytest.warns(UserWarning, match="Leaving out 1 of these fits"):
            pd.testing.assert_frame_equal(call([bad, good], early), call(good, early))
