"""A translated post, and many of them as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tagsense.bilingual.checking.findings import Finding, findings_column
from tagsense.bilingual.translation.placeholders import Held, Masked
from tagsense.bilingual.translation.proposals import Tag, originals
from tagsense.text.length import over_limit
from tagsense.text.normalize import key

_STRINGS = pl.List(pl.String)
COLUMNS: dict[str, Any] = {
    "translation": pl.String,
    "translation_tags": pl.List(
        pl.Struct(dict.fromkeys(("hashtag", "spelling", "source", "origin"), pl.String))
    ),
    "unplaced_tags": _STRINGS,
    "over_limit": _STRINGS,
    "translation_notes": _STRINGS,
}


@dataclass(frozen=True)
class Translation:
    """A post's `text` and its `translation`, which is also what `str` gives."""

    text: str
    translation: str
    tags: tuple[Tag, ...] = ()
    """The translation's hashtags, in order."""
    unplaced: tuple[str, ...] = ()
    """Hashtags that a translation made elsewhere should have, and for which it has no place."""
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What `check` finds in the translation."""

    @property
    def over_limit(self) -> tuple[str, ...]:
        """The sites for which the translation is too long."""
        return over_limit(self.translation)

    def __str__(self) -> str:
        return self.translation


def finished(text: str, post: Masked, policy: str, unplaced: Sequence[Tag] = ()) -> Translation:
    """The translation in `post`, whose hashtags all have their proposals."""
    tags = [held.proposal.tag for held in post.hashtags if held.proposal]
    for tag in originals(tags) if policy == "both" else ():
        post.append(Held.of(tag))
        tags.append(tag)
    return Translation(
        text, post.unmask(), tuple(tags), tuple(tag.target for tag in unplaced), tuple(post.notes)
    )


def as_columns(translations: Sequence[Translation]) -> pl.DataFrame:
    rows = [
        {
            "translation": each.translation,
            "translation_tags": [
                {
                    "hashtag": key(tag.target),
                    "spelling": tag.target[1:],
                    "source": key(tag.source),
                    "origin": str(tag.origin),
                }
                for tag in each.tags
            ],
            "unplaced_tags": list(each.unplaced),
            "over_limit": list(each.over_limit),
            "translation_notes": list(each.notes),
        }
        for each in translations
    ]
    return pl.DataFrame(rows, schema=COLUMNS).with_columns(
        findings_column([it.findings for it in translations])
    )
