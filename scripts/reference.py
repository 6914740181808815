"""Write the API reference, nbs/guides/reference.ipynb, from the public calls' docstrings."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from docstring_parser import numpydoc

import prescient_nb as pn
from prescient_nb.gene_sets import gene_set
from prescient_nb.landscape.recipes import Recipe
from prescient_nb.steady_states import steady_state

NOTEBOOK = Path(__file__).parents[1] / "nbs/guides/reference.ipynb"
OPENING = """\
Each entry is what `help()` shows. In the examples, `adata` is the prepared \
[synthetic culture](../library/synthetic.ipynb), `model` a fit of it, `early` its day-2 cells, \
and `snapshot` a [synthetic steady state](../library/steady_states.ipynb).

<!-- scripts/reference.py writes this notebook. Edit the docstrings, and run `make export`. -->"""

# Each section's modules, in order. A subpackage stands for those of its modules not named here.
SECTIONS = {
    "Data": "io data growth",
    "Fitting": "training landscape analysis.diagnosis analysis.validation",
    "Paths and fates": "simulation fate",
    "Results for a whole experiment": "analysis.transitions analysis.trends analysis",
    "Perturbations": "perturbation experiments analysis.downstream analysis.screening "
    "analysis.ranking pl.explorer analysis.replay",
    "One snapshot": "pba",
    "Plots": "pl.maps pl",
    "Example data": "synthetic steady_states datasets gene_sets",
    "Other calls": "",
}
PLACES = {place: title for title, places in SECTIONS.items() for place in places.split(" ")}
SETTINGS = {field.name for field in fields(Recipe)} - {"preset"}


def _place(call: Callable) -> str:
    module = call.__module__.removeprefix("prescient_nb.")
    return next(place for place in (module, module.split(".")[0], "") if place in PLACES)


def public_calls() -> dict[str, Callable]:
    """All that the `__init__.pyi` files list, by the name that a user types, in reading order."""
    calls = {"pn.synthetic.branching": pn.synthetic.branching}
    calls |= {"steady_state": steady_state, "gene_set": gene_set}
    for prefix, module in {"pn": pn, "pn.pl": pn.pl, "pn.datasets": pn.datasets}.items():
        listed = {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
        calls |= {name: call for name, call in listed.items() if callable(call)}
    for name, kind in list(calls.items()):
        # A method is public if its docstring has sections. The others serve the library.
        for method, call in inspect.getmembers(kind, inspect.isfunction):
            if inspect.isclass(kind) and "\n---" in (inspect.getdoc(call) or ""):
                calls[f"{name}.{method}"] = call

    def position(name: str) -> tuple[int, str, int]:
        call = calls[name]
        return list(PLACES).index(_place(call)), call.__module__, inspect.getsourcelines(call)[1]

    return {name: calls[name] for name in sorted(calls, key=position)}


def described(call: Callable) -> dict[str, str]:
    """What the docstring says of each parameter or attribute."""
    return {
        name: " ".join((item.description or "").split())
        for item in numpydoc.parse(inspect.getdoc(call) or "").params
        for name in item.arg_name.split(", ")
    }


def _table(heading: str, meanings: dict[str, str]) -> str:
    rows = [f"| `{name}` | {text.replace('|', '&#124;')} |" for name, text in meanings.items()]
    return "\n".join([f"| {heading} | Meaning |", "|---|---------|", *rows]) if rows else ""


def _parameters(name: str, call: Callable) -> list[str]:
    """The signature, without the types that the descriptions give in words, and the tables."""
    own = [p for p in inspect.signature(call).parameters.values() if p.name != "self"]
    said = described(call)
    if missing := [p.name for p in own if not said.get(p.name)]:
        raise ValueError(f"The docstring of {name} does not describe {', '.join(missing)}.")
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in own])
    settings = SETTINGS if said.keys() >= SETTINGS else set()
    parts = [
        f"```python\n{name.replace('pn.Model.', 'model.')}{bare}\n```",
        _table("Parameter", {p.name: said[p.name] for p in own if p.name not in settings}),
    ]
    if call is pn.fit:
        rows = {f"{p.name}={p.default!r}": said[p.name] for p in own if p.name in settings}
        parts += ["**The settings of a fit.**", _table("Setting", rows)]
    elif settings:
        names = ", ".join(f"`{p.name}`" for p in own if p.name in settings)
        parts.append(f"It also takes the settings of `pn.fit`: {names}.")
    return parts


def entry(name: str, call: Callable) -> str:
    """One call or class, as Markdown."""
    text = inspect.getdoc(call) or ""
    doc = numpydoc.parse(text)
    parts = [f"### {name}", re.split(r"\n\n\w+\n---", text)[0]]
    if not name.startswith("pn."):
        parts.append(f"Import it with `from {call.__module__} import {name}`.")
    parts += (
        [_table("Attribute", described(call))] if inspect.isclass(call) else _parameters(name, call)
    )
    if doc.returns:
        parts.append(f"**Returns** `{doc.returns.type_name}`. {doc.returns.description}")
    for example in doc.examples:
        code = re.sub(r"(?m)^(>>>|\.\.\.) ", "", example.snippet)
        parts.append(f"**Example**\n\n```python\n{code}\n```")
    return "\n\n".join(filter(None, parts))


def notebook() -> str:
    """The text of the reference's file."""
    cells = {
        "title": "# API reference\n\n> Every public call, after `import prescient_nb as pn`.",
        "opening": OPENING,
    }
    for name, call in public_calls().items():
        title = PLACES[_place(call)]
        cells.setdefault(f"section-{title}", f"## {title}")
        cells[name] = entry(name, call)
    contents = {
        "cells": [
            {
                "cell_type": "markdown",
                "id": re.sub(r"\W", "-", name),
                "metadata": {},
                "source": text.splitlines(keepends=True),
            }
            for name, text in cells.items()
        ],
        "metadata": {
            "kernelspec": {"display_name": "python3", "language": "python", "name": "python3"}
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(contents, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    NOTEBOOK.write_text(notebook(), encoding="utf-8")
