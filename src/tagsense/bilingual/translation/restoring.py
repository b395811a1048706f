"""Put the hashtags back into a translation that was made elsewhere. No engine is needed."""

from collections.abc import Sequence

import regex

from tagsense.bilingual.glossary.entries import is_same
from tagsense.bilingual.translation.placeholders import ADDRESSES, CUT, GUARDED, Held, Masked, mask
from tagsense.bilingual.translation.proposals import Origin, Proposal, Tag, TagTranslator, kept, unlisted
from tagsense.bilingual.translation.results import Translation, finished
from tagsense.bilingual.wording import Span, plain
from tagsense.text.normalize import SIGNS, key

MOST_TAGS = 100
_STRAY_SIGN = regex.compile(rf"(?r)(?<!\S)[{SIGNS}] ?\Z")


def restore_batch(
    texts: Sequence[str], translations: Sequence[str], tags: TagTranslator
) -> list[Translation]:
    sources = mask(texts, GUARDED, regions=True, lang=tags.source.code)
    drafts = mask(translations, GUARDED, regions=False, lang=tags.target.code)
    return [_restore(*post, tags) for post in zip(texts, translations, sources, drafts, strict=True)]


def _restore(text: str, translation: str, source: Masked, draft: Masked, tags: TagTranslator) -> Translation:
    if not translation.strip():
        return Translation(text, translation, notes=("no translation",) if text.strip() else ())
    if max(len(source.hashtags), len(draft.hashtags)) > MOST_TAGS:
        return Translation(text, translation, notes=(f"not restored: over {MOST_TAGS} hashtags",))
    addresses = {held.text for held in source.held if held.kind in ADDRESSES}
    for held in draft.held:
        held.text = tags.twin(held.text, firm=True) if held.text in addresses else held.text
    return _Restoration(source, draft, tags).result(text)


class _Restoration:
    """Each step places some of the source's tags, the surest way first."""

    def __init__(self, source: Masked, draft: Masked, tags: TagTranslator) -> None:
        self.draft, self.tags = draft, tags
        draft.text = draft.text.replace(CUT, "")
        hashtags = source.hashtags
        self.inline = {held.text for held in hashtags if held.inline}
        self.places = {held.text: source.text.index(held.symbol) / len(source.text) for held in hashtags}
        self.wanted = [tags.look_up(held.text) or kept(held.text) for held in hashtags]

    def result(self, text: str) -> Translation:
        for step in (self._already_there, self._left_as_it_was, self._half_tagged, self._in_words):
            self.wanted = [tag for tag in self.wanted if not step(tag)]
        self._pair_the_rest()
        unplaced = [tag for tag in self.wanted if not self._appended(tag)]
        for held in self._free():
            origin = Origin.GLOSSARY if self.tags.is_official(held.text) else Origin.GENERATED
            held.proposal = Proposal(Tag("", held.text, origin))
        return finished(text, self.draft, self.tags.policy, unplaced)

    def _free(self) -> list[Held]:
        return [held for held in self.draft.hashtags if not held.proposal]

    def _already_there(self, tag: Tag) -> bool:
        return self._replace(tag, tag.target)

    def _left_as_it_was(self, tag: Tag) -> bool:
        return self._replace(tag, tag.source)

    def _replace(self, tag: Tag, written: str) -> bool:
        for held in self._free():
            if plain(key(held.text)) == plain(key(written)):
                held.proposal = Proposal(self._settled(tag, held.text))
                return True
        return False

    def _half_tagged(self, tag: Tag) -> bool:
        """A sign reaches only some of the tag's words: `#Coupe Stanley`."""
        whole = plain(tag.target + tag.source)
        for held in self._free():
            if plain(held.text[1:]) not in whole:
                continue
            before, _, after = self.draft.text.partition(held.symbol)
            words = self.tags.target.words_in(held.text)
            text = before + words + after
            span = self._find(tag, text, near=len(before) / len(text))
            if span and span[0] <= len(before) and len(before + words) <= span[1]:
                self.draft.text = text[: span[0]] + self.draft.hold(Held.of(tag)) + text[span[1] :]
                return True
        return False

    def _in_words(self, tag: Tag) -> bool:
        """A tag from outside the sentence takes only words that stand alone, or behind a loose sign."""
        text = self.draft.text
        span = self._find(tag, text, near=self.places[tag.source])
        if span is None:
            return False
        before, after = text[: span[0]], text[span[1] :]
        alone = not (before.rstrip(" ")[-1:].isalnum() or after.lstrip(" ")[:1].isalnum())
        if alone or tag.source in self.inline or _STRAY_SIGN.search(before):
            self.draft.text = _STRAY_SIGN.sub("", before) + self.draft.hold(Held.of(tag)) + after
            return True
        return False

    def _find(self, tag: Tag, text: str, near: float) -> Span | None:
        return self.tags.target.find([self.tags.target.words_in(tag.target), tag.source[1:]], text, near)

    def _pair_the_rest(self) -> None:
        """Unknown tags, if as many as those left to place, are taken for their translations, in order."""
        keeping = self.tags.policy == "keep"
        free = [held for held in self._free() if keeping or not self.tags.is_official(held.text)]
        if len(free) == len(self.wanted):
            for held, tag in zip(free, self.wanted, strict=True):
                settled = self._settled(tag, held.text)
                if key(settled.target) != key(held.text):
                    self.draft.notes.append(f"{held.text} was replaced by {settled.target}")
                held.proposal = Proposal(settled)
            self.wanted = []

    def _appended(self, tag: Tag) -> bool:
        """A tag that stood outside the sentence needs no place in it."""
        if tag.source not in self.inline:
            self.draft.append(Held.of(tag))
        return tag.source not in self.inline

    def _settled(self, tag: Tag, written: str) -> Tag:
        """The translator's own choice stands, unless the user or a firm entry of the glossary says otherwise.

        Only a typed entry changes its accents or capitals.
        """
        entry = self.tags.glossary.entry(tag.source, "hashtag")
        if tag.origin is Origin.GLOSSARY and entry:
            if not entry.edited and is_same(entry, tag.target, written):
                return Tag(tag.source, written, Origin.GLOSSARY)
            if entry.is_firm or key(written) == key(tag.source):
                return tag
        elif self.tags.policy in ("keep", "glossary"):
            return tag
        return unlisted(tag.source, written)
