"""Tidy the built pages.

Quarto adds outside scripts to any page with a table, and no page needs them. nbdev prints each
type in a signature with its whole module path.
"""

import re
from pathlib import Path

SCRIPTS = r'<script[^>]*src="https://[^>]*></script>|<script[^>]*>define\(.jquery.*?</script>'
MODULES = (
    r"\b(anndata\._core|pandas\.core|matplotlib\.axes|scipy\.sparse)\.\w+\.(?=[A-Z]|csr_)"
    r"|\bprescient_nb(\.[a-z_]+)+\.(?=[A-Z])"
    r"|\b(collections\.abc|typing|__main__)\.(?=[A-Z])"
)

for page in (Path(__file__).parents[1] / "_docs").rglob("*.html"):
    text = re.sub(f"{SCRIPTS}|{MODULES}", "", page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")
