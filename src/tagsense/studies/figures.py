"""Figures for a paper, each drawn with matplotlib from the rows of a result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.outputs import whole_file
from tagsense.base.progress import counted, warn
from tagsense.studies.periods import period_labels, unit_of
from tagsense.studies.uses import first_of_each
from tagsense.tables.arguments import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

FORMATS = (".svg", ".png", ".pdf")
WIDTH = 7.0  # inches, the text width of a journal's page
# Okabe and Ito's colours for colour-blind readers, with Tol's wine for their yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255")
_LINES = ("-", "--", "-.", ":")
_MARKERS = "osD^v<>p"
_GREY = "#BBBBBB"
_MOST_PANELS = 8
_MOST_ROWS = 48
_MOST_BURSTS = 30
_MOST_LABELS = 150
_LEGEND_WIDTH = 96  # characters
_STYLE: dict[Any, object] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "date.converter": "concise",
    "text.parse_math": False,  # a $ in a label is a dollar
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 300,
    "svg.hashsalt": "tagsense",
}


def plot_trends(
    rows: pl.DataFrame, path: FilePath | None = None, *, y: Literal["share", "posts", "authors"] = "share"
) -> Figure:
    """Draw lines over time. With groups, each hashtag gets a panel and each group a line.

    Args:
        rows: From `Analysis.trends`.
        path: A .svg, .png or .pdf file to write.
        y: The column to draw.

    Returns:
        The matplotlib figure, to show or to change.

    Example:
        >>> figure = tagsense.plot_trends(analysis.trends(["#nba", "#nfl"]), "trends.svg")
    """
    from matplotlib.ticker import MaxNLocator

    _check(rows, "trends", "period", "total", y)
    name = next(column for column in ("hashtag", "topic", "name") if column in rows.columns)
    rows = rows.with_columns(label=pl.format("#{}" if name == "hashtag" else "{}", name))
    line = "group" if "group" in rows.columns else "label"
    panels = _largest(rows, "label", _MOST_PANELS) if line == "group" else [None]
    lines = _largest(rows, line, len(COLOURS))
    # The share of a handful of posts, as at the thin start of an export, would dwarf the rest.
    thin = pl.col("total") < pl.min_horizontal(20, pl.col("total").median().over(line) / 5)
    is_cut = y == "share" and rows.select((thin & (pl.col("total") > 0)).any()).item()
    rows = rows.with_columns(share=pl.when(~thin).then("share"))
    with _figure(
        path, 1.5 + 1.7 * len(panels) + 0.3 * len(lines) / _columns(lines), [*rows["label"].unique(), *lines]
    ) as figure:
        every = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, panel in zip(every, panels, strict=True):
            shown = rows if panel is None else rows.filter(label=panel)
            for number, value in enumerate(lines):
                points = shown.filter(pl.col(line) == value)
                style = {
                    "color": COLOURS[number],
                    "linestyle": _LINES[number % len(_LINES)],
                    "linewidth": 1.4,
                    "clip_on": False,
                    "in_layout": False,
                    "zorder": 3,
                }
                marker = _MARKERS[number] if len(points) <= 60 else ""
                axes.plot(points["period"].to_numpy(), points[y].to_numpy(), marker=marker, ms=3, **style)
            axes.set(title=panel, ylabel="Share of posts" if y == "share" else y.capitalize(), ylim=(0, None))
            axes.grid(axis="y")
            if y == "share":
                axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
            else:
                axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        note = ". Periods with very few posts are not drawn" if is_cut else ""
        starts = rows["period"].unique().sort()
        unit = unit_of(starts)
        if unit and len(starts) <= 8:
            axes.set_xticks(
                starts.to_numpy(), [label.replace(", ", "\n") for label in period_labels(starts, unit)]
            )
        axes.set_xlabel(f"{(unit or 'date').capitalize()} (UTC){note}")
        figure.legend(axes.lines, _wrapped(lines), loc="outside upper center", ncols=_columns(lines))
    return figure


def plot_bursts(rows: pl.DataFrame, path: FilePath | None = None) -> Figure:
    """Draw the strongest 30 bursts on a timeline, coloured by strength.

    Args:
        rows: From `Analysis.bursts`.
        path: A .svg, .png or .pdf file to write.

    Returns:
        The matplotlib figure, to show or to change.

    Example:
        >>> figure = tagsense.plot_bursts(analysis.bursts(), "bursts.svg")
    """
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    rows = rows.drop_nulls({"start"} & set(rows.columns))  # the rows of unknown hashtags
    _check(rows, "bursts", "hashtag", "start", "end", "strength")
    _warn_if_cut(len(rows), _MOST_BURSTS, "strongest bursts")
    rows = rows.top_k(_MOST_BURSTS, by="strength").sort("start", "hashtag")
    tags = rows["hashtag"].unique(maintain_order=True).to_list()
    ends = rows["end"] + timedelta(days=1 if rows["end"].dtype == pl.Date else 0)
    scale = ScalarMappable(Normalize(0, rows["strength"].to_numpy().max()), colormaps["viridis_r"])
    with _figure(path, 1.7 + 0.2 * len(tags), tags) as figure:
        axes = figure.subplots()
        places, colours = list(map(tags.index, rows["hashtag"])), scale.to_rgba(rows["strength"].to_numpy())
        starts = rows["start"].to_numpy()
        # The edge keeps a burst of one day in sight on an axis of years.
        axes.barh(
            places, ends.to_numpy() - starts, 0.55, starts, color=colours, edgecolor=colours, linewidth=2
        )
        axes.use_sticky_edges = False
        axes.set_yticks(range(len(tags)), [f"#{tag}" for tag in tags])
        axes.set(xlabel="Date (UTC)", ylabel="Hashtag", ylim=(len(tags) - 0.4, -0.6))
        axes.grid()
        label = "Strength (log-likelihood ratio)"
        figure.colorbar(scale, ax=axes, label=label, location="top", shrink=0.5, aspect=30, fraction=0.1)
    return figure


def plot_contrast(rows: pl.DataFrame, path: FilePath | None = None) -> Figure:
    """Draw each group's hashtags or words as odds ratios, with their 95% intervals.

    Args:
        rows: From `Analysis.contrast`.
        path: A .svg, .png or .pdf file to write.

    Returns:
        The matplotlib figure, to show or to change.

    Example:
        >>> figure = tagsense.plot_contrast(analysis.contrast("city"), "contrast.svg")
    """
    from matplotlib.ticker import LogLocator, NullFormatter

    _check(rows, "contrast", "group", "hashtag", "odds_ratio", "low", "high")
    groups, of_words = _largest(rows, "group", len(COLOURS)), "word" in rows.columns
    rows = rows.filter(pl.col("group").is_in(groups))
    shown = first_of_each(rows, "group", _MOST_ROWS // len(groups)).with_row_index("place")
    _warn_if_cut(len(rows), len(shown), "most marked rows")
    labels = (shown["word"] if of_words else "#" + shown["hashtag"]).to_list()
    with _figure(path, 1.2 + 0.19 * len(shown), [*labels, *groups, shown["hashtag"][0]]) as figure:
        axes, handles = figure.subplots(), []
        for number, group in enumerate(groups):
            place, ratio, low, high = shown.filter(group=group).select("place", "odds_ratio", "low", "high")
            axes.hlines(place, low, high, color=COLOURS[number], linewidth=1.2)
            handles += axes.plot(ratio, place, _MARKERS[number], color=COLOURS[number], ms=4.5)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xscale="log", ylim=(len(labels) - 0.4, -0.6))
        axes.set_ylabel(f"Word used with #{shown['hashtag'][0]}" if of_words else "Hashtag")
        axes.set_xlabel(f"Odds ratio against the other groups, by {shown['unit'][0]} (95% interval)")
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if shown["high"].to_numpy().max() < 3000 else (1,))
        )
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(axis="x")
        figure.legend(handles, _wrapped(groups), loc="outside upper center", ncols=_columns(groups))
    return figure


def plot_map(rows: pl.DataFrame, path: FilePath | None = None) -> Figure:
    """Draw the map of hashtags. The eight largest clusters are coloured, and as many tags named as fit.

    Args:
        rows: From `Analysis.map`.
        path: A .svg, .png or .pdf file to write.

    Returns:
        The matplotlib figure, to show or to change.

    Example:
        >>> figure = tagsense.plot_map(analysis.map(), "map.svg")
    """
    _check(rows, "map", "spelling", "x", "y", "name", "posts")
    rows = rows.with_columns(pl.col("name").fill_null("")).sort("posts", descending=True, maintain_order=True)
    names = _by_size(rows.filter(pl.col("name") != ""), "name")[: len(COLOURS)]
    labels = ("#" + rows["spelling"].head(_MOST_LABELS)).to_list()
    most = rows["posts"][0]
    with _figure(path, WIDTH + 0.6, [*labels, *names]) as figure:
        axes, handles = figure.subplots(), {}
        parts = [(name, rows.filter(name=name), COLOURS[at], _MARKERS[at]) for at, name in enumerate(names)]
        for name, part, colour, marker in [
            *parts,
            ("Other", rows.filter(~pl.col("name").is_in(names)), _GREY, "o"),
        ]:
            if len(part):
                areas = 9 + 160 * np.sqrt(part["posts"].to_numpy() / most)
                axes.scatter(part["x"], part["y"], areas, colour, marker=marker, alpha=0.6, linewidths=0)
                handles[name] = axes.plot([], [], marker, color=colour, alpha=0.6)[0]
        axes.set(xticks=[], yticks=[], xlabel="t-SNE dimension 1", ylabel="t-SNE dimension 2")
        axes.margins(0.08)
        title = "Cluster. Larger marks have more posts; near ones are near in meaning."
        figure.legend(
            list(handles.values()), _wrapped(handles), loc="outside lower center", ncols=2, title=title
        )
        figure.draw_without_rendering()
        _label_without_overlap(axes, zip(labels, rows["x"], rows["y"], strict=False))
    return figure


def is_figure(path: FilePath | None) -> bool:
    return path is not None and Path(path).suffix.lower() in FORMATS


@contextmanager
def _figure(path: FilePath | None, height: float, labels: list[str]) -> Iterator[Figure]:
    """A figure in the house style, with fonts for the labels, which is written once it is drawn."""
    import warnings

    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if path is not None and not is_figure(path):
        raise TagsenseError(f"cannot draw to {path}: its name must end in {', '.join(FORMATS)}")
    with rc_context(_STYLE | {"font.family": _fonts_for("".join(labels))}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `_fonts_for` has said so, once
        figure = Figure((WIDTH, height), layout="constrained")
        yield figure
        if path is not None:
            format = Path(path).suffix.lower()[1:]
            undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
            with whole_file(Path(path)) as draft:
                figure.savefig(draft, format=format, metadata=undated)


def _fonts_for(text: str) -> list[str]:
    """matplotlib's own font, and then whichever installed ones hold the characters that it lacks."""
    from matplotlib import font_manager

    families: list[str] = []
    missing = {ord(character) for character in text if character.isprintable()}
    upright = (
        font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)
    )
    names = {font.name for font in upright if "Last Resort" not in font.name}
    for name in sorted(names, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
        held = {code for code in missing if font.get_char_index(code)}
        if held or not families:
            families.append(name)
        if not (missing := missing - held):
            return families
    lacking = "".join(map(chr, sorted(missing)[:20]))
    warn(f"No installed font has {lacking}, so the figure shows boxes: install a Noto font for that script.")
    return families


def _label_without_overlap(axes: Axes, labels: Iterable[tuple[str, float, float]]) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=1.5, foreground="white")]
    boxes: list[Bbox] = []
    for label, x, y in labels:
        text = axes.text(x, y, label, ha="center", va="center", size=7, path_effects=halo, in_layout=False)
        box = text.get_window_extent().padded(1.5)
        if box.count_overlaps(boxes) or not (axes.bbox.containsx(box.x0) and axes.bbox.containsx(box.x1)):
            text.remove()
        else:
            boxes.append(box)


