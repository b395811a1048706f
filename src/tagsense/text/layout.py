"""A post's prologue, text and epilogue (Gotti, Langlais and Farzindar 2014, section 3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from tagsense.base.arrays import as_series
from tagsense.base.compiled import lean_kernel
from tagsense.text.characters import code_points
from tagsense.text.sites import DEFAULT_SITE, Site
from tagsense.text.tokens import Kind, Tokens, tokenize


class Region(IntEnum):
    PROLOGUE = 0
    INLINE = 1
    EPILOGUE = 2


@dataclass(frozen=True)
class Layout:
    """Three parts, each possibly empty, that concatenate to the post."""

    prologue: str
    text: str
    epilogue: str

    @property
    def offsets(self) -> tuple[int, int]:
        """Where the text and the epilogue begin, in code points."""
        return len(self.prologue), len(self.prologue) + len(self.text)


# A sentence cannot end on one of these, so the tag that follows is part of it.
LINKING_WORDS = {
    "en": "a an the to of in on at for from with by about and or my our your their this these "
    "is are via happy into during across",
    "fr": "à au aux de des du d' l' le la les un une en dans pour par sur avec chez et ou ce "
    "cette ces notre votre nos vos mon joyeux joyeuse bon bonne",
    "es": "el los las del al una con por para y nuestro nuestra feliz",
    "pt": "o os da do das dos na em um uma com e",
    "it": "il gli di della nel nella alla per buon buona",
    "de": "der die das dem den ein eine im am zum zur mit von für auf bei und frohe",
    "nl": "het een van voor met op bij naar",
    "any": ", & / +",
}

# What a token does in the layout. Words come first, so that `role <= _SHOUTED` tests for one.
_WORD, _CAPITALISED, _SHOUTED = range(3)
_TAG, _ATTACHMENT, _STOP, _SEPARATOR, _CLOSER, _OTHER = range(3, 9)
_PUNCTUATION = {
    _STOP: r"^[\p{Sentence_Terminal}:：]",
    _SEPARATOR: r"^[\p{Pd}|•>]",
    _CLOSER: r"""^[\p{Pe}\p{Pf}"']""",
}
_LIST_OF_TAGS = 3  # this many in a row are a list, even before a full stop


def layout(text: str, *, site: Site = DEFAULT_SITE) -> Layout:
    """Split a post into its prologue, text and epilogue.

    Args:
        text: One post.
        site: The site whose rule decides what a hashtag is.

    Returns:
        The three parts, each possibly empty, which concatenate to the post.

    Example:
        >>> layout("#Health: test for #radon. #safety")
        Layout(prologue='#Health: ', text='test for #radon.', epilogue=' #safety')
    """
    return layouts([text], site)[0]


def layouts(texts: pl.Series | Sequence[str], site: str = DEFAULT_SITE) -> list[Layout]:
    """`layout` for many posts at once."""
    column = as_series(texts)
    tokens = tokenize(column, site)
    first, last = _text_bounds(tokens, column)
    found = []
    for post, text in enumerate(column):
        begin = tokens.start[first[post]] if first[post] > tokens.offsets[post] else 0
        end = len(text)
        if last[post] < tokens.offsets[post + 1]:
            end = tokens.end[last[post] - 1] if last[post] > first[post] else begin
        found.append(Layout(text[:begin], text[begin:end], text[end:]))
    return found


def regions(tokens: Tokens, texts: pl.Series | Sequence[str]) -> np.ndarray:
    """The `Region` of each token of `tokenize(texts)`."""
    first, last = _text_bounds(tokens, as_series(texts))
    sizes = np.column_stack([first - tokens.offsets[:-1], last - first, tokens.offsets[1:] - last])
    return np.repeat(np.tile(np.array(list(Region), np.uint8), len(first)), sizes.ravel())


