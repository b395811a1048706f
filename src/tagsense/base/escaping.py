"""Users' text, escaped so that a terminal or a notebook shows it and does not act on it."""

import re
from collections.abc import Mapping
from html import escape

# C0 and C1 controls, line separators, and the overrides that reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]")
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def printable(text: str, keep: str = "\n\t") -> str:
    """Escape control characters other than those in `keep`. The escapes are JSON's, so JSON stays valid."""

    def spelled(found: re.Match[str]) -> str:
        return found[0] if found[0] in keep else _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}")

    return _CONTROLS.sub(spelled, text)


def fields_html(fields: Mapping[str, object]) -> str:
    """An HTML table with a row for each field that is not empty. A list takes a line for each item."""
    rows = []
    for name, value in fields.items():
        lines = value if isinstance(value, list) else [value]
        if cell := "<br>".join(escape(str(line)) for line in lines if line is not None):
            # The classes keep Jupyter from reading a post's dollar signs as mathematics.
            opening = '<td class="tex2jax_ignore mathjax_ignore" style="text-align: left">'
            rows.append(f"<tr><th>{escape(name)}</th>{opening}{cell}</td></tr>")
    return f"<table>{''.join(rows)}</table>"
