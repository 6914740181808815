"""Finish the built pages: offer each notebook, let formulas wrap, and mend the search index."""

import json
import os
import shutil
from copy import copy
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from nbdev.config import nbpath2html

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_docs"
REFERENCE = "guides/reference.html"
OPERATORS = set("=≈∝≤≥+−")  # a line of a formula may begin with one of these


def read_page(path: Path) -> BeautifulSoup:
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def drop_outside_scripts(page: BeautifulSoup) -> None:
    """Quarto adds them to any page with a table, and no page needs them."""
    for script in page.select("script"):
        if "//" in script.get("src", "") or (script.string or "").startswith("define('jquery'"):
            script.decompose()


def offer_notebook(page: BeautifulSoup, name: Path, address: str) -> None:
    line = f"""<p class="notebook">This page is the notebook <code>nbs/{name.as_posix()}</code>.
        <a href="{address}" download="{name.name}">Download it</a></p>"""
    page.select_one("#title-block-header").append(BeautifulSoup(line, "html.parser"))


def _pieces(row: Tag) -> list[list[list[Tag]]]:
    """A formula's statements, which wide spaces part, each cut before its outer operators."""
    statements: list[list[list[Tag]]] = [[[]]]
    depth = 0
    for part in row.find_all(recursive=False):
        pieces, symbol = statements[-1], part.text if part.name == "mo" else None
        if not depth and part.name == "mspace" and part.get("width") in ("1.0em", "2.0em"):
            statements.append([[]])
            continue
        after_operand = pieces[-1] and (pieces[-1][-1].name != "mo" or pieces[-1][-1].text in ")]}")
        if not depth and symbol in OPERATORS and after_operand:
            part["form"] = "infix"  # it keeps its spaces, though it now begins a row
            pieces.append([])
        depth += (symbol in tuple("([{⟨")) - (symbol in tuple(")]}⟩"))
        pieces[-1].append(part)
    return statements


def let_formulas_wrap(page: BeautifulSoup) -> None:
    """Browsers never break a formula, so each becomes a row of pieces that can."""
    for source in page.select("math annotation"):
        source.decompose()
    for formula in page.select('math[display="block"]'):
        whole = page.new_tag("span", attrs={"class": "formula"})
        for pieces in _pieces(formula.select_one("semantics > mrow") or formula):
            whole.append(statement := page.new_tag("span"))
            for parts in pieces:
                statement.append(piece := page.new_tag("math", displaystyle="true"))
                piece.extend(parts)
        formula.replace_with(whole)


def _words(part: Tag, without: str) -> str:
    part = copy(part)
    for unwanted in part.select(f"style, script, header, details.code-fold, {without}"):
        unwanted.extract()
    for block in part.select("td, th"):
        block.append(" ")
    return " ".join(part.text.split())


def search_entries(page: BeautifulSoup, address: str) -> list[dict[str, str]]:
    """One for the page's opening and each section; in the reference, one for each call."""
    title = page.select_one("h1.title").text
    # Quarto puts a page's opening, if it matches at all, before the page's best match.
    opening = "" if address == REFERENCE else _words(page.main, "section.level2")
    found = [(address, title, "", opening)]
    for section in page.select("section.level3" if address == REFERENCE else "section.level2"):
        heading, where = section.select_one("h2, h3").text, f"{address}#{section['id']}"
        if address == REFERENCE:  # a field that equals the query outranks any that only holds it
            found.append((where, heading, heading.removeprefix("pn."), _words(section, "h3")))
        else:
            found.append((where, title, heading, _words(section, "h2")))
    return [
        {"objectID": where, "href": where, "title": name, "section": heading, "text": text}
        for where, name, heading, text in found
    ]


def main() -> None:
    index = []
    for notebook in sorted((ROOT / "nbs").rglob("*.ipynb")):
        name = notebook.relative_to(ROOT / "nbs")
        path, offered = SITE / nbpath2html(name), SITE / "notebooks" / name
        if not path.exists():  # such as Jupyter's checkpoints
            continue
        offered.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(notebook, offered)
        page = read_page(path)
        drop_outside_scripts(page)
        offer_notebook(page, name, Path(os.path.relpath(offered, path.parent)).as_posix())
        let_formulas_wrap(page)
        index += search_entries(page, path.relative_to(SITE).as_posix())
        path.write_text(str(page), encoding="utf-8")
    (SITE / "search.json").write_text(json.dumps(index), encoding="utf-8")


if __name__ == "__main__":
    main()