def _wrapped(labels: Iterable[str]) -> list[str]:
    return [fill(label, _LEGEND_WIDTH // 2 - 6, max_lines=2, placeholder=" …") for label in labels]


def _columns(labels: list[str]) -> int:
    return int(np.clip(_LEGEND_WIDTH // (max(map(len, labels)) + 8), 2, 5))


def _check(rows: pl.DataFrame, result: str, *columns: str) -> None:
    if missing := [name for name in columns if name not in rows.columns]:
        raise TagsenseError(f"these are not the rows of {result}: they have no {', '.join(missing)}")
    if rows.is_empty():
        raise TagsenseError(f"{result} found nothing, so there is nothing to draw")


def _by_size(rows: pl.DataFrame, column: str) -> list[str]:
    sizes = rows.group_by(column, maintain_order=True).agg(pl.col("posts").sum())
    return sizes.sort("posts", descending=True, maintain_order=True)[column].to_list()


def _largest(rows: pl.DataFrame, column: str, count: int) -> list[str]:
    """The values with the most posts, in the rows' own order."""
    ranked = _by_size(rows, column)
    _warn_if_cut(len(ranked), count, "largest groups" if column == "group" else "most used")
    return [value for value in rows[column].unique(maintain_order=True) if value in ranked[:count]]


def _warn_if_cut(count: int, most: int, what: str) -> None:
    if count > most:
        warn(f"The figure shows the {most} {what}, and leaves out {counted(count - most, 'other')}.")
