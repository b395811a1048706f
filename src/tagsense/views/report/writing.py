"""The report: the explorer page with everything that it shows inside it."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.explorer import Explorer

if TYPE_CHECKING:
    from tagsense.analysis import Analysis

_FRAME = (
    '<iframe title="A map of hashtags" style="width:100%;height:720px;border:1px solid #8884" '
    'sandbox="allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox" '
    'srcdoc="{}"></iframe>'
)


def write_report(
    analysis: Analysis,
    path: str | Path,
    posts: bool = True,
    *,
    topics: Sequence[str] | str | None = None,
    k: int | None = None,
) -> Path:
    """Write one HTML file that needs no network. With `posts=False` it quotes none."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise TagsenseError(f"cannot write a report to {path}: end its name in .html")
    with whole_file(path) as draft:
        draft.write_bytes(Explorer(Atlas(analysis, topics, k), posts).report().encode())
    return path


def notebook_html(analysis: Analysis, posts: bool = True) -> str:
    """The report in a frame, which keeps its styles and scripts apart from the notebook's."""
    report = Explorer(Atlas(analysis), posts).report()
    return _FRAME.format(escape(report, quote=False).replace('"', "&#34;"))
