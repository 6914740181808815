"""Use the explorer in JupyterLab, and save the pictures that the site shows in its place.

Run `python -m scripts.drive_explorer`, with the names of some pictures or none for all.
"""

import io
import sys
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from scripts.jupyter_lab import Lab, notebook

IMAGES = Path(__file__).parents[1] / "nbs/images"
SYNTHETIC = """adata = pn.synthetic.branching()
pn.prepare(adata, "day", "cell_type")
model = pn.fit(adata, growth_key="true_growth")"""
BLOOD = """adata = pn.datasets.weinreb2020_genes()
colours = {"Neutrophil": "#d55e00", "Monocyte": "#0072b2", "Baso": "#009e73", "undiff": "#cccccc"}
types = adata.obs.cell_type.cat.categories
adata.uns["cell_type_colors"] = [colours.get(name, "#555555") for name in types]  # as in chapter 9
pn.prepare(adata, "day", "cell_type")
pn.estimate_growth(adata, birth="KEGG_CELL_CYCLE", death="KEGG_APOPTOSIS")
model = pn.fit(adata)"""
PANCREAS = """adata = pn.datasets.pancreas_e15()
pn.population_balance(adata, sources="Ductal", sinks=["Alpha", "Beta", "Delta", "Epsilon"])
pn.pba_stages(adata, 5)
pn.prepare(adata, "inferred_stage", "cell_type", n_pcs=30)
model = pn.fit(adata)"""


def synthetic(lab: Lab) -> None:
    lab.choose("population", "Progenitor")
    lab.choose("wanted", "B")
    lab.type_genes("Drvb1=3 Drvb2=3 Drva1=ko")
    lab.shows("Drva1 knockout")


def blood(lab: Lab) -> None:
    lab.choose("population", "undiff")
    lab.choose("wanted", "Neutrophil")
    lab.explorer.get_by_label("transcription factors only").check()
    lab.type_genes("Cebpe Lmo4")
    lab.shows("Lmo4")


def pancreas(lab: Lab) -> None:
    lab.choose("start", "inferred stage 2")
    lab.shows("of inferred stage 2")
    lab.choose("wanted", "Alpha")
    lab.explorer.get_by_label("transcription factors only").check()
    lab.type_genes("Arx Pdx1=ko")
    lab.shows("Pdx1 knockout")


SCENES: dict[str, tuple[str, str | None, Callable[[Lab], None]]] = {
    "explorer": (SYNTHETIC, None, synthetic),
    "explorer_blood": (BLOOD, "spring", blood),
    "explorer_pancreas": (PANCREAS, "umap", pancreas),
}


def take(name: str) -> None:
    fit, basis, use = SCENES[name]
    opening = f"pn.explore(model, adata, basis={basis!r})"
    with notebook(f"import prescient_nb as pn\n{fit}", opening) as lab:
        lab.run_all()
        use(lab)
        lab.explorer.get_by_text("Try raising").wait_for()
        lab.control("gene-box").fill("")
        lab.control("gene-box").blur()
        picture = Image.open(io.BytesIO(lab.explorer.screenshot())).convert("RGB")
    small = picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or SCENES:
        take(each)
