"""How a single result shows in a notebook."""

from collections.abc import Mapping
from html import escape


def fields_html(fields: Mapping[str, object]) -> str:
    """A table with a row for each field that is not empty. A list takes a line for each item."""
    rows = []
    for name, value in fields.items():
        lines = value if isinstance(value, list) else [value]
        if cell := "<br>".join(escape(str(line)) for line in lines if line is not None):
            # The classes keep Jupyter from reading a post's dollar signs as mathematics.
            opening = '<td class="tex2jax_ignore mathjax_ignore" style="text-align: left">'
            rows.append(f"<tr><th>{escape(name)}</th>{opening}{cell}</td></tr>")
    return f"<table>{''.join(rows)}</table>"
