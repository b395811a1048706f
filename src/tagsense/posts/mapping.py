"""Find a batch's format and its list of posts, and map its records onto the fields of a post."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.posts.column_names import ENVELOPE, FIELDS, HANDLE, PART, PIECES, USEFUL, words
from tagsense.posts.columns import TIE, Chooser, Sample, pieced, rank_texts, text_field, tied_columns
from tagsense.posts.exports import EXPORTS, Export, Field, Lookup
from tagsense.tables.batches import ABOVE, EACH, LABEL_NAME, PLACE, UNNAMED, Batch, listing, plain_name
from tagsense.tables.reading import MissingColumnError

TABLE = Export("a table")

_SHOWN = ("date", "author", "id", "url", "lang", "repost_of", "reply_to")  # these become columns of a post
_CHOSEN = (*_SHOWN, "edited", "site", "site_tags", "repost", "restricted")
_ABSENT = {
    **dict.fromkeys(("text", *_SHOWN, "edited", "site", "withdraws"), pl.lit(None, pl.String)),
    **dict.fromkeys(("repost", "restricted", "direct"), pl.lit(None, pl.Boolean)),
    "site_tags": pl.lit(None, pl.List(pl.String)),
}
# Guesses.
_DEEPEST = 8  # of the lists and objects in which posts are looked for
_DEEP_NAMES = 15  # a record with more nested values than this is an API's object, and not a user's row


@dataclass(frozen=True)
class ColumnMapping:
    """A format as found in a batch: its records are at `within`, and have these `fields`."""

    export: Export
    within: str
    fields: dict[str, Field]
    names: dict[str, str]
    """The records' columns, by their plain names."""
    main: dict[str, str]
    """For each field that the records have, the column that it mostly comes from."""

    def describe(self) -> str:
        """The format and the columns, for people."""
        used = [
            f"{field} from '{self.main[field].strip()}'" if field in self.main else f"no {field}"
            for field in ("text", "id", "date", "author")
        ]
        return f"{self.export.name}{f' in {self.within}' if self.within else ''}, with {', '.join(used)}"

    def is_api(self, batch: Batch) -> bool:
        """Whether the records are a site's own objects, rather than rows."""
        return bool(self.export.text and batch.holders)

    def columns(self, field: str) -> list[str]:
        """Those of a field's columns that the records have."""
        used = _used(pl.coalesce(self.fields[field] or [None]))
        return [self._written(name) for name in used if plain_name(name) in self.names]

    def apply(self, batch: Batch) -> pl.DataFrame:
        """A row for each record, with its `PLACE` and the fields as the file spells them."""
        fields = {name: pl.coalesce(*self.fields[name], absent) for name, absent in _ABSENT.items()}
        lookups = self.export.lookups
        used = _used(*fields.values(), *(lookup.key for lookup in lookups.values()))
        written = {name: self._written(name) for name in used if name not in lookups}
        table = batch.table(written.values(), self.within)
        records = pl.DataFrame([table[PLACE], *(table[it].alias(name) for name, it in written.items())])
        looked_up = {name: _look_up(lookup, batch, self.within) for name, lookup in lookups.items()}
        return records.with_columns(**looked_up).select(PLACE, **fields)

    def other_columns(self, batch: Batch) -> pl.DataFrame:
        """What the records of `apply` hold besides, as strings. Of deep objects, only the useful part."""
        every = _names_at(batch, self.within)
        taken = {*self.columns("text"), *map(self.main.get, _SHOWN), LABEL_NAME}
        taken |= set(self.export.own_columns) | {name.removesuffix(EACH) for name in every if EACH in name}
        names = [name for name in every if EACH not in name.removesuffix(EACH) and name not in taken]
        nested = sum("." in name for name in every) if batch.holders else 0
        if nested > (0 if self.export.on else _DEEP_NAMES):
            names = [it for it in names if it.count(".") < 2 and EACH not in it and USEFUL.search(words(it))]
        columns = [
            values.list.join("; ").alias(values.name.removesuffix(EACH)) if EACH in values.name else values
            for values in batch.table(names, self.within).drop(PLACE)
        ]
        return pl.DataFrame(
            [values for values in columns if values.count() or not UNNAMED.fullmatch(values.name)]
        )

    def _written(self, name: str) -> str:
        return name if name in self.names.values() else self.names.get(plain_name(name), name)


def find_mapping(
    batch: Batch, named: dict[str, str], earlier: ColumnMapping | None = None
) -> ColumnMapping | None:
    """The format of a batch. `named` has the columns that the user chose for some fields.

    The fields of an `earlier` batch of the same file stay, and new columns may fill those that it lacked.
    """
    if not earlier:
        return find_export(batch, named) or _find_table(batch, named)
    if set(map(plain_name, _names_at(batch, earlier.within))) <= earlier.names.keys():
        return earlier
    known = find_export(batch, named) if earlier.export is TABLE else None
    return known or _mapping(batch, earlier.export, earlier.within, {}, earlier)


def find_export(batch: Batch, named: dict[str, str]) -> ColumnMapping | None:
    """`find_mapping` for the formats in `EXPORTS` only."""
    top = set(map(plain_name, batch.names))
    for within in _places(batch, named, batch.holders):
        if within and (PART.search(words(within)) or ("text" in top and not ENVELOPE.search(words(within)))):
            continue  # it is a part of a post, such as a quoted one
        names = set(map(plain_name, _names_at(batch, within)))
        names |= {plain_name(ABOVE + name) for name in top if within}
        fitting = (
            it for it in EXPORTS if all(names & set(map(plain_name, mark.split("|"))) for mark in it.marks)
        )
        if mapping := next(
            filter(None, (_mapping(batch, export, within, named) for export in fitting)), None
        ):
            return mapping
    return None


