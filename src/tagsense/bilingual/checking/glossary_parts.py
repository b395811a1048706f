"""Check the parts of a post that a glossary governs: hashtags, handles, links and set terms."""

import re
from collections.abc import Iterator, Sequence

from tagsense.bilingual.checking.findings import Finding
from tagsense.bilingual.glossary.entries import Entry, EntryKind, as_written, entry_key, is_same
from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.glossary.name_links import ONE_OFF_LINK
from tagsense.bilingual.sheets import Languages, language_names
from tagsense.bilingual.wording import ALIKE, Language, likeness, plain

# Guesses.
_TYPO = 0.95  # the likeness of a link and its misspelling
_VARIANT = 0.7  # of two wordings of a hashtag
_SAME_SITE = 0.7  # and of `example.ca` and `exemple.ca`
_LONGEST_SHORT_LINK = 24  # characters; two short links can differ in one letter and both be right


class GlossaryChecker:
    def __init__(self, glossary: Glossary, languages: Languages) -> None:
        self.glossary, self.target = glossary, Language(languages[1])
        self._sources = glossary.reversed()
        links = (entry for entry in glossary if entry.kind == "link")
        self._twin_sites = {(_site(entry.source), _site(entry.target)) for entry in links if entry.target}
        self._markers = [
            re.compile(
                rf"(?i)(?:^|[/=_-]|(?<=//))(?:{'|'.join(map(re.escape, language_names(lang)))})(?![^/.&?#_-])"
            )
            for lang in languages
        ]

    def findings(self, kind: EntryKind, before: Sequence[str], after: Sequence[str]) -> Iterator[Finding]:
        """Compare the hashtags, the handles or the links of a post with those of its translation."""
        name = "tag" if kind == "hashtag" else kind
        entries = {text: self._entry(text, kind) for text in before}
        pairs, lost, added = self._paired(entries, list(dict.fromkeys(after)))
        for text, found in pairs:
            if finding := self._differs(text, found, entries[text]):
                yield Finding(f"{name}_differs", finding[0], found, finding[1])
        for text in lost:
            yield Finding(f"{name}_lost", f"{text} is missing", None, _usual(text, entries[text]))
        for found in added:
            is_original = any(is_same(entry, text, found) for text, entry in entries.items())
            if not is_original and not re.match(ONE_OFF_LINK, found):
                yield Finding(f"{name}_added", f"{found} is not in the source", found)

    def term_findings(self, source: str, translation: str) -> Iterator[Finding]:
        for entry in dict.fromkeys(entry for _, entry in self.glossary.terms_in(source)):
            wanted = entry.target or ""
            if plain(wanted) not in plain(translation) and not self.target.find([wanted], translation):
                left = entry.source if entry.source in translation else None
                message = f"{entry.source} is {wanted} in the glossary"
                yield Finding("term_differs", message, left, wanted if left else None)

    def _entry(self, text: str, kind: EntryKind) -> Entry:
        """The glossary's entry, or an empty one."""
        return self.glossary.entry(text, kind) or Entry(text, None, edited=False, kind=kind)

    def _paired(
        self, entries: dict[str, Entry], added: list[str]
    ) -> tuple[list[tuple[str, str]], list[str], list[str]]:
        """Pair by the glossary, then by being the same, then by past usage, and then by likeness."""
        pairs, lost = [], list(entries)
        for step in range(3):
            for text in [*lost] if added else ():
                entry = entries[text]
                names = ([entry.target or text], [text], [name for name, _ in entry.alternatives])[step]
                if found := next((it for it in added for name in names if is_same(entry, it, name)), None):
                    pairs.append((text, found))
                    lost.remove(text)
                    added.remove(found)
        while lost and added:
            text = lost[0] if len(lost) <= len(added) else max(lost, key=lambda it: likeness(it, added[0]))
            found = max(added, key=lambda it: likeness(text, it))
            pairs.append((text, found))
            lost.remove(text)
            added.remove(found)
        return pairs, lost, added

    def _differs(self, text: str, found: str, entry: Entry) -> tuple[str, str | None] | None:
        """A message and a fix, unless `found` is what `text` should become."""
        is_kept = is_same(entry, text, found)
        if entry.target:
            usual = _usual(text, entry)
            if is_same(entry, entry.target, found):
                return None
            is_twin = any(count > 1 and is_same(entry, name, found) for name, count in entry.choices)
            if is_twin and entry.kind != "hashtag" and not (entry.edited or is_kept):
                return None  # an account can have two twins
            if entry.is_firm:
                return f"{text} is {usual} in the glossary, and became {found}", usual
            if entry.kind == "hashtag" and likeness(entry.target, found) >= _VARIANT:
                return None  # one sighting does not settle the wording
            return f"{text} became {found}, but was once {usual}", None
        if entry.kind == "link":
            return self._link_differs(text, found, is_kept)
        if is_kept:
            return None
        if entry.kind == "handle":
            return f"{text} became {found}, which is not its known twin", None
        other = self._sources.entry(found, "hashtag")
        if other and other.is_firm and other.target and likeness(text, other.target) < ALIKE:
            return f"{text} became {found}, which stands for #{other.target}", None
        return None  # the translator's own choice for a tag that is not listed

    def _link_differs(self, link: str, found: str, is_kept: bool) -> tuple[str, str | None] | None:
        """For a link that is not listed.

        Another page of the site passes for its twin if it names the target language, as in `/fr/`, or is a
        one-off link. So does any page, if the team has swapped links between the two sites before.
        A link that was cut short or mistyped never does.
        """
        in_source, in_target = (bool(marker.search(found)) for marker in self._markers)
        if in_source and not in_target and not re.match(ONE_OFF_LINK, found):
            return f"{found} leads to a page in the source's language", None
        if is_kept:
            return None
        before, after = (entry_key("link", text) for text in (link, found))
        is_cut = before.startswith(after) or after.startswith(before)
        is_typo = likeness(before, after) > _TYPO and re.findall(r"\d+", before) == re.findall(r"\d+", after)
        if not in_target and (is_cut or (is_typo and len(before) > _LONGEST_SHORT_LINK)):
            return f"{link} became {found}", link
        sites = _site(link), _site(found)
        is_one_off = re.match(ONE_OFF_LINK, link) and sites[0] == sites[1]
        if is_one_off or sites in self._twin_sites or (in_target and likeness(*sites) > _SAME_SITE):
            return None
        return f"{link} became {found}, which is not its known twin", None


def _site(link: str) -> str:
    return entry_key("link", link).partition("/")[0]


def _usual(text: str, entry: Entry) -> str:
    return (
        as_written(entry, entry.target) if entry.target and not is_same(entry, text, entry.target) else text
    )
