"""Lays out a NumPy-style docstring for the site, which nbdev's own renderer would garble."""

import inspect
import re
import textwrap

from docstring_parser import numpydoc
from nbdev.showdoc import BasicMarkdownRenderer


def _call(name: str, function: object) -> str:
    """The signature without its types, which the descriptions give in words."""
    own = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in own.parameters.values() if p.name != "self"]
    text = f"{name}{inspect.Signature(bare)}"
    return textwrap.fill(text, 90, subsequent_indent="    ")


class Entry(BasicMarkdownRenderer):
    """A public call's entry. Other definitions keep nbdev's layout."""

    def _repr_markdown_(self) -> str:
        text = inspect.getdoc(self.sym) or ""
        if "\n---" not in text:
            return super()._repr_markdown_()
        doc = numpydoc.parse(text)
        parts = ["---", f"{'#' * self.title_level} {self.nm}"]
        if not inspect.isclass(self.sym):
            parts.append(f"```python\n{_call(self.nm, self.sym)}\n```")
        parts.append(doc.description)
        if doc.params:
            heading = "Attribute" if inspect.isclass(self.sym) else "Parameter"
            rows = [
                f"| `{p.arg_name.replace(', ', '`, `')}` | {' '.join(p.description.split())} |"
                for p in doc.params
            ]
            parts.append("\n".join([f"| {heading} | Meaning |", "|---|---------|", *rows]))
        if doc.returns:
            parts.append(f"**Returns** `{doc.returns.type_name}`. {doc.returns.description}")
        for example in doc.examples:
            parts.append(f"```python\n{example.snippet.replace('>>> ', '')}\n```")
        # nbdev would link a parameter such as `cells` to a function of that name.
        own = "|".join(p.arg_name.replace(", ", "|") for p in doc.params) or "self"
        return re.sub(rf"(?<!`)`({own})`(?!`)", r"<code>\1</code>", "\n\n".join(parts))