def missing_column(batch: Batch, field: str, named: dict[str, str]) -> TagsenseError:
    lack = f"no column named {named[field]}" if field in named else "no column that reads like posts"
    return MissingColumnError(
        f"{batch.name} has {lack}: choose with `{field}_column=` among {listing(batch.names)}"
    )


def _find_table(batch: Batch, named: dict[str, str]) -> ColumnMapping | None:
    """The list of records that looks most like posts."""
    places = _places(batch, named, [name for name in batch.holders if name.endswith(EACH)])
    if len(places) > 1 and "text" not in named:
        scores = {within: _score(batch, within) for within in places}
        places.sort(key=lambda within: -scores[within])
        if scores[places[1]] and scores[places[0]] - scores[places[1]] < TIE:
            raise _ambiguous(batch, [within or "the top" for within in places[:2]])
    return _mapping(batch, TABLE, places[0], named) if places else None


def _score(batch: Batch, within: str) -> float:
    """How much a list looks like posts, by its text, dates, length and name. Zero without a text."""
    sample = Sample(batch, within, _names_at(batch, within))
    for text, score in rank_texts(sample).items():
        is_dated = any(FIELDS["date"].weight(name) for name in sample.scalars)
        if PIECES.search(words(within)) and not is_dated:
            return 0
        by_name = 2 * bool(ENVELOPE.search(words(within))) - 3 * bool(PART.search(words(within)))
        return max(score + is_dated + (len(sample[text]) > 1) + by_name - within.count(EACH) / 2, TIE)
    return 0


def _mapping(
    batch: Batch, export: Export, within: str, named: dict[str, str], earlier: ColumnMapping | None = None
) -> ColumnMapping | None:
    sample = Sample(batch, within, _names_at(batch, within))
    names = _by_plain_name(sample.names) | (earlier.names if earlier else {})
    fields = dict(earlier.fields) if earlier else {name: getattr(export, name) for name in _ABSENT}
    mapping = ColumnMapping(export, within, fields, names, dict(earlier.main) if earlier else {})
    for field, column in named.items():
        chosen = names.get(_own_name(column, within))
        if chosen is None or EACH in chosen:
            raise missing_column(batch, field, named)
        # Naming a format's usual text column must not bring back its cut texts.
        if field != "text" or chosen not in mapping.columns("text"):
            fields[field] = (chosen,)
    if not fields["text"]:
        if not (texts := rank_texts(sample)):
            return None
        if unclear := tied_columns(sample, texts):
            raise _ambiguous(batch, unclear)
        fields["text"] = text_field(sample, texts)
    chooser = Chooser(sample, mapping.main)
    for field in (field for field in ("text", *_CHOSEN) if field not in mapping.main):
        is_given = bool(mapping.columns(field))
        if not is_given and "text" in mapping.main:
            fields[field] = (*fields[field], *chooser.field(field))
        if columns := mapping.columns(field):
            is_shown = is_given and field in ("text", *_SHOWN)
            mapping.main[field] = sample.fullest(columns, field == "text") if is_shown else columns[0]
    if within.endswith(EACH) and "author" not in mapping.main and not export.text:
        # The posts of one account may be listed under its name.
        above = _names_at(batch, within.rpartition(".")[0])
        for name in [
            it for it in above if EACH not in it and HANDLE.search(words(it)) and FIELDS["author"].weight(it)
        ][:1]:
            fields["author"], mapping.main["author"] = (ABOVE + name,), ABOVE + name
    return mapping


def _places(batch: Batch, named: dict[str, str], holders: Iterable[str]) -> list[str]:
    """Where records might be, the least nested first. They must have the text column that the user named."""
    nested = [holder for holder in holders if holder and holder.count(".") < _DEEPEST]
    places = ["", *sorted(nested, key=lambda holder: holder.count("."))]
    if "text" not in named:
        return places
    found = {
        it: _by_plain_name(_names_at(batch, it)).get(_own_name(named["text"], it), EACH) for it in places
    }
    return [within for within in places if EACH not in found[within]]


def _names_at(batch: Batch, within: str) -> list[str]:
    if not within:
        return batch.names
    return [name[len(within) + 1 :] for name in batch.names if name.startswith(within + ".")]


def _by_plain_name(names: list[str]) -> dict[str, str]:
    return {plain_name(name): name for name in reversed([*names, *pieced(names)])}


def _own_name(column: str, within: str) -> str:
    """The plain name that `posts[].text` has within one of the posts."""
    return plain_name(column).removeprefix(plain_name(within) + ".") if within else plain_name(column)


def _ambiguous(batch: Batch, places: list[str]) -> TagsenseError:
    return TagsenseError(
        f"{batch.name}: the text could be in {' or '.join(map(str.strip, places))}: "
        f"choose with `text_column=` among {listing(batch.names)}"
    )


def _used(*values: pl.Expr) -> list[str]:
    return list(dict.fromkeys(name for value in values for name in value.meta.root_names()))


def _look_up(lookup: Lookup, batch: Batch, within: str) -> pl.Expr:
    envelope = within[: within.rfind(".") + 1]
    names = ["id", *_used(pl.coalesce(lookup.value))]
    items = pl.concat(batch.table(names, envelope + at) for at in lookup.lists)
    items = items.select("id", value=pl.coalesce(lookup.value)).drop_nulls().unique("id", keep="first")
    return lookup.key.replace_strict(items["id"], items["value"], default=None, return_dtype=pl.String)
