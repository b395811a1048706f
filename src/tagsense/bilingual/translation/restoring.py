"""Put the hashtags back into a translation that was made elsewhere. No engine is needed."""

from collections.abc import Callable, Sequence

import regex

from tagsense.bilingual.spelling import plain
from tagsense.bilingual.translation.masking import CUT, GUARDED, SYMBOL, Held, Masked, mask
from tagsense.bilingual.translation.results import Translation
from tagsense.bilingual.translation.tags import Origin, Proposal, Tag, TagTranslator, kept, originals
from tagsense.text.hashtags import SIGNS, key
from tagsense.text.tokens import Kind

_STRAY_SIGN = regex.compile(rf"(?r)(?<!\S)[{SIGNS}] ?\Z")


def restore_batch(
    texts: Sequence[str], translations: Sequence[str], tags: TagTranslator
) -> list[Translation]:
    sources = mask(texts, GUARDED, regions=True)
    drafts = mask(translations, GUARDED, regions=False)
    return [
        _Restoration(source, draft, tags).result(text) if translation.strip() else _missing(text, translation)
        for text, translation, source, draft in zip(texts, translations, sources, drafts, strict=True)
    ]


def _missing(text: str, translation: str) -> Translation:
    return Translation(text, translation, notes=("no translation",) if text.strip() else ())


class _Restoration:
    """Each step places some of the source's tags, the surest way first."""

    def __init__(self, source: Masked, draft: Masked, tags: TagTranslator) -> None:
        self.draft, self.tags = draft, tags
        draft.text = draft.text.replace(CUT, "")
        hashtags = _hashtags(source)
        self.inline = {held.text for held in hashtags if held.inline}
        self.wanted = [tags.look_up(held.text) or kept(held.text) for held in hashtags]

    def result(self, text: str) -> Translation:
        steps: list[Callable[[Tag], bool]] = [self._already_there, self._left_as_it_was, self._in_words]
        for step in steps:
            self.wanted = [tag for tag in self.wanted if not step(tag)]
        self._pair_the_rest()
        unplaced = [tag for tag in self.wanted if not self._appended(tag)]
        for held in self._free():
            held.proposal = Proposal(Tag("", held.text, Origin.GENERATED))
        placed = [self.draft[symbol].proposal for symbol in SYMBOL.findall(self.draft.text)]
        tags = [proposal.tag for proposal in placed if proposal]
        for tag in originals(tags) if self.tags.policy == "both" else ():
            self.draft.append(_held(tag))
            tags.append(tag)
        missing = tuple(tag.target for tag in unplaced)
        return Translation(text, self.draft.unmask(), tuple(tags), missing, tuple(self.draft.notes))

    def _free(self) -> list[Held]:
        return [held for held in _hashtags(self.draft) if not held.proposal]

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

    def _in_words(self, tag: Tag) -> bool:
        """The tag's words stand in the text, perhaps behind a sign that reaches none or only some of them."""
        phrases = [self.tags.target.words_in(tag.target), tag.source[1:]]
        readings = [self.draft.text]
        for symbol in SYMBOL.findall(self.draft.text):
            if (held := self.draft[symbol]).kind is Kind.HASHTAG and not held.proposal:
                readings.append(self.draft.text.replace(symbol, f"# {self.tags.target.words_in(held.text)}"))
        for text in readings:
            if span := self.tags.target.find(phrases, text):
                before = _STRAY_SIGN.sub("", text[: span[0]])
                if text is self.draft.text or len(before) < span[0]:
                    self.draft.text = before + self.draft.hold(_held(tag)) + text[span[1] :]
                    return True
        return False

    def _pair_the_rest(self) -> None:
        """Unknown tags, if as many as those left to place, are taken for their translations, in order."""
        free = [held for held in self._free() if not self.tags.is_official(held.text)]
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
            self.draft.append(_held(tag))
        return tag.source not in self.inline

    def _settled(self, tag: Tag, written: str) -> Tag:
        """The translator's own choice stands, unless the glossary or the user says otherwise."""
        if tag.origin is Origin.GLOSSARY or self.tags.policy in ("keep", "glossary"):
            return tag
        return Tag.unofficial(tag.source, written)


def _hashtags(post: Masked) -> list[Held]:
    return [held for symbol in SYMBOL.findall(post.text) if (held := post[symbol]).kind is Kind.HASHTAG]


def _held(tag: Tag) -> Held:
    return Held(tag.target, Kind.HASHTAG, proposal=Proposal(tag))
