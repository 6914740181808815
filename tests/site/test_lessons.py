"""What a reader meets in the notebooks, checked without running them."""

import ast
import inspect
import json
import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import pytest

import prescient_nb as pn

NBS = Path(__file__).parents[2] / "nbs"
NOTEBOOKS = sorted(p for p in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)
LESSONS = [path for path in NOTEBOOKS if not path.is_relative_to(NBS / "library")]
LONGEST_CELL = 42  # lines, without its directives
MOST_OUTPUT = 10_000_000  # bytes
TIDY = "Run `python -m scripts.tidy_notebooks`."
NOT_IN_THE_LAB = "annoy|benchmarks|distributed|execnb|fastcore|hypothesis|nbdev|pytest|scripts"

each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def shown(path, kind=None):
    """The text of each cell that the site shows, without its directives."""
    return [
        re.sub(r"(?m)^#\|.*\n?", "", cell["source"])
        for cell in cells_of(path)
        if kind in (None, cell["cell_type"])
        and not re.search(r"(?m)^#\| (hide|export|default_exp|echo: false)\b", cell["source"])
    ]


def undefined(code):
    """The names that a script uses before it has them, or never has."""
    command = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--select=F821"]
    command += ["--output-format=json", "-"]
    done = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    return sorted({found["message"] for found in json.loads(done.stdout)})


def test_a_name_that_comes_too_late_is_undefined():
    assert undefined("x = np.ones(2)\nimport numpy as np\nprint(x)") == ["Undefined name `np`"]


@each_lesson
def test_code_copied_from_the_page_has_all_its_names(path):
    code = "\n".join(shown(path, "code"))
    assert not undefined(re.sub(r"(?m)^%.*", "", code))


@pytest.mark.parametrize("guide", ["your_own_data", "large_jobs"])
def test_a_guides_recipes_have_all_their_names_and_fit_the_calls(guide):
    text = "\n".join(shown(NBS / f"guides/{guide}.ipynb", "markdown"))
    code = "\n".join(["cluster = None", *re.findall(r"(?s)```python\n(.*?)```", text)])
    assert "pn.fit(" in code and not undefined(code)
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and (name := ast.unparse(node.func)).startswith("pn."):
            call = attrgetter(name.removeprefix("pn."))(pn)
            inspect.signature(call).bind(*node.args, **{k.arg: k.value for k in node.keywords})


@each_lesson
def test_no_cell_is_long(path):
    long = [code for code in shown(path, "code") if len(code.splitlines()) > LONGEST_CELL]
    assert not [code.splitlines()[0] for code in long]


@each_lesson
def test_no_switch_shows(path):
    assert not re.findall(r"\b(?:PRESCIENT_NB_)?(?:QUICK|FULL)\b", "\n".join(shown(path, "code")))


@pytest.mark.parametrize("path", sorted(NBS.glob("[0-9]*.ipynb")), ids=lambda path: path.stem)
def test_a_chapter_needs_only_what_make_lab_installs(path):
    code = "\n".join(cell["source"] for cell in cells_of(path) if cell["cell_type"] == "code")
    assert not re.findall(rf"(?m)^\s*(?:from|import) ({NOT_IN_THE_LAB})\b", code)


@each_lesson
def test_a_download_is_announced_before_it_starts(path):
    announced = False
    for cell in cells_of(path):
        if cell["cell_type"] == "markdown":
            text = cell["source"]
            announced |= bool(re.search("(?i)download", text) and re.search(r"\d\s[MG]B", text))
        else:
            assert announced or not re.search(r"\bdatasets\.\w+\(", cell["source"])


@each_notebook
def test_no_markup_is_for_quarto_alone(path):
    text = "\n".join(shown(path, "markdown"))
    assert not re.findall(r"(?m)^\s*:::.*", text)
    assert not re.findall(r'class="site-only"(?! hidden="hidden")', text), TIDY


@each_notebook
def test_every_figure_has_alt_text(path):
    lacking = [
        cell["source"][:80]
        for cell in cells_of(path)
        for output in cell.get("outputs", [])
        if any(kind.startswith("image/") for kind in output.get("data", {}))
        and not re.search(r'(?m)^#\| fig-alt: ".+"$', cell["source"])
    ]
    for text in shown(path, "markdown"):
        lacking += re.findall(r'!\[\]\(.*?\)|<img(?![^>]* alt="[^"])[^>]*>', text)
    assert not lacking


def test_the_stored_outputs_are_small():
    outputs = [cell.get("outputs", []) for path in NOTEBOOKS for cell in cells_of(path)]
    size = len(json.dumps(outputs))
    assert size < MOST_OUTPUT, TIDY


def test_the_sidebar_lists_every_guide_with_your_own_data_first():
    listed = re.findall(r"- guides/(\w+)", (NBS / "_quarto.yml").read_text(encoding="utf-8"))
    assert listed[0] == "your_own_data"
    assert sorted(listed) == sorted(path.stem for path in NBS.glob("guides/*.ipynb"))
