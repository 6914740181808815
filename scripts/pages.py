"""Turn a notebook into the page that Quarto renders. nbdev calls `Page` last, for each notebook."""

import ast
import html
import os
import re
from functools import cache
from pathlib import Path

from fastcore.nbio import NbCell, mk_cell
from nbdev.process import Processor

from scripts.call_links import linked
from scripts.reference import NOTEBOOK, public_calls

SITE_ONLY = re.compile(  # but not where a guide quotes it
    r'(?<!```html\n)<figure class="site-only"[^>]*>\s*<img src="(?P<file>[^"]+)" alt="(?P<alt>[^"]*)">\s*'
    r"<figcaption>(?P<caption>.*?)</figcaption>\s*</figure>",
    re.DOTALL,
)


@cache
def _public_names() -> dict[tuple[str, str], str]:
    return {(call.__module__, call.__qualname__): name for name, call in public_calls().items()}


def _figure(found: re.Match) -> str:
    alt = html.unescape(found["alt"]).replace('"', "'")
    return f'![{found["caption"]}]({found["file"]}){{fig-alt="{alt}"}}'


def _definitions(cell: NbCell) -> list[ast.FunctionDef | ast.ClassDef]:
    nodes = ast.parse(cell.source).body
    return [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]


class Page(Processor):
    """Leaves out what is hidden, shows what is for the site only, and links the calls."""

    def begin(self) -> None:
        path = Path(self.nb.path_).resolve()
        self.reference = Path(os.path.relpath(NOTEBOOK.resolve(), path.parent)).as_posix()
        self.internal = path.is_relative_to(NOTEBOOK.resolve().parents[1] / "library")
        self.module, self.inner = "", set()
        cells = []
        for cell in self.nb.cells:
            directives = getattr(cell, "directives_", {})
            if "default_exp" in directives:
                self.module = f"prescient_nb.{directives['default_exp']}"
            elif "hide" in directives:  # nbdev hides only code cells
                continue
            elif "export" not in directives:
                cells.append(cell)
            elif self.internal:
                cells += self._source(cell)
        self.nb.cells = cells

    def _source(self, cell: NbCell) -> list[NbCell]:
        """A line on each thing that an exported cell defines, and then its code, folded."""
        lines = []
        for node in _definitions(cell):
            public = _public_names().get((self.module, node.name))
            if not public:
                self.inner.add(node.name)
            if not node.name.startswith("_"):
                summary = (ast.get_docstring(node) or "").split("\n\n")[0].replace("\n", " ")
                lines.append(f"- `{public or node.name}`{summary and ': '}{summary}")
        nodes = ast.parse(cell.source).body
        if all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
            return []
        cell.source = f"#| code-fold: true\n#| code-summary: Source\n{cell.source}"
        return [mk_cell("\n".join(lines), "markdown"), cell] if lines else [cell]

    def cell(self, cell: NbCell) -> None:
        if cell.cell_type == "markdown":
            text = SITE_ONLY.sub(_figure, cell.source)
            cell.source = linked(text, self.reference, self.module, self.inner)
