"""Downloads, from a server on this machine."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import miniature
import pytest

import prescient_nb as pn
from prescient_nb import datasets


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and the address at which it is served."""
    (folder := tmp_path / "server").mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("PRESCIENT_NB_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("PRESCIENT_NB_OFFLINE", "0")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield folder, f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()
    server.server_close()


@pytest.fixture
def mirror(served, monkeypatch):
    monkeypatch.setenv("PRESCIENT_NB_SOURCES", str(miniature.write(*served)))
    return served[0]


@pytest.mark.parametrize(
    "name, load, words",
    [
        ("full/weinreb/normed_counts.mtx.gz", datasets.weinreb2020_full, "cut short or corrupt"),
        ("full/veres/processed_counts.tsv.gz", datasets.veres2019, "hash"),
    ],
)
def test_only_a_whole_download_is_cached(mirror, tmp_path, name, load, words):
    whole = (mirror / name).read_bytes()
    (mirror / name).unlink()
    with pytest.raises(FileNotFoundError, match="could not be fetched"):
        load()
    for damaged in (whole[:-100], whole[:500] + bytes(20) + whole[520:]):
        (mirror / name).write_bytes(damaged)
        with pytest.raises(ValueError, match=words):
            load()
        assert not (tmp_path / "cache" / name).exists() and not list(tmp_path.rglob("*.h5ad"))
    (mirror / name).write_bytes(whole)
    first = load()
    (mirror / name).unlink(), (tmp_path / "cache" / name).unlink()
    assert first.shape == (1200, 200) and (load().X != first.X).nnz == 0  # from the h5ad


def run_cells(chapter, *phrases):
    """Run the code cells that hold any of these phrases, and return their variables."""
    notebook, names = Path(__file__).parents[2] / f"nbs/{chapter}.ipynb", {}
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        code = "".join(cell["source"])
        if cell["cell_type"] == "code" and any(phrase in code for phrase in phrases):
            exec(code, names)
    return names


def test_the_blood_chapter_runs_on_the_full_form(mirror):
    names = run_cells("09_hematopoiesis", "as pn", "FATES =", "FACTORS =", "def papers_experiment")
    marks, hidden, effects = names["papers_experiment"](seeds=[0], steps=20)
    assert marks.r.notna().all() and len(hidden) and set(names["FATES"]) <= set(effects.fate)


def test_the_pancreas_chapter_runs_on_the_full_form(mirror, monkeypatch):
    monkeypatch.setattr(pn, "fit", partial(pn.fit, steps=20))
    hits = run_cells("10_pancreas_screen", "as pn", "veres2019")["human_hits"]
    assert {"ARX", "PDX1"} <= set(hits.query("fate == 'sc_beta'").gene)


def test_offline_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PRESCIENT_NB_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="make data"):
        datasets.semrau2017()
