"""What each hashtag becomes: the glossary's tag, itself, or a new tag made of its words' translation."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

import regex

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.entries import is_same
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.translation.engine import Engine, Hypothesis, ask
from tagsense.bilingual.wording import ALIKE, Language, as_tag, likeness, make_hashtag, without_year, words_of
from tagsense.text.normalize import key
from tagsense.text.tokens import is_hashtag

Policy = Literal["translate", "glossary", "keep", "both"]

# Chosen on English and French pairs.
NAME_MARGIN = 0.5  # in Zipf units
ONE_WORD_LEEWAY = 0.4  # in log-probability
FRAMES = ("{}", "{}.")  # engines read a heading and a sentence differently, and are surer of one or the other
_NUMBER = regex.compile(r"\d+")


class Origin(StrEnum):
    """Where a hashtag of a translation comes from."""

    GLOSSARY = "glossary"
    KEPT = "kept"
    GENERATED = "generated"


@dataclass(frozen=True)
class Tag:
    """A hashtag of the translation and the one that it stands for, both as written."""

    source: str
    target: str
    origin: Origin


@dataclass(frozen=True)
class Proposal:
    tag: Tag
    words: str = ""
    """What the engine reads in the tag's place. Empty if that is a placeholder."""
    expected: tuple[str, ...] = ()
    """What those words are likely to have become."""
    is_phrase: bool = False
    """As against a code, which must come through as it is."""
    settled: bool = True
    """If not, the tag is a new one, whose wording may still change."""

    @property
    def is_translated(self) -> bool:
        return key(self.tag.source) != key(self.tag.target)

    def found_as(self, words: str) -> "Proposal":
        """A new tag of one word takes the sentence's inflection. A longer one is the same in every post."""
        return self if self.settled or len(self.expected[0].split()) > 1 else self._made_of(words)

    def reworded(self, words: str) -> "Proposal":
        return replace(self._made_of(words), expected=(words, *self.expected))

    def _made_of(self, words: str) -> "Proposal":
        made = make_hashtag(words, self.tag.source)
        same = not made or key(made) == key(self.tag.target)
        return self if same else replace(self, tag=_generated(self.tag.source, str(made)))


def kept(tag: str) -> Tag:
    return Tag(tag, tag, Origin.KEPT)


def unlisted(source: str, target: str) -> Tag:
    return Tag(source, target, Origin.KEPT if key(target) == key(source) else Origin.GENERATED)


def originals(tags: Iterable[Tag]) -> list[Tag]:
    """The tags to add so that a post has each tag in both languages."""
    listed = list(tags)
    present = {"", *(key(tag.target) for tag in listed)}
    return list(
        {key(tag.source): kept(tag.source) for tag in listed if key(tag.source) not in present}.values()
    )


