"""What a check reports."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
import regex


class Finding(NamedTuple):
    """Something in a translation that a person should look at."""

    kind: str
    """Such as `tag_lost`, `handle_differs`, `amount_differs`, `untranslated` or `too_long`."""
    message: str
    found: str | None = None
    """The part of the translation that is meant."""
    fix: str | None = None
    """What to write in its place or, without `found`, what to add."""

    def __str__(self) -> str:
        if not self.fix:
            return self.message
        return f"{self.message}: {'write' if self.found else 'add'} {self.fix}"


def findings_column(rows: Sequence[Sequence[Finding]]) -> pl.Series:
    fields = pl.Struct(dict.fromkeys(Finding._fields, pl.String))
    return pl.Series("findings", [[finding._asdict() for finding in row] for row in rows], pl.List(fields))


def findings_as_text(findings: pl.Series) -> pl.Series:
    """One line for each finding, for a sheet."""
    lines = ("\n".join(str(Finding(**finding)) for finding in row or ()) for row in findings.to_list())
    return pl.Series(findings.name, [text or None for text in lines], pl.String)


def corrected(translation: str, findings: Sequence[Finding]) -> str | None:
    """The translation with the fixes made, or None if there is none. A lost handle needs a person."""
    text = translation
    for kind, _, found, fix in findings:
        if fix and found:
            places = list(regex.finditer(rf"(?<![\p{{LC}}\d#@]){regex.escape(found)}(?![\p{{LC}}\d_])", text))
            text = text[: places[0].start()] + fix + text[places[0].end() :] if len(places) == 1 else text
        elif fix and kind in ("tag_lost", "link_lost"):
            text = f"{text} {fix}"
    return text if text != translation else None
