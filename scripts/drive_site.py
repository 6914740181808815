"""Use the built site in headless Chromium, as on a phone. Needs `chromium` on PATH.

It fails if anything on a page is cut off, if a page asks an outside host for anything, or if the
search does not put a call's entry first. Arguments name the pages to visit; by default all.
"""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import Page, Route, sync_playwright

from scripts.finish_site import REFERENCE, SITE

PHONE = {"width": 390, "height": 844}
SEARCHES = (
    "pn.fit",
    "pn.fates",
    "pn.dose_response",
    "pn.pl.cells",
    "pn.datasets.paul2015",
    "prepare",
)
CUT_OFF = """async () => {
  document.querySelectorAll("details").forEach((folded) => (folded.open = true));
  await new Promise((done) => setTimeout(done, 50));
  const edge = Math.min(innerWidth, document.querySelector("main").getBoundingClientRect().right);
  const cut = [...document.querySelectorAll("main :is(table, td, math, math > *, img, pre, p)")].filter((part) => {
    const box = part.getBoundingClientRect();
    return box.left < -1 || box.right > edge + 2 || (part.matches("pre, p") && part.scrollWidth > part.clientWidth + 2);
  });
  const small = [...document.querySelectorAll("main math")].filter((part) => parseInt(part.style.fontSize) < 60);
  const about = (part) => `${part.localName} "${part.textContent.trim().replace(/\\s+/g, " ").slice(0, 50)}"`;
  return [...cut.map((part) => `cuts off ${about(part)}`), ...small.map((part) => `shrinks ${about(part)} too far`)];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def first_hit(page: Page, query: str) -> str:
    box = page.locator(".aa-Input:visible")
    box.fill("")
    page.locator(".search-result-link").first.wait_for(state="hidden")
    box.fill(query)
    return page.locator(".search-result-link").first.get_attribute("href") or ""


def faults(page: Page, home: str, names: list[str]) -> Iterator[str]:
    outside: list[str] = []

    def refuse(route: Route) -> None:
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(home), refuse)
    page.goto(f"{home}index.html")
    for query in SEARCHES:
        address, entry = first_hit(page, query), "pn." + query.removeprefix("pn.")
        if REFERENCE not in address or not address.endswith(f"#{entry}"):
            yield f"A search for {query} finds {address} first."
    page.set_viewport_size(PHONE)
    for name in names:
        page.goto(home + name)
        yield from (f"{name} {fault}." for fault in page.evaluate(CUT_OFF))
    yield from (f"A page asks for {url}." for url in outside)


def main() -> None:
    names = sys.argv[1:] or sorted(p.relative_to(SITE).as_posix() for p in SITE.rglob("*.html"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE))
    Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        found = list(faults(browser.new_page(), f"http://127.0.0.1:{server.server_port}/", names))
    print(f"Visited {len(names)} pages at {PHONE['width']} px.")
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
