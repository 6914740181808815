"""Downloads, from a server on this machine."""

import os
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import miniature
import pytest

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


@pytest.mark.slow
@pytest.mark.parametrize("chapter", ["09_hematopoiesis", "10_pancreas_screen"])
def test_case_studies_run_on_the_full_form(mirror, tmp_path, chapter):
    notebook = Path(__file__).parents[2] / f"nbs/{chapter}.ipynb"
    command = [Path(sys.executable).with_name("nbdev-test"), notebook, "--flags", "data slow"]
    done = subprocess.run(
        command, env={**os.environ, "PRESCIENT_NB_FULL": "1"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(list((tmp_path / "cache/full").glob("*.h5ad"))) == 1


def test_offline_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PRESCIENT_NB_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="make data"):
        datasets.semrau2017()
