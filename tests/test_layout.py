"""Imports go one way, by the table in the developing guide."""

import ast
import json
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "prescient_nb"
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("[!_]*.py"))


def rows():
    """The row of each subpackage and top-level module."""
    cells = json.loads((ROOT / "nbs/guides/developing.ipynb").read_text(encoding="utf-8"))["cells"]
    guide = "".join(line for cell in cells for line in cell["source"])
    places = re.findall(r"(?m)^\| (.*?) \|", guide.split("## Layers")[1].split("## Commands")[0])
    return {name: i for i, row in enumerate(places[1:]) for name in re.findall(r"\w+", row)}


def imported(module):
    """The dotted name of all that a module imports, inside its functions too."""
    package = ".".join(["prescient_nb", *module.parts[:-1]])
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package)


def place(module):
    return module.with_suffix("").parts[0]


def test_the_guide_lists_every_place():
    assert set(rows()) == set(map(place, MODULES))


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_come_from_above(module):
    own, row = place(module), rows()
    for library, *path in (name.split(".") for name in imported(module)):
        assert library not in ("matplotlib", "ipywidgets") or own == "pl"
        assert library not in ("nbdev", "fastcore", "sklearn")
        if library == "prescient_nb" and path:
            assert path[0] == own or row[path[0]] < row[own], f"It imports from {path[0]}."
        elif library == "prescient_nb":  # the public names reach up to `pl`
            assert row[own] >= row["pl"]


def test_no_modules_import_each_other_in_a_circle():
    names = {".".join(["prescient_nb", *m.with_suffix("").parts]): m for m in MODULES}
    graph = {name: set(imported(module)) & set(names) for name, module in names.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
