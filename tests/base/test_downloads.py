"""What a reader is told when a chapter downloads its data, from a mirror on this machine."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from prescient_nb.base.downloads import NotCachedError, data_cache, fetch, fetch_all

NAME, CONTENTS = "study/cells.txt", b"0123456789" * 30_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(name := self.path[1:])
        if name not in self.server.files:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.files[name])))
        self.end_headers()
        self.wfile.write(self.server.files[name][: self.server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves some files, as the only source of an empty cache."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.breaks_at = [], None
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def serve(files):
        server.files = dict(files)
        rows = [
            f"{name},{hashlib.sha256(data).hexdigest()},http://127.0.0.1:{server.server_port}/{name}"
            for name, data in files.items()
        ]
        (tmp_path / "list.csv").write_text("\n".join(["file,sha256,url", *rows]), encoding="utf-8")
        monkeypatch.setenv("PRESCIENT_NB_SOURCES", str(tmp_path / "list.csv"))
        monkeypatch.setenv("PRESCIENT_NB_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("PRESCIENT_NB_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        return server

    yield serve
    server.shutdown()
    server.server_close()


def told(code):
    """All that a reader sees who runs this in a new Python."""
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    return (done.stdout + done.stderr).decode("utf-8", "replace")


FETCH = f"from prescient_nb.base.downloads import fetch; fetch({NAME!r})"


def test_the_first_use_says_what_it_fetches_and_the_second_nothing(mirror, tmp_path):
    server = mirror({NAME: CONTENTS})
    first = told(FETCH)
    assert f"Downloading file '{NAME}'" in first and f"127.0.0.1:{server.server_port}" in first
    assert str(tmp_path / "cache") in first and "/300k" in first
    assert told(FETCH) == "" and server.asked == [NAME]
    assert fetch(NAME).read_bytes() == CONTENTS


def test_a_failure_gives_its_cause_and_leaves_nothing(mirror, tmp_path):
    server = mirror({NAME: CONTENTS})
    server.breaks_at = 1000
    with pytest.raises(NotCachedError, match="the connection failed.*make data"):
        fetch(NAME)
    server.files, server.breaks_at = {}, None
    with pytest.raises(NotCachedError, match="the server answered 404"):
        fetch(NAME)
    server.files = {NAME: b"Sign in to use this network."}
    with pytest.raises(ValueError, match="does not match"):
        fetch(NAME)
    assert not list((tmp_path / "cache/study").iterdir())
    server.files = {NAME: CONTENTS}
    assert fetch(NAME).read_bytes() == CONTENTS


def test_a_damaged_copy_is_fetched_again_unless_offline(mirror, monkeypatch):
    server = mirror({NAME: CONTENTS})
    fetch(NAME).write_bytes(b"damaged")
    with monkeypatch.context() as offline, pytest.raises(NotCachedError, match="is damaged"):
        offline.setenv("PRESCIENT_NB_OFFLINE", "1")
        fetch(NAME)
    assert fetch(NAME).read_bytes() == CONTENTS and server.asked == [NAME, NAME]


def test_offline_announces_no_download(mirror, monkeypatch):
    server = mirror({NAME: CONTENTS})
    monkeypatch.setenv("PRESCIENT_NB_OFFLINE", "1")
    said = told(FETCH)
    assert "PRESCIENT_NB_OFFLINE=1" in said and "Downloading" not in said and not server.asked


def test_make_data_leaves_out_the_full_data(mirror):
    server = mirror({NAME: CONTENTS, "full/large.txt": b"large"})
    fetch_all()
    assert server.asked == [NAME]


def test_the_worm_guide_downloads_what_it_says(real_data, mirror):
    names = [name for name in data_cache().registry if not name.startswith("full/")]
    server = mirror({name: fetch(name).read_bytes() for name in names})
    said = told("import prescient_nb as pn; print(pn.datasets.packer2019().n_obs, 'cells')")
    assert said.startswith("1805 cells") and said.count("Downloading file") == 3
    assert round(sum(len(server.files[name]) for name in server.asked) / 1e6) == 2
