"""Take out of a post all that must survive translation, and put it back.

Each thing held stands in the text as one private-use character, its symbol, so that the post can still be
cut, searched and joined as a string.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.translation.proposals import Proposal, Tag
from tagsense.text.layout import LINKING_WORDS, layouts
from tagsense.text.tokens import Kind, Token, split

LONGEST_POST = 100_000
ADDRESSES = frozenset({Kind.MENTION, Kind.URL, Kind.EMAIL})
GUARDED = ADDRESSES | {Kind.HASHTAG, Kind.EMOJI}

FIRST_SYMBOL = 0xF0000
CUT = "\U0010ffff"
"""Marks the end of a sentence."""
SYMBOL: regex.Pattern[str] = regex.compile("[\U000f0000-\U0010fffe]")
RESERVED: regex.Pattern[str] = regex.compile("[\U000f0000-\U0010ffff]")
LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_LINE = regex.compile(f"[^{LINE_BREAKS}]*[{LINE_BREAKS}]*")
_RUNNING_TAG = regex.compile(r"\p{Ll}+ #\p{Ll}+")
_AMOUNT = regex.compile(r"\p{Sc}\p{Zs}?\d+(?:[.,]\d+)*(?!\w)|(?<![\w.,])\d+(?:[.,]\d+)*\p{Zs}?\p{Sc}")


@dataclass
class Held:
    text: str
    kind: Kind
    """NUMBER is an amount of money. WORD is a set term, or what the engine cannot read."""
    inline: bool = True
    words: str = ""
    """What the engine reads in its place. If empty, it reads a placeholder."""
    proposal: Proposal | None = None
    symbol: str = ""
    spelled: Callable[[str], str] = str
    """Splits a hashtag of the target language into words."""

    @classmethod
    def of(cls, tag: Tag) -> "Held":
        return cls(tag.target, Kind.HASHTAG, proposal=Proposal(tag))

    @property
    def wanted(self) -> str:
        """The result as words."""
        if self.proposal is None:
            return self.text
        return self.spelled(self.result) if self.proposal.is_translated else self.result[1:]

    @property
    def expected(self) -> tuple[str, ...]:
        return self.proposal.expected if self.proposal else ()

    @property
    def result(self) -> str:
        return self.proposal.tag.target if self.proposal else self.text


@dataclass
class Masked:
    guarded: Collection[Kind]
    text: str = ""
    held: list[Held] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    moved: list[Held] = field(default_factory=list)
    """Hashtags that have no place in their sentence, and go to the end."""

    def hold(self, held: Held) -> str:
        held.symbol = chr(FIRST_SYMBOL + len(self.held))
        self.held.append(held)
        return held.symbol

    @property
    def hashtags(self) -> list[Held]:
        """In the order of the text."""
        return [held for symbol in SYMBOL.findall(self.text) if (held := self[symbol]).kind is Kind.HASHTAG]

    def append(self, held: Held) -> None:
        body = self.text.replace(CUT, "")
        end = len(body.rstrip())
        self.text = f"{body[:end]} {self.hold(held)}{body[end:]}"

    def __getitem__(self, symbol: str) -> Held:
        return self.held[ord(symbol) - FIRST_SYMBOL]

    def unmask(self) -> str:
        """The text, holding each held token as a token of its own, and no other of a guarded kind."""
        text = self.text.replace(CUT, "")
        between, held = SYMBOL.split(text), [self[symbol] for symbol in SYMBOL.findall(text)]
        joined, intact = self._join(between, held)
        if not intact:
            between = [_without_inventions(part, self.guarded) for part in between]
            joined, intact = self._join(between, held)
        if not intact:
            joined, _ = self._join(between, held, spaced=True)
        return joined

    def _join(self, between: list[str], held: list[Held], *, spaced: bool = False) -> tuple[str, bool]:
        text, meant = between[0], []
        for each, after in zip(held, between[1:], strict=True):
            if text and not text[-1].isspace() and (spaced or _runs_on(text[-1], each)):
                text += " "
            if each.kind in self.guarded:
                meant.append((len(text), each.result))
            text += each.result
            if after and not after[0].isspace() and (spaced or _runs_on(after[0], each)):
                text += " "
            text += after
        return text, meant == [
            (token.start, token.text) for token in split(text) if token.kind in self.guarded
        ]


def mask(
    texts: Sequence[str],
    guarded: Collection[Kind],
    *,
    regions: bool,
    lang: str,
    reads: Callable[[str], bool] | None = None,
    glossary: Glossary | None = None,
) -> list[Masked]:
    """With `regions`, each line's prologue and epilogue are cut from its text. Set terms are held too."""
    if (longest := max(map(len, texts), default=0)) > LONGEST_POST:
        raise TagsenseError(f"a post has {longest:,} characters, and the most is {LONGEST_POST:,}: split it")
    reads = reads or (lambda character: True)
    linking = f"{LINKING_WORDS.get(lang, '')} {LINKING_WORDS['any']}".split()
    lines = [[line for line in _LINE.findall(text) if line] for text in texts]
    laid_out = iter(layouts([line for post in lines for line in post]) if regions else ())
    posts = []
    for post_lines in lines:
        post = Masked(guarded)
        post.text = "".join(
            _mask_line(
                post, line, next(laid_out).offsets if regions else (0, len(line)), linking, reads, glossary
            )
            for line in post_lines
        )
        posts.append(post)
    return posts


