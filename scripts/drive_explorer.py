"""Use the explorer in JupyterLab under headless Chromium, and save the picture that chapter 7 shows.

Needs `pip install jupyterlab playwright`, and `chromium` on PATH.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from playwright.sync_api import Page, expect, sync_playwright

PICTURE = Path(__file__).parents[1] / "nbs/images/explorer.png"
CODE = """import prescient_nb as pn
adata = pn.synthetic.branching()
pn.prepare(adata, "day", "cell_type", verbose=False)
model = pn.fit(adata, growth_key="true_growth", verbose=False)
pn.explore(model, adata)"""


def use(page: Page) -> None:
    page.get_by_text("| Idle").wait_for(timeout=60_000)
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    widget = page.locator(".widget-vbox").first
    widget.locator("img").wait_for(timeout=120_000)
    for gene in ("Drvb1", "Drvb2", "Drvb3"):
        widget.get_by_placeholder("type a name").click()
        page.keyboard.type(gene)
        start = time.perf_counter()
        page.keyboard.press("Enter")
        expect(widget.locator("pre")).to_contain_text(f"'{gene}': 5.0")
        print(f"Adding {gene}: {time.perf_counter() - start:.2f} s")
    widget.locator("select").nth(1).select_option(label="Progenitor")
    expect(widget.locator("pre")).to_contain_text("Progenitor")
    widget.locator(".noUi-handle").nth(1).press("ArrowLeft")
    expect(widget.locator("pre")).to_contain_text("read_at=5.75")
    page.wait_for_timeout(500)
    widget.screenshot(path=PICTURE)


def main() -> None:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CODE)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, f"{folder}/explore.ipynb")
        command = [
            sys.executable,
            "-m",
            "jupyterlab",
            "--no-browser",
            "--ip=127.0.0.1",
            f"--port={port}",
        ]
        command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        command += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        environment = {**os.environ, "JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": folder}
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            for _ in range(120):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1400, "height": 1100})
                page.goto(f"http://127.0.0.1:{port}/lab/tree/explore.ipynb?token={token}")
                use(page)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
