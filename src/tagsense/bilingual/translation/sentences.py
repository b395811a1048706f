"""Translate masked posts sentence by sentence, and check each answer.

A sentence whose translation fails a check is tried again in a simpler form: cut at the placeholders that were
lost, or in halves. What fails even so stays as it was, with a note.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import regex

from tagsense.bilingual.translation.engine import Engine, ask
from tagsense.bilingual.translation.placeholders import CUT, LINE_BREAKS, RESERVED, SYMBOL, Held, Masked
from tagsense.bilingual.translation.promotion import Promotion, is_promoted
from tagsense.bilingual.wording import Language
from tagsense.text.length import weight
from tagsense.text.tokens import Kind

LONGEST_SENTENCE = 300  # characters; models start to skip clauses in longer ones
LONGEST_LINE = 2000
# Guesses at how long a whole translation can be, against its source.
SHORTEST_RATIO, LONGEST_RATIO, SLACK = 0.6, 2.5, 12
LONG_SENTENCE = 40

_ABBREVIATION = r"(?:\b\p{Lu}\p{Ll}{0,2}|\p{L}\.\p{L})\."
_SENTENCE_END = regex.compile(
    rf"""(?<=[\p{{Sentence_Terminal}}…][\p{{Pe}}\p{{Pf}}"']{{0,3}})(?<!{_ABBREVIATION})(?=\s+[^\s\p{{Ll}}\p{{Pf}}])"""
    rf"|(?<=[。！？])(?=\w)|(?<=[{CUT}{LINE_BREAKS}])"
)
_LINE_END = regex.compile(f"(?<=[{CUT}{LINE_BREAKS}])")
_EDGES = regex.compile(rf"(?s)([\s{CUT},;:.|•\p{{Pd}}]*(?<![.\p{{Pd}}](?=\d)))(.*?)([\s{CUT}]*)")
_PAUSES = [regex.compile(pause) for pause in (r"[;:–—](?=\s)|[；：]", r",(?=\s)|[，、]", r"\S(?=\s)")]
_NOT_TEXT = regex.compile(rf"[\p{{Cc}}\p{{Cs}}{LINE_BREAKS}]+|{RESERVED.pattern}")
_TOUCHING = regex.compile(r"[.!?,;\p{LC}]\p{LC}")
_AFTER_AMOUNT = regex.compile(r"(?<=\d\s?\p{Sc})(?=\p{Ll})")  # a model can write `500 $par an`
_LETTER = regex.compile(r"\p{L}")


@dataclass
class Sentence:
    post: Masked
    text: str

    @cached_property
    def edges(self) -> tuple[str, str, str]:
        """The part that is translated, between the spaces and stray marks that are copied."""
        match = _EDGES.fullmatch(self.text)
        assert match
        return match[1], match[2], match[3]

    @property
    def core(self) -> str:
        return self.edges[1]

    @property
    def in_words(self) -> list[str]:
        """The symbols that the engine reads as words."""
        return [symbol for symbol in SYMBOL.findall(self.core) if self.post[symbol].words]

    @cached_property
    def has_words(self) -> bool:
        return bool(_LETTER.search(self.core))

    @cached_property
    def placeholders(self) -> dict[str, str]:
        """`X1`, `X2`... for the other symbols, one for each unbroken run of them."""
        hidden = "".join(symbol for symbol in SYMBOL.findall(self.core) if not self.post[symbol].words)
        runs = regex.findall(rf"[{hidden}](?:\s*[{hidden}])*", self.core) if hidden else []
        written = SYMBOL.sub(lambda match: self.post[match[0]].words, self.core).upper()
        names = (name for number in count(1) if (name := f"X{number}") not in written)
        return dict(zip(runs, names, strict=False))

    def prompt(self, rewording: Mapping[str, str] | None = None) -> str:
        """What the engine reads, with other words for the symbols in `rewording`."""
        text, words = self.core, rewording or {}
        for run, name in self.placeholders.items():
            before, _, after = text.partition(run)
            text = f"{before}{_gap(before[-1:])}{name}{_gap(after[:1])}{after}"
        text = SYMBOL.sub(lambda match: words.get(match[0]) or self.post[match[0]].words, text)
        # With a full stop, an answer that was cut short can be told by its lack of one.
        return f"{text}." if len(text) >= 2 * LONG_SENTENCE and text[-1].isalnum() else text

    def cut(self, parts: Iterable[str]) -> list["Sentence"]:
        """`parts` make up the core."""
        return [Sentence(self.post, part) for part in (self.edges[0], *parts, self.edges[2]) if part]


def sentences_of(post: Masked, *, whole_lines: bool = False) -> list[Sentence]:
    ends, longest = (_LINE_END, LONGEST_LINE) if whole_lines else (_SENTENCE_END, LONGEST_SENTENCE)
    return [Sentence(post, part) for text in ends.split(post.text) for part in _short_enough(text, longest)]


def translate_masked(engine: Engine, posts: Sequence[Masked], source: Language, target: Language) -> None:
    """Replace each post's text with its translation, with the symbols in their new places."""
    plans = [sentences_of(post, whole_lines=getattr(engine, "whole_lines", False)) for post in posts]
    for post, text in zip(posts, _translate(engine, plans, source, target), strict=True):
        post.text = text
        for held in post.moved:
            post.append(held)


def _translate(
    engine: Engine, plans: Sequence[list[Sentence]], source: Language, target: Language
) -> list[str]:
    """For each plan, the translations of its sentences, joined."""
    sentences = [sentence for plan in plans for sentence in plan]
    answers = iter(ask(engine, [sentence.prompt() for sentence in sentences if sentence.has_words]))
    reviewed = [_review(s, next(answers).text, source, target) if s.has_words else s.text for s in sentences]
    _reword(engine, [(s, it) for s, it in zip(sentences, reviewed, strict=True) if isinstance(it, Promotion)])
    outcomes = [
        _finish(s, it) if isinstance(it, Promotion) else it for s, it in zip(sentences, reviewed, strict=True)
    ]
    retries = [outcome for outcome in outcomes if isinstance(outcome, list)]
    retried = iter(_translate(engine, retries, source, target) if retries else ())
    texts = (outcome if isinstance(outcome, str) else next(retried) for outcome in outcomes)
    return [_joined([next(texts) for _ in plan]) for plan in plans]


def _review(
    sentence: Sentence, answer: str, source: Language, target: Language
) -> Promotion | str | list[Sentence]:
    """The answer with its placeholders filled, or else what to try next."""
    answer = _NOT_TEXT.sub(" ", answer).strip()
    if not _is_whole(sentence.prompt(), answer):
        return _simpler(sentence)
    answer, lost = _place_placeholders(sentence, answer)
    if lost:
        return sentence.cut(regex.split(f"({'|'.join(map(regex.escape, lost))})", sentence.core))
    if changed := _changed_amounts(sentence, answer):
        return _with_placeholders(sentence, changed)
    places = {symbol: sentence.core.index(symbol) / len(sentence.core) for symbol in sentence.in_words}
    parts = {it: (sentence.post[it], near) for it, near in places.items() if is_promoted(sentence.post[it])}
    return Promotion(answer, parts, source, target)


def _reword(engine: Engine, promotions: list[tuple[Sentence, Promotion]]) -> None:
    """Translate the sentences whose hashtags are not settled again, in rounds."""
    pending = [(sentence, promotion, promotion.rewordings()) for sentence, promotion in promotions]
    while asked := [(job, words) for job in pending if (words := next(job[2], None))]:
        pending = [job for job, _ in asked]
        prompts = [job[0].prompt(words) for job, words in asked]
        for (job, words), prompt, answer in zip(asked, prompts, ask(engine, prompts), strict=True):
            sentence, promotion, _ = job
            text, lost = _place_placeholders(sentence, _NOT_TEXT.sub(" ", answer.text).strip())
            if not lost and _is_whole(prompt, answer.text) and not _changed_amounts(sentence, text):
                promotion.compare(text, words)


def _finish(sentence: Sentence, promotion: Promotion) -> str | list[Sentence]:
    missing, answer = [sentence.post[symbol] for symbol in promotion.missing], promotion.text
    if codes := [held for held in missing if held.proposal and not held.proposal.is_phrase]:
        return _with_placeholders(sentence, codes)
    if not _LETTER.search(answer):
        if not promotion.parts:
            return _simpler(sentence)
        sentence.post.notes.append(f"words were left out of: {sentence.prompt()}")
    sentence.post.moved += [held for held in missing if held.proposal]
    if (sentence.core[-1].isalnum() or SYMBOL.match(sentence.core[-1])) and answer.endswith("."):
        answer = answer[:-1].rstrip()
    return sentence.edges[0] + _AFTER_AMOUNT.sub(" ", answer) + sentence.edges[2]


def _with_placeholders(sentence: Sentence, parts: list[Held]) -> list[Sentence]:
    for held in parts:
        held.words = ""
    return [Sentence(sentence.post, sentence.text)]


def _changed_amounts(sentence: Sentence, answer: str) -> list[Held]:
    parts = (sentence.post[symbol] for symbol in sentence.in_words)
    return [held for held in parts if held.kind is Kind.NUMBER and not _has_amount(held.words, answer)]


def _is_whole(prompt: str, answer: str) -> bool:
    """Neither cut short nor running on."""
    asked, given = _size(prompt), _size(answer)
    breaks_off = asked >= LONG_SENTENCE and given < asked and prompt[-1] in ".!?,;:" and answer[-1:].isalnum()
    fits = SHORTEST_RATIO * asked - SLACK <= given <= LONGEST_RATIO * asked + SLACK
    return fits and not breaks_off and any(map(str.isalnum, answer))


def _gap(neighbour: str) -> str:
    return " " if neighbour.isalnum() or SYMBOL.match(neighbour) else ""


def _size(text: str) -> int:
    """A Chinese or Japanese character says about as much as three letters."""
    return 2 * weight(text) - len(text)


def _place_placeholders(sentence: Sentence, answer: str) -> tuple[str, list[str]]:
    lost = []
    for run, name in sentence.placeholders.items():
        first, *others = regex.split(rf"(?i)(?<![A-Z\d]){name}(?![A-Z\d])", answer)
        if others:
            before, _, after = sentence.core.partition(run)  # the prompt has spaces that `Russia™` has not
            first = first.rstrip(" ") if _gap(before[-1:]) else first
            others[0] = others[0].lstrip(" ") if _gap(after[:1]) else others[0]
            answer = first + run + others[0] + "".join(other.removeprefix(" ") for other in others[1:])
        else:
            lost.append(run)
    return answer, lost


def _has_amount(amount: str, answer: str) -> bool:
    """`$1,500` may become `1 500 $` or `1 500 dollars`."""
    digits = r"[.,\s]?".join(regex.findall(r"\d", amount))
    sign = regex.findall(r"\p{Sc}", amount)[0]
    currency = sign in answer or unicodedata.name(sign, sign).split()[0] in answer.upper()
    return currency and bool(regex.search(rf"(?<!\d){digits}(?!\d)", answer))


def _simpler(sentence: Sentence) -> str | list[Sentence]:
    if _size(sentence.core) >= LONG_SENTENCE and len(halves := _halves(sentence.core)) > 1:
        return sentence.cut(halves)
    if SYMBOL.search(sentence.core):
        return sentence.cut(regex.split(f"({SYMBOL.pattern})", sentence.core))
    sentence.post.notes.append(f"left untranslated: {sentence.core}")
    return sentence.text


def _short_enough(text: str, longest: int) -> list[str]:
    if len(text) <= longest:
        return [text]
    halves = _halves(text)
    if len(halves) == 1:  # as in scripts without spaces
        halves = [text[: len(text) // 2], text[len(text) // 2 :]]
    return [part for half in halves for part in _short_enough(half, longest)]


def _halves(text: str) -> list[str]:
    """Cut at the strongest pause in the text's middle, if it has one."""
    for pause in _PAUSES:
        ends = [match.end() for match in pause.finditer(text) if 0.2 < match.end() / len(text) < 0.8]
        if ends:
            at = min(ends, key=lambda end: abs(2 * end - len(text)))
            return [text[:at], text[at:]]
    return [text]


def _joined(parts: list[str]) -> str:
    """Sentences that Chinese writes without a space between them need one in English."""
    touching = (_TOUCHING.fullmatch(a[-1:] + b[:1]) for a, b in zip(["", *parts], parts, strict=False))
    return "".join(f" {part}" if touches else part for part, touches in zip(parts, touching, strict=True))
