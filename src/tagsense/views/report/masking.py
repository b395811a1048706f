"""Take whatever points to a person or a post out of text that is to be passed on.

These patterns are wider than the tokeniser's on purpose: masking too much is the lesser fault.
"""

from pathlib import PureWindowsPath

import polars as pl
import regex

from tagsense.graph.graph import Graph
from tagsense.text.frequencies import word_list

_MASKS = (
    # A link to a post spells out its author and its id.
    (r"(?i)(https?://|ftp://|at://|\bwww\.|\b[\w-]+(\.[\w-]+)*\.[a-z]{2,}/)\S*", "[link]"),
    (r"[@＠][\w.-]+[@＠][\w.-]*\w", "@…"),
    (r"[A-Za-z0-9_.+-]*[A-Za-z0-9][@＠][\w-]+(\.[\w-]+)+", "[address]"),
    (r"[@＠]\w+([.@＠-]\w+)*", "@…"),
    (r"(?i)\b[\w-]+\.bsky\.social\b", "@…"),
    (r"\b\d{15,}\b", "[id]"),
)
_WORD = regex.compile(r"[#＃]?\w+")
_SIGN_AND_SERVER = r"^\W+|@.*|\.bsky\.social$|\W+$"
_SHORTEST_NAME = 3


class Privacy:
    """Keeps one corpus's authors out of its quotes, phrases, cluster names and file names."""

    def __init__(self, graph: Graph) -> None:
        authors = graph.posts.scan().select(pl.col("author").unique()).collect()["author"]
        self._handles = handles_among(authors, graph.lang)
        titles = graph.entities["title"]
        spells_handle = _squeezed(titles).is_in(_squeezed(self._handles).implode())
        personal = graph.entities["url"].is_null() & (spells_handle | (self.quotes(titles) != titles))
        self._phrases = titles.filter(personal).str.to_lowercase()
        self.private = (graph.entities["from_mention"] | personal).to_numpy()
        """Whether each entity is to be left out."""

    def quotes(self, texts: pl.Series) -> pl.Series:
        return mask(texts, self._handles)

    def cluster_names(self, names: pl.Series) -> pl.Series:
        """`Ana Quent, jazz (#sax)` becomes `jazz (#sax)`."""
        return mask(names, self._phrases).str.replace(r"^@…, |, @…( \()", "${1}")

    def file_name(self, path: str) -> str:
        """Folders are named after their user, and an export often after its account: `ana92_posts.csv`."""
        file = PureWindowsPath(path)
        named = pl.select(pl.lit(file.name.lower()).str.contains(pl.lit(self._handles), literal=True).any())
        return f"…{file.suffix}" if named.item() else self.quotes(pl.Series([file.name]))[0]


def handles_among(authors: pl.Series, lang: str) -> pl.Series:
    """The authors' names in lower case, less those that are everyday words, such as `nike` and `rose`."""
    names = authors.drop_nulls().str.to_lowercase().str.replace_all(_SIGN_AND_SERVER, "")
    names = names.filter(names.str.contains(r"\pL") & (names.str.len_bytes() >= _SHORTEST_NAME)).unique()
    everyday = pl.concat(word_list(each, small=True)["word"] for each in {lang, "en"})
    return names.filter(~names.is_in(everyday.implode()))


def mask(texts: pl.Series, handles: pl.Series | None = None) -> pl.Series:
    """`handles` are masked even where they are written with no sign."""
    for pattern, replacement in _MASKS:
        texts = texts.str.replace_all(pattern, replacement)
    if handles is None:
        return texts
    words = texts.str.extract_all(_WORD.pattern).explode().str.to_lowercase()
    first_words = handles.str.extract(_WORD.pattern, 0)
    names = pl.DataFrame({"first": first_words, "name": handles}).filter(first_words.is_in(words.implode()))
    by_first_word = dict(names.group_by("first").agg("name").iter_rows())
    return pl.Series(texts.name, [text and _unnamed(text, by_first_word) for text in texts], pl.String)


def _unnamed(text: str, by_first_word: dict[str, list[str]]) -> str:
    """By look-up, as one pattern of thousands of names is too slow."""
    kept, done = [], 0
    for word in _WORD.finditer(text):
        start = word.start()
        for name in sorted(by_first_word.get(word[0].lower(), ()), key=len, reverse=True):
            end = start + len(name)
            if start >= done and text[start:end].lower() == name and not text[end : end + 1].isalnum():
                kept.append(text[done:start])
                done = end
    return "@…".join([*kept, text[done:]])


def _squeezed(names: pl.Series) -> pl.Series:
    return names.str.to_lowercase().str.replace_all(r"[\W_]", "")
