"""Words of one language: how common they are, where a phrase stands in a text, and the tag it makes."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from os.path import commonprefix
from typing import TYPE_CHECKING
from unicodedata import normalize

import polars as pl
import regex

from tagsense.text.frequencies import word_list
from tagsense.text.languages import language_code
from tagsense.text.normalize import SIGNS, fold, fold_all, strip_accents, strip_accents_all
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import Kind, Token, is_hashtag, split, tokenize

if TYPE_CHECKING:
    from babel import Locale

FUNCTION_WORD_ZIPF = 6.3  # "the", "of", "your"; "de", "la", "pour"
ALIKE = 0.5  # the `likeness` from which two names are taken to be related; a guess
LONGEST_TAG = 100
LONGEST_ACRONYM = 4
LEAST_SHARED = 2 / 3  # of a phrase's content words, for a loose match; a guess

Span = tuple[int, int]
_NOT_LETTER = regex.compile(r"[\W_]")
# Words that take an apostrophe before a vowel, which a tag cannot hold.
_ELIDED = {"fr": "[cdjlmnst]|qu", "it": "l|d|(?:de|a|da|ne|su)ll", "ca": "[dlmnst]"}
_WITHIN_PHRASE = regex.compile(r"[\p{Zs}'’-]*")


def plain(text: str) -> str:
    """Case-folded and without accents."""
    return strip_accents(fold(text))


def plain_all(texts: pl.Series) -> pl.Series:
    return strip_accents_all(fold_all(texts))


def likeness(first: str, second: str) -> float:
    """From 0 to 1, the share of characters that two names or links have in common."""
    return SequenceMatcher(None, plain(first[-190:]), plain(second[-190:])).ratio()


def split_by_case(tags: pl.Expr) -> pl.Expr:
    """`#StanleyCup` gives `Stanley Cup`. Unlike the segmenter, this needs no language."""
    return tags.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.replace_all(f"[{SIGNS}_]", " ")


def as_tag(term: str) -> str:
    """A tag without its sign. A term becomes one: `Fête de l'été` gives `FêteDeLÉté`."""
    words = regex.findall(r"[\p{L}\p{N}_][\w·・ー־׳״་༌〜～゠〃]*", normalize("NFC", term))
    return words[0] if len(words) == 1 else "".join(word[0].upper() + word[1:] for word in words)


def token_table(texts: pl.Series) -> pl.DataFrame:
    """A row for each token: `pair` (its text's row), `kind`, `text`, folded `key`, `start` and `end`."""
    tokens = tokenize(texts)
    strings = {"text": tokens.forms.gather(tokens.form), "key": tokens.form_keys.gather(tokens.form)}
    return pl.DataFrame(
        {"pair": tokens.post, "kind": tokens.kind, **strings, "start": tokens.start, "end": tokens.end}
    )


@cache
def locale_of(code: str) -> "Locale":
    """CLDR's names and formats for a language, or its neutral ones."""
    from babel import Locale, localedata

    bare = language_code(code)
    return Locale.parse(bare if localedata.exists(bare) else "root")


@cache
def _frequencies(code: str) -> dict[str, float]:
    """Zipf frequencies of everyday words (3 and up). Empty for a language that has no list."""
    listed = word_list(code, small=True)
    return dict(zip(listed["word"].to_list(), listed["zipf"].to_list(), strict=True))


class Language:
    """One language's word frequencies and segmenter, and the questions about words that they answer."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.words_in = lru_cache(1 << 16)(self._words_in)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.code)

    @property
    def frequencies(self) -> dict[str, float]:
        return _frequencies(self.code)

    def _words_in(self, tag: str) -> str:
        return self.join(self.segmenter.segment(tag))

    def phrases(self, tags: Sequence[str]) -> dict[str, list[str]]:
        """The words of the tags that are made of words.

        Others are codes (`#G7`, `#cdnpoli`), labels (`#Canada150`, `#WWD2027`) or rare names.
        """
        splits = self.segmenter.segment_many(tags).to_list() if tags else []
        return {tag: words for tag, words in zip(tags, splits, strict=True) if self._is_phrase(tag, words)}

    def _is_phrase(self, tag: str, words: list[str]) -> bool:
        spelled = [word for word in words if not word.isdecimal()]
        label = len(spelled) == 1 < len(words) or any(word.isdecimal() for word in words[1:-1])
        acronym = tag.isupper() and len(tag[1:]) <= LONGEST_ACRONYM
        if label or acronym or not spelled or len(tag) > LONGEST_TAG:
            return False
        initials = (w for w in spelled if len(w) <= (3 if w.isupper() and not tag.isupper() else 2))
        return all(map(self.knows, spelled)) and all(
            self.is_function_word(word) or word.upper() == word.lower() for word in initials
        )

    def as_words(self, tag: str, words: list[str] | None) -> str:
        """What an engine reads in place of a tag: its `phrases` words, or else a code's letters.

        Empty for a code such as `#ON`, which would be found again in any `on`.
        """
        if words:
            return self.join(words)
        code = tag[1:]
        shortest = 3 if code.isalpha() else 2
        return code if shortest <= len(code) < LONGEST_TAG else ""

    def join(self, words: Iterable[str]) -> str:
        """Words as a phrase, with the apostrophes that a tag cannot hold: `de l'eau`."""
        phrase, elided = " ".join(words), _ELIDED.get(self.code)
        return regex.sub(rf"(?i)\b({elided}) (?=[aeiouyhàâéèêîôœ])", r"\1'", phrase) if elided else phrase

    def title(self, words: list[str]) -> str:
        """`Day of the Girl`, without a final year, which a tag carries as it is."""
        words = without_year(words)
        if "".join(words).isupper():
            words = [word.lower() for word in words]
        rest = (w.lower() if self.is_function_word(w) else w[0].upper() + w[1:] for w in words[1:])
        return self.join([words[0][0].upper() + words[0][1:], *rest])

    def zipf(self, word: str) -> float:
        return self.frequencies.get(fold(word).replace("’", "'").strip("'"), 0.0)

    def knows(self, word: str) -> bool:
        return not self.frequencies or word.isdecimal() or self.zipf(word) > 0

    def is_function_word(self, word: str) -> bool:
        return not word.isdecimal() and (self.zipf(word) >= FUNCTION_WORD_ZIPF or word[-1] in "'’")

    def content_words(self, words: Sequence[str]) -> list[str]:
        return [word for word in words if not self.is_function_word(word)]

    def fills_out(self, full: str, short: str) -> bool:
        """Whether `full` is `short` with more small words."""
        more, fewer = (words_of(fold(phrase)) for phrase in (full, short))
        return len(more) > len(fewer) and self.content_words(more) == self.content_words(fewer)

    def find(self, phrases: Sequence[str], text: str, near: float = 0.0) -> Span | None:
        """Where one of `phrases` stands in `text`: letter for letter if it can be, else inflected, reordered
        or with other small words. Among equals, the nearest to `near`, a share of the text's length."""
        runs = _runs(text)
        for search in (_exact, self._loose):
            for phrase in phrases:
                found = [match for run in runs for match in search(words_of(phrase), run)]
                if found:
                    return min(found, key=lambda m: (-m[0], abs(m[1][0] / len(text) - near)))[1]
        return None

    def _loose(self, phrase: list[str], run: list[Token]) -> Iterator[tuple[float, Span]]:
        """Only windows with as many content words as the phrase, so that no tag covers half of its words."""
        wanted = [letters(word) for word in self.content_words(phrase)]
        content = [i for i, token in enumerate(run) if not self.is_function_word(token.text)]
        forms = [letters(run[i].text) for i in content]
        matches = [{w for w, word in enumerate(wanted) if _same_stem(word, form)} for form in forms]
        for at in range(len(content) - len(wanted) + 1 if wanted else 0):
            window = matches[at : at + len(wanted)]
            share = len(set().union(*window)) / len(wanted)
            if window[0] and window[-1] and share >= LEAST_SHARED:
                first, last = content[at], content[at + len(wanted) - 1]
                if first and letters(run[first - 1].text) == letters(phrase[0]) != wanted[0]:
                    first -= 1
                yield share, (run[first].start, run[last].end)


@lru_cache(1 << 16)
def letters(text: str) -> str:
    """Letters and digits alone, folded and without accents."""
    return _NOT_LETTER.sub("", plain(text))


def words_of(text: str) -> list[str]:
    return [token.text for token in split(text) if token.kind in (Kind.WORD, Kind.NUMBER)]


def without_year(words: list[str]) -> list[str]:
    return words[:-1] if words[-1].isdecimal() else words


def make_hashtag(phrase: str, like: str) -> str | None:
    """A phrase as one tag, each word with a capital. A single word follows the case of the tag `like`."""
    body = as_tag(phrase)
    if len(words_of(phrase)) == 1 and body and not body.isupper():
        body = (
            body.lower() if like.islower() else body.upper() if like.isupper() else body[0].upper() + body[1:]
        )
    return f"#{body}" if is_hashtag(body) else None


def _runs(text: str) -> list[list[Token]]:
    """Words that follow each other with nothing but spaces, hyphens or apostrophes between."""
    runs: list[list[Token]] = []
    for token in split(text):
        if token.kind in (Kind.WORD, Kind.NUMBER):
            if not runs or not _WITHIN_PHRASE.fullmatch(text, runs[-1][-1].end, token.start):
                runs.append([])
            runs[-1].append(token)
    return runs


def _exact(phrase: list[str], run: list[Token]) -> Iterator[tuple[float, Span]]:
    wanted, forms = letters("".join(phrase)), [letters(token.text) for token in run]
    for first in range(len(run) if wanted else 0):
        joined = ""
        for last in range(first, len(run)):
            joined += forms[last]
            if joined == wanted:
                yield 1.0, (run[first].start, run[last].end)
            if joined == wanted or not wanted.startswith(joined):
                break


def _same_stem(a: str, b: str) -> bool:
    inflected = a.isalpha() and len(commonprefix([a, b])) >= max(4, len(a) - 2, len(b) - 2)  # noqa: RUF071
    return a == b or inflected
