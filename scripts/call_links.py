"""Link the names of public calls to their entries in the reference."""

import inspect
import re
from collections.abc import Collection
from functools import cache

from scripts.reference import described, public_calls

# Fenced code, headings and links come first, so that a name inside one is passed over.
PIECES = re.compile(
    r"^```.*?^```|^#+ [^\n]*|\[[^\[\]]*\]\([^)]*\)|`(?P<name>[\w.]+)(\([^`\n]*\))?`|`[^`]*`",
    re.MULTILINE | re.DOTALL,
)


@cache
def _spellings(module: str) -> dict[str, str]:
    """Each way to write a call on the page that exports `module`, and the call's full name."""
    calls = public_calls()
    arguments = {name for call in calls.values() for name in described(call)}
    spellings = {}
    for full, call in calls.items():
        short, bare = full.removeprefix("pn."), call.__name__
        if "." in short:
            spellings[short] = spellings[short.replace("Model.", "model.")] = full
        # Plots and methods have plain words for names, or those of the calls that they draw.
        plain = short.startswith("pl.") or (inspect.isfunction(call) and "." in call.__qualname__)
        if bare not in arguments and call.__module__ == module:
            spellings[bare] = full
        elif bare not in arguments and not plain:
            spellings.setdefault(bare, full)
        spellings[full] = full
    return spellings


def linked(markdown: str, reference: str, module: str = "", inner: Collection[str] = ()) -> str:
    """The text with its links. `inner` names what the page itself defines for the library's use."""

    def link(piece: re.Match) -> str:
        full = _spellings(module).get(piece["name"])
        if full is None or piece["name"] in inner:
            return piece[0]
        return f"[{piece[0]}]({reference}#{full.lower()})"

    return PIECES.sub(link, markdown)
