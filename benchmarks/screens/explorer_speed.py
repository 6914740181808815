"""From a key or click to the new result on the screen, in JupyterLab on the blood data."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from scripts.drive_explorer import BLOOD
from scripts.jupyter_lab import Lab, notebook

_PAUSE = 700  # milliseconds in which a user looks at one result before asking for the next
# The browser's own clock runs from the user's last event until the changed part has been painted.
_STOPWATCH = """selector => {
  const root = document.querySelector('.pn-explorer'), part = root.querySelector(selector);
  const before = part.textContent, events = ['keydown', 'click', 'change'];
  let start;
  const mark = event => { start = event.timeStamp };
  events.forEach(name => root.addEventListener(name, mark, true));
  window.seconds = new Promise(resolve => {
    new MutationObserver(async (_, observer) => {
      if (part.textContent == before || part.classList.contains('pn-busy')) return;
      observer.disconnect();
      events.forEach(name => root.removeEventListener(name, mark, true));
      await part.querySelector('img')?.decode();
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    }).observe(part, {subtree: true, childList: true, attributes: true});
  });
}"""


def _times(lab: Lab, act: Callable[[Any], Any], values: Iterable, part: str = ".pn-result") -> dict:
    seconds = []
    for value in values:
        lab.page.wait_for_timeout(_PAUSE)
        lab.page.evaluate(_STOPWATCH, part)
        act(value)
        seconds.append(lab.page.evaluate("window.seconds"))
    return {"median (s)": np.median(seconds), "slowest (s)": max(seconds)}


def run() -> pd.DataFrame:
    opening = 'pn.explore(model, adata, basis="spring")'
    with notebook(f"import prescient_nb as pn\n{BLOOD}", opening) as lab:
        lab.run_all()

        def add(gene: str) -> None:
            lab.control("gene-box").press_sequentially(gene, delay=120)
            lab.control("gene-box").press("Enter")

        def typed(name: str, values: list[float]) -> dict:
            return _times(lab, lambda value: lab.type_number(name, value), values)

        def chosen(name: str, values: list[str], *part: str) -> dict:
            return _times(lab, lambda value: lab.choose(name, value), values, *part)

        raising = ".pn-column:last-child > .pn-offers"
        best = lab.explorer.locator(f"{raising} button").first
        fates = ["Monocyte", "Baso", "Mast", "Meg", "Neutrophil"]
        rows = {
            "add a gene": _times(lab, add, ["Cebpe", "Lmo4", "Irf8", "Klf4", "Gata2"]),
            "dose": typed("dose", [1, -1, 2, 3, 4]),
            "time of reading": typed("read-at", [4.5, 5, 5.25, 5.5, 6]),
            "hold": typed("hold", [0.5, 1, 1.5, 2, 0]),
            "start": chosen("start", ["day 4", "day 2", "day 4"]),
            "start cells": chosen("population", ["undiff", "Baso", "Monocyte", "all cells"]),
        }
        lab.choose("start", "day 2")
        lab.shows("of day 2")
        rows["suggest genes"] = chosen("wanted", fates, raising)
        rows["add a suggested gene"] = _times(lab, lambda _: best.click(), range(5))
    return pd.DataFrame(rows).T.rename_axis("change")
