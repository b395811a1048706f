"""`check`: the share of planted slips that it catches, what it says of untouched pairs, and its speed."""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable

import polars as pl

from benchmarks.harness import Bench
from tagsense import Glossary, check, learn_glossary
from tagsense.text.tokens import Kind, split

MOST_PLANTED = 300  # of each kind
ROWS = 10_000
MONTHS = "janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre"
SENTENCE_END = r"(?<=[.!?])\s+(?=[A-ZÀ-Ý])"

Plant = Callable[[str, str], tuple[str, str] | None]


class Planter:
    """Each method takes a pair, and returns it with one slip, or None where it has no place for one."""

    def __init__(self, pairs: list[tuple[str, str]], glossary: Glossary) -> None:
        self.glossary, self.chance = glossary, random.Random(0)
        tokens = [token for _, target in pairs for token in split(target)]
        self.seen = {kind: [token.text for token in tokens if token.kind is kind] for kind in Kind}

    def plants(self) -> dict[str, tuple[tuple[str, ...], Plant]]:
        """By name: the beginnings of the kinds of finding that count as catching it, and the slip."""
        figure = ("number", "amount", "time", "date", "phone")
        return {
            "tag lost": (("tag",), lambda s, t: self._swap(s, t, Kind.HASHTAG, "")),
            "tag added": (("tag",), lambda s, t: (s, f"{t} {self._other(Kind.HASHTAG, s + t)}")),
            "tag differs from the glossary": (("tag",), self._off_glossary),
            "handle lost": (("handle",), lambda s, t: self._swap(s, t, Kind.MENTION, "")),
            "handle replaced": (("handle",), lambda s, t: self._swap(s, t, Kind.MENTION, None)),
            "handle not swapped for its twin": (
                ("handle",),
                lambda s, t: self._unswapped(s, t, Kind.MENTION),
            ),
            "link lost": (("link",), lambda s, t: self._swap(s, t, Kind.URL, "")),
            "link not swapped for its listed twin": (("link",), lambda s, t: self._unswapped(s, t, Kind.URL)),
            "link replaced by another post's": (("link",), lambda s, t: self._swap(s, t, Kind.URL, None)),
            "link cut short": (("link",), self._cut_link),
            "number": (figure, lambda s, t: self._digit(s, t, r"(?<!\S)\d+(?![\d/])")),
            "amount": (figure, lambda s, t: self._digit(s, t, r"\d[\d,\s]*(?=\s?(\$|[MG]\$|milli))")),
            "date": (figure, self._month),
            "time": (figure, self._time),
            "phone number": (figure, self._phone),
            "sentence left untranslated": (("untranslated",), self._sentence),
            "post left untranslated": (("untranslated",), lambda s, t: (s, s)),
            "too long": (("too_long",), lambda s, t: (s, "Merci à tous. " * (38 - len(t) // 28) + t)),
        }

    def _other(self, kind: Kind, text: str) -> str:
        while (other := self.chance.choice(self.seen[kind])).lower() in text.lower():
            pass
        return other

    def _swap(self, source: str, target: str, kind: Kind, new: str | None) -> tuple[str, str] | None:
        ours, theirs = ([token for token in split(text) if token.kind is kind] for text in (source, target))
        if not theirs or len(ours) != len(theirs):
            return None
        token = self.chance.choice(theirs)
        new = self._other(kind, source + target) if new is None else new
        return source, target[: token.start] + new + target[token.end :]

    def _off_glossary(self, source: str, target: str) -> tuple[str, str] | None:
        for token in split(source):
            listed = self.glossary.get(token.text) if token.kind is Kind.HASHTAG else None
            if listed and re.search(rf"#{listed}\b", target):
                return source, re.sub(rf"#{listed}\b", self._other(Kind.HASHTAG, source + target), target)
        return None

    def _unswapped(self, source: str, target: str, kind: Kind) -> tuple[str, str] | None:
        for token in split(source):
            twin = self.glossary.get(token.text) if token.kind is kind else None
            if twin and twin.lower() != token.text.lower() and twin in target.split():
                return source, target.replace(twin, token.text)
        return None

    def _cut_link(self, source: str, target: str) -> tuple[str, str] | None:
        shared = [it.text for it in split(target) if it.kind is Kind.URL and it.text in source.split()]
        return (source, target.replace(shared[0], shared[0].rstrip("/")[:-2])) if shared else None

    def _digit(self, source: str, target: str, pattern: str) -> tuple[str, str] | None:
        found = re.search(pattern, target)
        if not found:
            return None
        at = found.start() + self.chance.choice([n for n, c in enumerate(found[0]) if c.isdigit()])
        digit = self.chance.choice([digit for digit in "123456789" if digit != target[at]])
        return source, target[:at] + digit + target[at + 1 :]

    def _month(self, source: str, target: str) -> tuple[str, str] | None:
        found = re.search(rf"(?:(?<=\d )|(?<=1er ))({MONTHS})\b", target)
        if not found:
            return None
        other = self.chance.choice([month for month in MONTHS.split("|") if month != found[0]])
        return source, target[: found.start()] + other + target[found.end() :]

    def _time(self, source: str, target: str) -> tuple[str, str]:
        """The feeds have few times and phone numbers, so these are added to both sides."""
        hour = self.chance.randrange(1, 11)
        return f"At {hour} p.m.: {source}", f"À {hour + self.chance.choice([0, 11, 13])} h : {target}"

    def _phone(self, source: str, target: str) -> tuple[str, str]:
        a, b = self.chance.sample("0123456789", 2)
        return f"Call 1-800-555-01{a}{b}. {source}", f"Composez le 1 800 555-01{b}{a}. {target}"

    def _sentence(self, source: str, target: str) -> tuple[str, str] | None:
        ours, theirs = (re.split(SENTENCE_END, text) for text in (source, target))
        at = self.chance.randrange(len(theirs))
        if len(ours) != len(theirs) or len(ours) < 2 or ours[at].split()[:2] == theirs[at].split()[:2]:
            return None
        return source, " ".join([*theirs[:at], ours[at], *theirs[at + 1 :]])


def accuracy(bench: Bench) -> None:
    train, dev = (_pairs(bench, part) for part in ("train", "dev"))
    measure(bench, train, dev)


def measure(bench: Bench, train: list[tuple[str, str]], test: list[tuple[str, str]]) -> None:
    """A slip is caught if its row gains a finding of its kind."""
    glossary = learn_glossary(train, "en", "fr")
    untouched = check(test, "en", "fr", glossary=glossary)["findings"].to_list()
    bench.figure("untouched pairs with a finding, %", 100 * sum(map(bool, untouched)) / len(test))
    for kind, count in Counter(it["kind"] for row in untouched for it in row).most_common():
        bench.figure(f"untouched pairs: {kind}", count)
    for name, (kinds, plant) in Planter(test, glossary).plants().items():
        planted = [(row, pair) for row, both in enumerate(test) if (pair := plant(*both))]
        planted = random.Random(0).sample(planted, min(len(planted), MOST_PLANTED))
        found = check([pair for _, pair in planted], "en", "fr", glossary=glossary)["findings"].to_list()
        caught = sum(
            any(it["kind"].startswith(kinds) and it not in untouched[row] for it in findings)
            for (row, _), findings in zip(planted, found, strict=True)
        )
        bench.figure(f"caught of {len(planted)}, %: {name}", 100 * caught / max(len(planted), 1), ">= 95")


def speed(bench: Bench) -> None:
    train, sheet, glossary = _pairs(bench, "train"), bench.work / "pairs.csv", bench.work / "glossary.csv"
    learn_glossary(train, "en", "fr", glossary)
    rows = (2 * (train + _pairs(bench, "dev")))[:ROWS]
    pl.DataFrame(rows, ["en", "fr"], orient="row").write_csv(sheet)
    arguments = ("check", sheet, "--from", "en", "--to", "fr", "--glossary", glossary)
    output = ("-o", bench.work / "checked.csv")
    # The command's exit status says that it found something, which the timer would take for a failure.
    code = "import sys; from tagsense.cli.main import run; sys.exit(run(sys.argv[1:]) != 3)"
    bench.program(
        f"check {ROWS:,} rows", [sys.executable, "-c", code, *arguments, *output], "<= 5 s", repeat=3
    )


def _pairs(bench: Bench, part: str) -> list[tuple[str, str]]:
    return (
        pl.read_ndjson(bench.data / "bilingual" / f"pairs.{part}.jsonl.gz").select("source", "target").rows()
    )
