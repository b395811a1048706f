"""Find what a hashtag's words became in a translated sentence, and put the hashtag there.

The engine first translates the sentence as plain words, so that its hashtags cannot make it worse. Where the
words came out otherwise than the hashtag to be written, the sentence is translated again with that hashtag's
own words. The second translation is taken if it differs only in articles and endings. If not, it still shows
by comparison which words of the first to replace.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import regex

from tagsense.bilingual.translation.placeholders import SYMBOL, Held
from tagsense.bilingual.wording import Language, letters
from tagsense.text.tokens import Kind

# Put before foreign words, it makes an engine choose their article.
_ARTICLES = {"en": "the"}
_STEM = 3  # letters, so that `bon` and `bonne` are one word
_EXTRA_WORDS = 1  # content words that a translation may have beyond its source's
_UNIT = regex.compile(rf"{SYMBOL.pattern}|\w+(?:-\w+)*['’]?|[^\w\s]")


@dataclass
class Promotion:
    """One sentence's translation, while its hashtags and set terms are being placed."""

    text: str
    parts: dict[str, tuple[Held, float]]
    """By symbol, with how far into the source sentence each stands."""
    source: Language
    target: Language
    missing: list[str] = field(default_factory=list)
    reworded: list[str] = field(default_factory=list)
    """Placed, but over other words than its own, which the words around it may not agree with."""

    def __post_init__(self) -> None:
        for symbol, (held, near) in [*self.parts.items()]:
            span = self.target.find((held.wanted, *held.expected), self.text, near)
            if span is None:
                self.missing.append(symbol)
            elif held.proposal is None:  # a set term that is there already stays as it is inflected
                del self.parts[symbol]
            else:
                found = self.text[span[0] : span[1]]
                held.proposal = held.proposal.found_as(found)
                self.text = self.text[: span[0]] + symbol + self.text[span[1] :]
                if held.proposal.is_translated and not self._starts_alike(found, held.wanted):
                    self.reworded.append(symbol)

    def rewordings(self) -> Iterator[dict[str, str]]:
        """What to write for some symbols in the next translation, for as long as one is needed."""
        article = _ARTICLES.get(self.source.code)
        for prefix in ("", f"{article} ") if article else ("",):
            if open_ := self.missing + self.reworded:
                yield {symbol: prefix + self.parts[symbol][0].wanted for symbol in open_}
        if self.missing:  # a placeholder, which any engine copies
            yield {symbol: f"X{number}" for number, symbol in enumerate(self.missing, 71)}

    def compare(self, other: str, rewording: dict[str, str]) -> None:
        """Learn from the translation of a rewording."""
        agrees = True
        for symbol, (held, near) in self.parts.items():
            asked = rewording.get(symbol, held.wanted)
            phrases = (held.wanted, *held.expected) if asked.endswith(held.wanted) else (asked,)
            if (span := self.target.find(phrases, other, near)) is None:
                return
            found = other[span[0] : span[1]]
            agrees &= self._starts_alike(found, held.wanted) or (
                symbol not in rewording and not (held.proposal and held.proposal.is_translated)
            )
            other = other[: span[0]] + symbol + other[span[1] :]
        self._place_by_difference(other)
        if agrees and not self.missing and self._says_the_same(other):
            self.text, self.reworded = other, []

    def _place_by_difference(self, other: str) -> None:
        for symbol in [*self.missing]:
            ours, theirs = ([*_UNIT.finditer(text)] for text in (self.text, other))
            stems = [[self._stem(unit[0]) for unit in units] for units in (ours, theirs)]
            at = [unit[0] for unit in theirs].index(symbol)
            blocks = SequenceMatcher(None, stems[0], stems[1], autojunk=False).get_opcodes()
            units = next(ours[start:end] for _, start, end, first, last in blocks if first <= at < last)
            content = [unit for unit in units if unit[0][0].isalnum() and self._stem(unit[0])]
            most = len(self.source.content_words(self.parts[symbol][0].words.split())) + _EXTRA_WORDS
            start, end = (content[0].start(), content[-1].end()) if content else (0, 0)
            if 0 < len(content) <= most and regex.fullmatch(r"[\w\s'’-]+", self.text[start:end]):
                self.text = self.text[:start] + symbol + self.text[end:]
                self.missing.remove(symbol)
                self.reworded.append(symbol)

    def _says_the_same(self, other: str) -> bool:
        """The same content words, but for the one before a hashtag, which must still be of its sort."""
        ours, theirs = ([".", *map(self._stem, _UNIT.findall(text))] for text in (self.text, other))
        for symbol in self.reworded:
            here, there = ours.index(symbol) - 1, theirs.index(symbol) - 1
            if ours[here].isalpha() and theirs[there].isalpha():  # `Bonne` may become `Joyeux`
                theirs[there] = ours[here]
            elif ours[here] != theirs[there]:  # an article is lost or gained
                return False
        return sorted(filter(None, ours)) == sorted(filter(None, theirs))

    def _starts_alike(self, first: str, second: str) -> bool:
        """Articles agree with the first noun."""
        heads = (self.target.content_words(phrase.split())[:1] for phrase in (first, second))
        return letters(first) == letters(second) or len({letters("".join(head)) for head in heads}) == 1

    def _stem(self, unit: str) -> str:
        """Empty for a function word."""
        if not unit[0].isalnum():
            return unit
        return "" if self.target.is_function_word(unit) else letters(unit)[:_STEM] or unit


def is_promoted(held: Held) -> bool:
    """Whether the engine reads it as words that must be found again: a hashtag or a set term."""
    return bool(held.words) and held.kind is not Kind.NUMBER