class TagTranslator:
    def __init__(self, source: Language, target: Language, glossary: Glossary, policy: str) -> None:
        self.source, self.target, self.glossary, self.policy = source, target, glossary, policy
        self._official = {key(entry.target) for entry in glossary if entry.target and entry.kind == "hashtag"}
        self._proposals: dict[str, Proposal] = {}

    def look_up(self, tag: str) -> Tag | None:
        """What the tag becomes, where that is settled without an engine."""
        if self.policy == "keep":
            return kept(tag)
        if (entry := self.glossary.entry(tag, "hashtag")) and (listed := entry.target):
            if not is_hashtag(listed):
                raise TagsenseError(f"the glossary turns {tag} into #{listed}, which is no valid hashtag")
            stays = key(listed) in (key(tag), key(entry.source))  # a listed `#Quebec` leaves `#Québec` alone
            return Tag(tag, tag if stays else f"#{listed}", Origin.GLOSSARY)
        if self.policy == "glossary":
            return kept(tag)
        term = self.glossary.entry(tag, "term")
        sibling = as_tag(term.target) if term and term.target else self.glossary.by_analogy(tag)
        return _generated(tag, f"#{sibling}") if sibling and is_hashtag(sibling) else None

    def twin(self, address: str, *, firm: bool = False) -> str:
        """What a handle or a link becomes. A handle's twin that was seen once must at least resemble it."""
        entry = self.glossary.entry(address, "handle" if address[0] in "@＠" else "link")
        if not entry or not entry.target or is_same(entry, address, entry.target):
            return address
        is_likely = entry.kind == "link" or likeness(address, entry.target) >= ALIKE
        return entry.target if entry.is_firm or (is_likely and not firm) else address

    def is_official(self, tag: str) -> bool:
        """Whether the glossary gives this tag for some other."""
        return key(tag) in self._official

    def propose(self, engine: Engine, tags: Iterable[str], confidence: float) -> dict[str, Proposal]:
        """A proposal for each tag as written, remembered for the next batch."""
        new = [tag for tag in dict.fromkeys(tags) if tag not in self._proposals]
        wordy = self.source.phrases(new)
        prompts = [frame.format(self.source.title(words)) for words in wordy.values() for frame in FRAMES]
        answers = iter(ask(engine, prompts))
        for tag, words in wordy.items():
            readings = [self._reading(words, next(answers)) for _ in FRAMES]
            self._proposals[tag] = self._from_words(tag, words, [r for r in readings if r], confidence)
        self._fill_out(engine, {tag: words for tag, words in wordy.items() if len(words) > 1})
        for tag in set(new) - set(wordy):
            letters = self.source.as_words(tag, None)
            expected = (letters, self.source.words_in(tag)) if letters else ()
            self._proposals[tag] = Proposal(self.look_up(tag) or kept(tag), letters, expected)
        return self._proposals

    def _fill_out(self, engine: Engine, wordy: dict[str, list[str]]) -> None:
        """Give new tags the small words that a heading lacks: `Journée de danse`, `Journée de la danse`."""
        made = {tag: words for tag, words in wordy.items() if not self._proposals[tag].settled}
        # In brackets, an engine reads the words as prose and not as a heading.
        answers = ask(engine, [f"({self.source.title(words)})" for words in made.values()])
        for (tag, words), answer in zip(made.items(), answers, strict=True):
            proposal, reading = self._proposals[tag], self._reading(words, answer)
            if reading and self.target.fills_out(reading.text, proposal.expected[0]):
                self._proposals[tag] = proposal.reworded(reading.text)

    def _is_name(self, words: list[str]) -> bool:
        """Names (`#Toronto`, `#Apple`) are about as common in one language as in the other."""
        spelled = [word for word in words if not word.isdecimal()]
        return all(0 < self.source.zipf(word) <= self.target.zipf(word) + NAME_MARGIN for word in spelled)

    def _reading(self, words: list[str], answer: Hypothesis) -> Hypothesis | None:
        """The translation of a tag's words, unless it is plainly wrong."""
        asked, given = without_year(words), words_of(answer.text)
        small = [self.target.is_function_word(word) for word in given[:2]]
        if small == [True, False] and not self.source.is_function_word(asked[0]):
            given = given[1:]  # an article: "Love" gives "L'amour"
        before, after = self.source.content_words(asked), self.target.content_words(given)
        sound = (
            len(before) / 2 <= len(after) <= len(before) + 1
            and 0 < len(given) <= 3 * len(asked)
            and len(set(map(key, after))) == len(after)
            and _NUMBER.findall(answer.text) == _NUMBER.findall(" ".join(asked))
            and all(self.target.knows(word) or key(word) in map(key, asked) for word in given)
        )
        return Hypothesis(" ".join([*given, *words[len(asked) :]]), answer.score) if sound else None

    def _from_words(
        self, tag: str, words: list[str], readings: list[Hypothesis], confidence: float
    ) -> Proposal:
        readings.sort(key=lambda reading: -(reading.score or 0))
        phrases, as_written = tuple(reading.text for reading in readings), self.source.join(words)
        listed = self.look_up(tag)
        proposal = Proposal(listed or kept(tag), as_written, (*phrases, as_written), is_phrase=True)
        if listed or self._is_name(words) or not phrases:
            return proposal
        if _is_sure(words, readings, confidence) and (made := make_hashtag(phrases[0], tag)):
            return replace(proposal, tag=_generated(tag, made), settled=False)
        # A word of the sentence is translated with it, if the engine reads it the same there as alone.
        return replace(proposal, settled=not (len(words) == 1 and tag.islower()))


def _is_sure(words: list[str], readings: list[Hypothesis], confidence: float) -> bool:
    """An engine is sure of settled terms, which translators translate, and not of slogans, which they keep.

    A single word is no slogan, so less will do if both its readings agree. Without scores only that counts.
    """
    agreed = len(words) == 1 and len(readings) > 1 and key(readings[0].text) == key(readings[1].text)
    if readings[0].score is None:
        return agreed or confidence == 0
    return math.exp(min(readings[0].score + ONE_WORD_LEEWAY * agreed, 0)) >= confidence


def _generated(source: str, target: str) -> Tag:
    return kept(source) if key(target) == key(source) else Tag(source, target, Origin.GENERATED)
