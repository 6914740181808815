"""Fail if the built site has a broken link, an outside host, a figure with no alt text, or raw TeX."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from scripts.finish_site import SITE, read_page

TEX = re.compile(r"\\(frac|sum|nabla|sigma|Psi|text|operatorname|mathrm|underbrace|qquad)\b")


def faults(site: Path) -> Iterator[str]:
    """Each thing that is wrong, after the name of its page."""
    site = site.resolve()
    pages = {path: read_page(path) for path in sorted(site.rglob("*.html"))}
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}

    def leads_somewhere(address: str, start: Path) -> bool:
        url = urlsplit(address)
        target = (start.parent / unquote(url.path)).resolve() if url.path else start
        target = target / "index.html" if target.is_dir() else target
        there = target.is_relative_to(site) and target.exists()
        return there and (not url.fragment or unquote(url.fragment) in anchors.get(target, ()))

    for path, page in pages.items():
        name = path.relative_to(site)
        for tag in page.select("[href], [src]"):
            address = tag.get("src") or tag.get("href", "")
            url = urlsplit(address)
            if url.netloc and tag.name != "a":
                yield f"{name} loads {address} from an outside host."
            elif not url.scheme and not url.netloc and not leads_somewhere(address, path):
                yield f"{name} has a broken link to {address}."
        for image in page.select("main img"):
            if not image.get("alt"):
                yield f"{name} has no alt text for {image['src']}."
            if not image.find_parent("a", class_="lightbox"):
                yield f"{name} cannot enlarge {image['src']}."
        for formula in page.select("span.math"):  # what pandoc leaves when it cannot read one
            yield f"{name} shows the TeX {formula.text}."

    for entry in json.loads((site / "search.json").read_text(encoding="utf-8")):
        if not leads_somewhere(entry["href"], site / "index.html"):
            yield f"The search has a broken link to {entry['href']}."
        if tex := TEX.search(entry["text"]):
            yield f"The search shows {tex[0]} for {entry['href']}."


if __name__ == "__main__":
    sys.exit("\n".join(faults(SITE)) or None)