def _text_bounds(tokens: Tokens, texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """For each post, the first token of its text and the first of its epilogue."""
    first, last = np.empty((2, len(texts)), np.int64)
    role, links = _roles(tokens)[tokens.form], _links(tokens)[tokens.form]
    _split(role, links, _line_starts(tokens, texts), np.array(tokens.offsets), first, last)
    return first, last


def _roles(tokens: Tokens) -> np.ndarray:
    form, kind = pl.col("form"), pl.col("kind")
    role = (
        pl.when(kind.is_in([int(Kind.HASHTAG), int(Kind.MENTION)]))
        .then(_TAG)
        .when(kind.is_in([int(Kind.URL), int(Kind.EMAIL), int(Kind.EMOJI)]))
        .then(_ATTACHMENT)
        .when(kind == int(Kind.PUNCTUATION))
        .then(pl.coalesce(*(pl.when(form.str.contains(p)).then(r) for r, p in _PUNCTUATION.items()), _OTHER))
        .when(form.str.contains(r"^\p{Lu}{2,}$"))
        .then(_SHOUTED)
        .when(form.str.contains(r"^\p{Lu}"))
        .then(_CAPITALISED)
        .otherwise(_WORD)
    )
    forms = pl.DataFrame({"form": tokens.forms, "kind": tokens.form_kinds})
    return forms.select(role.cast(pl.UInt8)).to_series().to_numpy()


def _links(tokens: Tokens) -> np.ndarray:
    linking = " ".join(LINKING_WORDS.values()).split()
    return tokens.forms.str.to_lowercase().str.replace("’", "'").is_in(linking).to_numpy()


def _line_starts(tokens: Tokens, texts: pl.Series) -> np.ndarray:
    """Whether a line break comes before each token."""
    broken = np.flatnonzero(texts.str.contains("\n", literal=True).to_numpy())
    starts = np.zeros(len(tokens.start) + 1, np.bool_)
    if len(broken):
        points, offsets = code_points(texts.gather(broken))
        breaks = np.flatnonzero(points == ord("\n"))
        within = np.searchsorted(offsets, breaks, side="right") - 1
        position = (tokens.post.astype(np.int64) << 32) + tokens.start
        starts[np.searchsorted(position, (broken[within] << 32) + breaks - offsets[within])] = True
    return starts


@lean_kernel
def _split(
    role: np.ndarray,
    links: np.ndarray,
    new_line: np.ndarray,
    offsets: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> None:
    for post in range(len(first)):
        last[post] = _epilogue_start(role, links, new_line, offsets[post], offsets[post + 1])
        first[post] = _prologue_end(role, new_line, offsets[post], last[post])


@lean_kernel
def _epilogue_start(role: np.ndarray, links: np.ndarray, new_line: np.ndarray, low: int, high: int) -> int:
    """The tags, links and emoji after the last word, less those that its sentence needs."""
    cut = high
    while cut > low and role[cut - 1] > _SHOUTED:
        cut -= 1
    if cut > low:
        in_a_row = 0
        for i in range(cut, high):
            in_a_row = in_a_row + 1 if role[i] == _TAG else 0
            set_off = new_line[i] or role[i] == _ATTACHMENT or role[i] == _SEPARATOR
            if set_off or in_a_row == _LIST_OF_TAGS:
                break
            if role[i] == _STOP:
                cut = i + 1
                break
            if role[i] == _TAG and links[i - 1] and i <= cut + 1:
                cut = i + 1
        while cut < high and (role[cut] == _STOP or role[cut] == _CLOSER) and not new_line[cut]:
            cut += 1
    for i in range(cut, high):
        if role[i] == _TAG or role[i] == _ATTACHMENT:
            return cut
    return high


@lean_kernel
def _prologue_end(role: np.ndarray, new_line: np.ndarray, low: int, high: int) -> int:
    """Opening tags, set off by punctuation, a line break or the capital that starts the text."""
    cut = low
    tagged = False
    for i in range(low, high):
        if tagged:
            before = role[i - 1]
            set_off = _STOP <= before <= _SEPARATOR
            starts_text = role[i] == _CAPITALISED and _TAG <= before <= _ATTACHMENT
            if role[i] != _STOP and (new_line[i] or set_off or starts_text):
                cut = i
        if role[i] < _SHOUTED or (role[i] == _SHOUTED and cut > low):
            break
        tagged = tagged or role[i] == _TAG
    return cut
