"""Shrink the notebooks' stored figures, and keep what is hidden out of sight in Jupyter.

Arguments are notebooks or folders; by default all of nbs/. A second run changes nothing.
"""

import base64
import json
import re
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

WIDEST = 2400  # pixels; the page is 900 wide, and figures are stored at twice their size
N_COLOURS = 256
UNSEEN = r"(?m)^#\| (hide|echo: false)$"  # code that the site leaves out
FLAT_WORTH = 300  # a pixel in a flat run, as in a colour bar, against one on a blurred edge


def _palette(colours: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Colours chosen one by one, each where the error is then worst.

    A colour counts by the root of its area, so that lines and backgrounds keep theirs exactly,
    and a legend's one small patch is not lost.
    """
    weights = np.sqrt(areas)
    chosen, errors = [], np.full(len(colours), 3 * 256.0**2)
    while len(chosen) < N_COLOURS and errors.any():
        chosen.append(colours[np.argmax(weights * errors)])
        errors = np.minimum(errors, ((colours - chosen[-1]) ** 2).sum(axis=1))
    return np.array(chosen)


def shrunk(image: Image.Image) -> Image.Image:
    """The figure on white, no wider than a page can show, in a palette of its own colours."""
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image.thumbnail((WIDEST, image.height), Image.Resampling.LANCZOS)
    codes = np.asarray(image).view(np.uint32).ravel()
    flat = (codes == np.roll(codes, 2)) & (codes == np.roll(codes, -2))
    codes, pixels = np.unique(codes, return_inverse=True)
    colours = codes.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.int32)
    palette = _palette(colours, np.bincount(pixels, np.where(flat, FLAT_WORTH, 1)))
    nearest = KDTree(palette).query(colours)[1].astype(np.uint8)
    result = Image.frombytes("P", image.size, nearest[pixels].tobytes())
    result.putpalette(palette.astype(np.uint8).tobytes())
    return result


def _tidy_figure(output: dict) -> None:
    image = Image.open(BytesIO(base64.b64decode("".join(output["data"]["image/png"]))))
    if image.mode != "P":
        image = shrunk(image)
        image.save(file := BytesIO(), "png", optimize=True)
        output["data"]["image/png"] = base64.b64encode(file.getvalue()).decode()
    output["metadata"] = {"image/png": {"width": image.width // 2}}


def tidy(path: Path) -> None:
    notebook = json.loads(before := path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        cell["metadata"].pop("jupyter", None)
        if cell["cell_type"] == "code" and re.search(UNSEEN, "".join(cell["source"])):
            cell["metadata"]["jupyter"] = {"source_hidden": True}
        if cell["cell_type"] == "markdown":  # JupyterLab drops this attribute if it has no value
            text = "".join(cell["source"]).replace('only" hidden>', 'only" hidden="hidden">')
            cell["source"] = text.splitlines(keepends=True)
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                _tidy_figure(output)
    if notebook != json.loads(before):
        text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    for place in map(Path, sys.argv[1:] or [Path(__file__).parents[1] / "nbs"]):
        for path in sorted(place.rglob("*.ipynb")) if place.is_dir() else [place]:
            tidy(path)