def _mask_line(
    post: Masked,
    line: str,
    text_span: tuple[int, int],
    linking: Collection[str],
    reads: Callable[[str], bool],
    glossary: Glossary | None,
) -> str:
    tokens = split(line)
    needed = _needed(tokens, post.guarded, linking)
    apart = _set_apart(tokens) - {token.start for token in needed}
    text_span = text_span[0], max([text_span[1], *(token.end for token in needed)])
    edits = [(at, at, CUT) for at in text_span]
    to_hold = list(_to_hold(line, tokens, post.guarded, reads))
    for (start, end), term in glossary.terms_in(line) if glossary else ():
        if (
            text_span[0] <= start
            and end <= text_span[1]
            and not any(it.start < end and start < it.end for it in to_hold)
        ):
            edits.append((start, end, post.hold(Held(term.target or "", Kind.WORD, words=line[start:end]))))
    for token in to_hold:
        inline = text_span[0] <= token.start < text_span[1] and token.start not in apart
        words = token.text if token.kind is Kind.NUMBER and all(map(reads, token.text)) else ""
        symbol = post.hold(Held(token.text, token.kind, inline, words))
        edits.append((token.start, token.end, symbol if inline else f"{CUT}{symbol}{CUT}"))
    parts, done = [], 0
    for start, end, replacement in sorted(edits):
        parts += [line[done:start], replacement]
        done = max(done, end)
    return "".join(parts) + line[done:]


def _to_hold(
    line: str, tokens: list[Token], guarded: Collection[Kind], reads: Callable[[str], bool]
) -> Iterator[Token]:
    unreadable = {c for c in set(line) if not c.isspace() and (RESERVED.match(c) or not reads(c))}
    amounts = {match.start(): match for match in _AMOUNT.finditer(line)}
    ends = {token.end for token in tokens if token.kind in (Kind.NUMBER, Kind.PUNCTUATION)}
    done = 0
    for token in tokens:
        if token.start < done:
            continue
        if token.kind in guarded:
            yield token
        elif (amount := amounts.get(token.start)) and amount.end() in ends:
            done = amount.end()
            yield Token(amount[0], Kind.NUMBER, *amount.span())
        elif not unreadable.isdisjoint(token.text):
            yield Token(token.text, Kind.WORD, token.start, token.end)


def _set_apart(tokens: list[Token]) -> set[int]:
    """Where the links and emoji start that end a line or come before a capital: no sentence needs them."""
    apart, closes = set(), True
    for token in reversed(tokens):
        if token.kind not in (Kind.URL, Kind.EMOJI):
            closes = token.kind is Kind.WORD and token.text[0].isupper()
        elif closes:
            apart.add(token.start)
    return apart


def _needed(tokens: list[Token], guarded: Collection[Kind], linking: Collection[str]) -> list[Token]:
    """What may complete a sentence, though it ends its line: `More at example.org`, `Drink more #water`."""
    after_words = [(a.text, b) for a, b in pairwise(tokens) if a.kind is Kind.WORD and b.kind in guarded]
    last = next((token for token in reversed(tokens) if token.kind not in (Kind.URL, Kind.EMOJI)), None)
    return [
        token
        for word, token in after_words
        if word in linking or (token is last and _RUNNING_TAG.fullmatch(f"{word} {token.text}"))
    ]


def _runs_on(neighbour: str, held: Held) -> bool:
    return held.kind is Kind.HASHTAG and neighbour.isalnum()


def _without_inventions(text: str, guarded: Collection[Kind]) -> str:
    """Without the tags, links and emoji that the engine made up. A tag or a mention leaves its word."""
    while invented := [token for token in split(text) if token.kind in guarded]:
        for token in reversed(invented):
            word = token.text[1:] if token.kind in (Kind.HASHTAG, Kind.MENTION) else ""
            text = text[: token.start] + word + text[token.end :]
    return text
