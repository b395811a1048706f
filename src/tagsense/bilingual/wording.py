"""Words of one language: how common they are, where a phrase stands in a text, and the tag it makes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from os.path import commonprefix

import regex

from tagsense.bilingual.spelling import as_tag, plain
from tagsense.text.frequencies import word_list
from tagsense.text.hashtags import fold
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import Kind, Token, is_hashtag, split

FUNCTION_WORD_ZIPF = 6.3  # "the", "of", "your"; "de", "la", "pour"
LEAST_SHARED = 2 / 3

Span = tuple[int, int]
_NOT_LETTER = regex.compile(r"[\W_]")
_ELISION = regex.compile(r"(?i)\b([cdjlmnst]|qu) (?=[aeiouyhàâéèêîôœ])")
_WITHIN_PHRASE = regex.compile(r"[\p{Zs}'’-]*")


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self.words_in = lru_cache(1 << 16)(self._words_in)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.code)

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Zipf frequencies of everyday words (3 and up). Empty for a language that has no list."""
        listed = word_list(self.code, small=True)
        return dict(zip(listed["word"].to_list(), listed["zipf"].to_list(), strict=True))

    def _words_in(self, tag: str) -> str:
        return " ".join(self.segmenter.segment(tag))

    def join(self, words: Iterable[str]) -> str:
        """Words as a phrase, with the apostrophes that a tag cannot hold: `de l'eau`."""
        return _ELISION.sub(lambda m: f"{m[1]}'" if self.is_function_word(m[1]) else m[0], " ".join(words))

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
        wanted = [_letters(word) for word in self.content_words(phrase)]
        content = [i for i, token in enumerate(run) if not self.is_function_word(token.text)]
        forms = [_letters(run[i].text) for i in content]
        matches = [{w for w, word in enumerate(wanted) if _same_stem(word, form)} for form in forms]
        for at in range(len(content) - len(wanted) + 1 if wanted else 0):
            window = matches[at : at + len(wanted)]
            share = len(set().union(*window)) / len(wanted)
            if window[0] and window[-1] and share >= LEAST_SHARED:
                first, last = content[at], content[at + len(wanted) - 1]
                if first and _letters(run[first - 1].text) == _letters(phrase[0]) != wanted[0]:
                    first -= 1
                yield share, (run[first].start, run[last].end)


@lru_cache(1 << 16)
def _letters(text: str) -> str:
    """Letters and digits alone, folded and without accents."""
    return _NOT_LETTER.sub("", plain(text))


def words_of(text: str) -> list[str]:
    return [token.text for token in split(text) if token.kind in (Kind.WORD, Kind.NUMBER)]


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
    wanted, forms = _letters("".join(phrase)), [_letters(token.text) for token in run]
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
