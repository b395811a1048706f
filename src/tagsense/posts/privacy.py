"""What may be shown to others: the one set of rules for the page, the server and the exports.

The patterns are wider than the tokeniser's on purpose: masking too much is the lesser fault.
"""

from __future__ import annotations

import unicodedata
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
import regex

from tagsense.text.frequencies import word_list
from tagsense.text.normalize import run_together

if TYPE_CHECKING:
    from scipy.sparse import sparray

NO_POSTS_FILE, QUOTE_POSTS_FILE = "no-posts.txt", "quote-posts.txt"
SUBJECT_AUTHORS = 5  # a guess: a name that so many accounts use as a hashtag is a subject, as #Netflix is
_SHORTEST_HANDLE = 3  # bytes; or characters, for a name that is found inside a run of letters
_SHORTEST_PHONE = 7  # digits, as in 555-0132
_PHONE_FRAGMENT = r"\b\d{3,}[ -]\d{3}\b|\b\d{3}[ -]\d{3,}|\b\d\d \d\d \d\d\b"  # a phrase may cut a number

_AT = r"(?:[@＠]| ?[\[(]at[\])] ?)"
_MASKS = (
    # A link to a post spells out its author and its id.
    (r"(?i)(https?://|ftp://|at://|\bwww\.|\b[\w-]+(\.[\w-]+)*\.[a-z]{2,}/)\S*", "[link]"),
    (r"(^|\W)[@＠][\w.-]+[@＠][\w.-]*\w", "${1}@…"),
    (rf"(?i)\w(?:[\w.．+'’%&=-]*\w)?{_AT}[\w-]+([.．][\w-]+)+", "[address]"),
    (r"[@＠]\w+([.@＠-]\w+)*", "@…"),
    (r"(?i)\b[\w-]+\.bsky\.social\b", "@…"),
)
_GAP = r"[\p{Zs}\p{Pd}\p{Cf}−ー.．/()（）]"
_NUMBER = regex.compile(rf"[+＋]?[(（]?\d(?:{_GAP}{{0,3}}\d)+")
_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"[0-3]?\d"
_DATE = rf"(?:{_YEAR}[-./]{_DAY}[-./]{_DAY}|{_DAY}[-./]{_DAY}[-./](?:{_YEAR}|\d\d)|{_DAY}/{_DAY})"
_TIME = r"[0-2]?\d(?:\.[0-5]\d)?"
_AMOUNT = r"(?:[1-9]\d?(?:[ .]\d{3}){1,2}|[1-9]\d{0,2}(?:[ .]000)+)"
_JOIN = r"(?: ?[-/] ?|\.? \(?)"
_HARMLESS_NUMBER = regex.compile(
    rf"\(?(?:{_DATE}(?:{_JOIN}(?:{_DATE}|{_TIME})){{0,2}}|(?:{_DAY} )?{_YEAR}(?:{_JOIN}(?:{_YEAR}|{_DAY}))*"
    rf"|{_TIME} ?- ?{_TIME}|{_AMOUNT}(?: ?- ?{_AMOUNT})?)"
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"  # a name may touch the next word
_WORD = regex.compile(rf"[^\W{_UNSPACED}]+")
_LETTER = regex.compile(rf"[^\W_{_UNSPACED}]")
_SIGN_AND_SERVER = r"^\W+|@.*|\.bsky\.social$|\W+$"


class Privacy:
    """The rules, for one corpus.

    Args:
        posts: Every post, with `text`, `author` and `public`.
        hashtags: Each `hashtag` with the number of its `authors`.
        lang: The posts' main language. An author named like one of its everyday words is not masked.
    """

    def __init__(self, posts: pl.LazyFrame, hashtags: pl.DataFrame, lang: str) -> None:
        self._posts = posts.with_columns(pl.col("public").fill_null(True))
        self._hashtags = hashtags
        self._lang = lang

    @cached_property
    def public(self) -> np.ndarray:
        """Whether each post may be quoted."""
        return self._posts.select("public").collect().to_series().to_numpy()

    def in_public(self, uses: sparray) -> np.ndarray:
        """Whether each row of a matrix of hashtags or entities by posts has a public post."""
        return np.ones(uses.shape[0], bool) if self.public.all() else uses @ self.public.astype(np.int64) > 0

    def mask(self, texts: pl.Series) -> pl.Series:
        """Posts' texts without contact details, links and the authors' names."""
        return _mask_names(mask_contacts(texts), self._handles)

    def allows(self, phrases: pl.Series) -> np.ndarray:
        """Whether each hashtag, or phrase taken from the posts, may be shown.

        It may not if it names an author, holds a contact detail or a part of a phone number, or is found
        in non-public posts alone.
        """
        phrases = phrases.fill_null("")
        letters = _letters(phrases)
        contact = (self.mask(phrases) != phrases) | phrases.str.contains(_PHONE_FRAGMENT)
        personal = contact | letters.is_in(_letters(self._handles).implode())
        return ~(personal | letters.is_in(self._only_non_public(letters).implode())).to_numpy()

    def file_name(self, path: str) -> str:
        """Folders are named after their user, and an export often after its account: `ana92_posts.csv`."""
        file = PureWindowsPath(path)
        named = pl.select(pl.lit(file.name.lower()).str.contains(pl.lit(self._handles), literal=True).any())
        return f"…{file.suffix}" if named.item() else self.mask(pl.Series([file.name]))[0]

    @cached_property
    def _handles(self) -> pl.Series:
        """The authors' names in lower case, less everyday words (`rose`) and subjects (`netflix`)."""
        authors = self._posts.select(pl.col("author").drop_nulls().unique()).collect().to_series()
        names = authors.str.to_lowercase().str.replace_all(_SIGN_AND_SERVER, "")
        names = names.filter(names.str.contains(r"\pL") & (names.str.len_bytes() >= _SHORTEST_HANDLE))
        everyday = pl.concat(word_list(each, small=True)["word"] for each in {self._lang, "en"})
        subjects = _letters(self._hashtags.filter(pl.col("authors") >= SUBJECT_AUTHORS)["hashtag"])
        common = names.is_in(everyday.implode()) | _letters(names).is_in(subjects.implode())
        return names.filter(~common).unique()

    def _only_non_public(self, letters: pl.Series) -> pl.Series:
        if self.public.all():
            return letters.clear()
        suspects = self._found(letters.filter(letters != "").unique(), ~pl.col("public"))
        return suspects.filter(~suspects.is_in(self._found(suspects, pl.col("public")).implode()))

    def _found(self, letters: pl.Series, among: pl.Expr) -> pl.Series:
        if letters.is_empty():
            return letters
        texts = _letters(self._posts.filter(among).select("text").collect().to_series())
        return texts.str.extract_many(letters.implode(), overlapping=True).explode().drop_nulls().unique()


def mask_contacts(texts: pl.Series) -> pl.Series:
    """Replace links, e-mail addresses, @handles, and numbers long enough for a phone, a card or an id."""
    for pattern, replacement in _MASKS:
        texts = texts.str.replace_all(pattern, replacement)
    rows = texts.str.contains(rf"\d(?:{_GAP}{{0,3}}\d){{{_SHORTEST_PHONE - 1}}}").arg_true()

    def masked(found: regex.Match) -> str:
        return "[number]" if _is_contact(found[0]) else found[0]

    return texts.scatter(
        rows, pl.Series([_NUMBER.sub(masked, text) for text in texts[rows]], dtype=pl.String)
    )


def quotes_allowed(folder: Path, asked: bool | None = None) -> bool:
    """Whether to quote posts: as `asked`, or else as was last chosen for the analysis in `folder`."""
    if asked is not None:
        return asked
    if (folder / NO_POSTS_FILE).exists():
        return False
    return (folder / QUOTE_POSTS_FILE).exists() or not _page_lacks_quotes(folder)


def remember_quotes(folder: Path, allowed: bool | None) -> None:
    """Keep the choice beside the stored generations, so that it outlasts `add`, `refit` and `analyze`."""
    allowed = quotes_allowed(folder, allowed)
    for name, is_needed, what in (
        (NO_POSTS_FILE, not allowed, "no post"),
        (QUOTE_POSTS_FILE, allowed and _page_lacks_quotes(folder), "the posts"),
    ):
        if is_needed:
            note = f"While this file is here, tagsense's page and server quote {what} of this analysis.\n"
            (folder / name).write_text(note, encoding="utf-8")
        else:
            (folder / name).unlink(missing_ok=True)


def _page_lacks_quotes(folder: Path) -> bool:
    """In format 1, the only record of the choice."""
    page = folder / "report.html"
    return page.is_file() and b'"quotes":false' in page.read_bytes()


def _is_contact(number: str) -> bool:
    """Any long run of digits, unless it reads as dates, years, times or a round amount."""
    plain = "".join(str(unicodedata.digit(sign, sign)) for sign in unicodedata.normalize("NFKC", number))
    plain = regex.sub(r"[\p{Pd}−ー]", "-", plain)
    return sum(map(str.isdigit, plain)) >= _SHORTEST_PHONE and not _HARMLESS_NUMBER.fullmatch(plain)


def _mask_names(texts: pl.Series, names: pl.Series) -> pl.Series:
    """By look-up of each word, as one pattern of thousands of names is too slow."""
    unspaced = names.str.contains(f"[{_UNSPACED}]")
    whole = names.filter(unspaced & (names.str.len_chars() >= _SHORTEST_HANDLE)).to_list()
    if whole:
        longest_first = sorted(whole, key=len, reverse=True)
        texts = texts.str.replace_many(longest_first, ["@…"], ascii_case_insensitive=True, leftmost=True)
    names = names.filter(~unspaced)
    words = texts.str.to_lowercase().str.extract_all(_WORD.pattern)
    first_words = names.str.extract(_WORD.pattern, 0)
    used = pl.DataFrame({"first": first_words, "name": names}).filter(
        first_words.is_in(words.explode().implode())
    )
    by_first_word = dict(used.group_by("first").agg("name").iter_rows())
    rows = words.list.eval(pl.element().is_in(used["first"].implode())).list.any().arg_true()
    masked = pl.Series([_without_names(text, by_first_word) for text in texts[rows]], dtype=pl.String)
    return texts.clone().scatter(rows, masked)


def _without_names(text: str, by_first_word: dict[str, list[str]]) -> str:
    kept, done = [], 0
    for word in _WORD.finditer(text):
        start = word.start()
        for name in sorted(by_first_word.get(word[0].lower(), ()), key=len, reverse=True):
            end = start + len(name)
            if start >= done and text[start:end].lower() == name and not _LETTER.match(text, end):
                kept.append(text[done:start].removesuffix("#"))
                done = end
    return "@…".join([*kept, text[done:]])


def _letters(texts: pl.Series) -> pl.Series:
    return run_together(texts.str.normalize("NFKC"))
