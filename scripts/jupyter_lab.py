"""A notebook in a real JupyterLab under headless Chromium, for tests, benchmarks and pictures.

Needs the `dev` extra, and `chromium` on PATH. The server listens on this machine only.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Locator, Page, expect, sync_playwright

PATIENCE = 240  # seconds for any one step, on a loaded machine
_FIT = 800  # and for the notebook to run, which may fit a model
_NOTEBOOK = "explore.ipynb"
_PANEL = "window.jupyterapp?.shell.currentWidget"
_QUIET_BROWSER = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@dataclass
class Lab:
    """The open notebook, and what a user does with the explorer in it."""

    page: Page
    folder: Path

    @property
    def explorer(self) -> Locator:
        return self.page.locator(".pn-explorer")

    def command(self, name: str, **arguments: Any) -> None:
        """Do what a menu item does, and wait for it."""
        script = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self) -> None:
        """Run the notebook until the explorer shows, or a cell fails."""
        self.page.wait_for_function(f"{_PANEL}?.sessionContext?.kernelDisplayStatus == 'idle'")
        self.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
        failure = self.page.locator(".jp-OutputArea-output", has_text="Traceback")
        self.explorer.locator(".pn-title").or_(failure).first.wait_for(timeout=1000 * _FIT)
        if failure.count():
            raise RuntimeError(failure.first.inner_text())

    def control(self, name: str) -> Locator:
        """The last box or dropdown of the class `pn-name`."""
        return self.explorer.locator(f".pn-{name} :is(input, select, textarea)").last

    def type_genes(self, *entries: str) -> None:
        """Type each entry and Enter, with no pause."""
        self.control("gene-box").click()
        self.page.keyboard.type("".join(f"{entry}\n" for entry in entries))

    def type_number(self, name: str, number: float) -> None:
        self.control(name).fill(str(number))
        self.control(name).press("Enter")

    def choose(self, name: str, beginning: str) -> None:
        """Pick the entry of a dropdown that begins with these words."""
        dropdown = self.control(name)
        entries = [
            each.replace("\xa0", " ") for each in dropdown.locator("option").all_inner_texts()
        ]
        dropdown.select_option(index=[each.startswith(beginning) for each in entries].index(True))

    def click(self, words: str) -> None:
        self.explorer.get_by_role("button", name=words, exact=True).click()

    def shows(self, words: str) -> None:
        """Wait until the result has these words, and nothing is being computed."""
        expect(self.explorer.locator(".pn-result")).to_contain_text(words)
        expect(self.explorer.locator(".pn-busy")).to_have_count(0)

    def reopen_without_kernel(self) -> dict[str, Any]:
        """Save the notebook, end its kernel, and load the page afresh. Returns what was saved."""
        self.command("docmanager:save")
        self.page.evaluate(f"async () => {{ await {_PANEL}.sessionContext.shutdown() }}")
        self.page.reload()
        return json.loads((self.folder / _NOTEBOOK).read_text(encoding="utf-8"))


@contextmanager
def _server(home: Path, folder: Path) -> Iterator[str]:
    """Run JupyterLab on a free port, with no settings but its own. Yields the notebook's address."""
    token, log = secrets.token_hex(), home / "server.log"
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--expose-app-in-browser"]
    command += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = {k: v for k, v in os.environ.items() if k not in ("TQDM_DISABLE", "MPLBACKEND")}
    environment |= {"JUPYTER_TOKEN": token, **dict.fromkeys(folders, str(home))}
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}', "utf-8")
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        deadline, port = time.monotonic() + PATIENCE, None
        while not port:
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start.\n{log.read_text('utf-8')}")
            time.sleep(0.1)
            for file in home.glob("jpserver-*.json"):
                with suppress(json.JSONDecodeError):  # it is still being written
                    port = json.loads(file.read_text("utf-8"))["port"]
        yield f"http://127.0.0.1:{port}/lab/tree/{_NOTEBOOK}?token={token}"
    finally:
        server.terminate()
        try:
            server.wait(PATIENCE)
        finally:
            server.kill()


@contextmanager
def notebook(*cells: str, width: int = 1400, height: int = 1400) -> Iterator[Lab]:
    """Open a new notebook with these cells of code."""
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "notebooks")
        folder.mkdir()
        home.mkdir()
        book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(book, folder / _NOTEBOOK)
        with _server(home, folder) as address, sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=_QUIET_BROWSER
            )
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(1000 * PATIENCE)
            expect.set_options(timeout=1000 * PATIENCE)
            page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
            page.goto(address)
            yield Lab(page, folder)
