"""Recognise a batch's format, and map its records onto the fields of a post."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.posts.columns import USUAL, text_columns, usual_columns
from tagsense.posts.exports import EXPORTS, Export, Field, Lookup
from tagsense.tables.batches import EACH, RECORD, Batch, Steps, name_of, plain_name, pluck, steps_of
from tagsense.tables.reading import MissingColumnError, listing

FIELDS = ("id", "created_at", "author", "text", "lang", "repost_of", "reply_to")

_ABSENT = {
    **dict.fromkeys((*FIELDS, "deletes", "url"), pl.lit(None, pl.String)),
    "site_tags": pl.lit(None, pl.List(pl.String)),
    "private": pl.lit(False),
    "public": pl.lit(True),
}
_ENVELOPES = {"posts", "tweets", "statuses", "data", "items", "results", "records", "rows", "messages"}
_OPTIONS = {"text": "text", "id": "id", "created_at": "date", "author": "author"}

# The paths to the values of a record, under their plain names. Two paths may share a name.
_Paths = dict[str, list[Steps]]


@dataclass(frozen=True)
class Mapping:
    """A format as found in a batch: its records are at `within`, and have these `paths`."""

    export: Export
    within: Steps
    paths: _Paths
    named: dict[str, str]

    @property
    def is_plain_table(self) -> bool:
        return not self.export.marks

    @property
    def text_column(self) -> str | None:
        found = (name for name in _used(pl.coalesce(self._field("text"))) if plain_name(name) in self.paths)
        return next((name_of(self._steps(name)) for name in found), None)

    def apply(self, batch: Batch) -> pl.DataFrame:
        """A row for each record, with the fields as the file spells them."""
        fields = {name: pl.coalesce(*self._field(name), absent) for name, absent in _ABSENT.items()}
        lookups = self.export.lookups
        used = _used(*fields.values(), *(lookup.key for lookup in lookups.values()))
        paths = {name: self._steps(name) for name in used if name not in lookups}
        seen = [(*self.within, *steps) for name, steps in paths.items() if plain_name(name) in self.paths]
        guesses = [(*self.within, *steps) for steps in paths.values()]
        loaded = batch.load(seen, guesses + [path for lookup in lookups.values() for path in _listed(lookup)])
        records = pluck(loaded, self.within, paths)
        records = records.with_columns(**{name: _look_up(it, loaded) for name, it in lookups.items()})
        return records.select(RECORD, **fields)

    def _field(self, name: str) -> Field:
        own: Field = getattr(self.export, name)
        if name in self.named:
            chosen = _own_name(self.named[name])
            # Naming a format's usual text column must not bring back its cut texts.
            is_usual = name == "text" and own and chosen in map(plain_name, _used(pl.coalesce(own)))
            return own if is_usual else (pl.col(chosen),)
        if name not in USUAL:
            return own
        found = usual_columns(name, self.paths)
        if name == "created_at" and found[:1] == ["date"] and "time" in found:
            return (*own, _date_with_time(pl.col("date"), pl.col("time")))
        # A value may be missing from all the records that were sampled, so its own name is always tried.
        return (*own, *(found[:1] or [name]))

    def _steps(self, name: str) -> Steps:
        return self.paths.get(plain_name(name), [steps_of(name)])[0]


def find_mapping(batch: Batch, named: dict[str, str]) -> Mapping | None:
    """The format of a batch. `named` has the columns that the user chose for some fields."""
    if mapping := find_export(batch, named):
        return mapping
    places = _places(batch.paths, named)
    # A well-known list comes before the top, whose `message` may be the envelope's own.
    envelopes = [] if "text" in places.get((), {}) else filter(_is_envelope, places)
    for tier in (envelopes, places.keys() & {()}, places):
        tables = {at: export for at in tier if (export := _table_with(places[at], named, batch))}
        if len(tables) > 1:
            raise _ambiguous(batch, tables)
        for at, export in tables.items():
            return _checked(Mapping(export, at, places[at], named), batch)
    return None


def find_export(batch: Batch, named: dict[str, str]) -> Mapping | None:
    """The same, for the formats in `EXPORTS` only."""
    places = _places(batch.paths, named)
    for at in sorted(places, key=lambda at: (bool(at), not _is_envelope(at))):
        held_by_a_post = (
            at and not _is_envelope(at) and "text" in places.get((), {})
        )  # such as one that it quotes
        has_text = "text" not in named or _is_column(named["text"], places[at])
        if has_text and not held_by_a_post and (export := _export_with(places[at])):
            return _checked(Mapping(export, at, places[at], named), batch)
    return None


def missing_column(batch: Batch, field: str, named: dict[str, str]) -> TagsenseError:
    lack = f"no column named {named[field]}" if field in named else "no column with a usual name for the text"
    return MissingColumnError(
        f"{batch.name} has {lack}: "
        f"choose with --{_OPTIONS[field]}-column among {listing(batch.paths) or 'none'}"
    )


def _ambiguous(batch: Batch, rivals: Iterable[Steps]) -> TagsenseError:
    return TagsenseError(
        f"{batch.name}: the text could be in {listing(rivals).replace(', ', ' or ')}: "
        f"choose with --text-column among {listing(batch.paths)}"
    )


def _checked(mapping: Mapping, batch: Batch) -> Mapping:
    for field, column in mapping.named.items():
        if not _is_column(column, mapping.paths):
            raise missing_column(batch, field, mapping.named)
    return mapping


def _own_name(column: str) -> str:
    """The name that `posts[].text` has within one of the posts."""
    return plain_name(column).rpartition(EACH + ".")[2]


def _is_column(column: str, paths: _Paths) -> bool:
    return _own_name(column) in paths and EACH not in paths[_own_name(column)][0]


def _is_envelope(at: Steps) -> bool:
    return at[1:] == (EACH,) and plain_name(at[0]) in _ENVELOPES


def _places(paths: list[Steps], named: dict[str, str]) -> dict[Steps, _Paths]:
    """Where records might be: at the top, or in one of its objects or lists."""
    places: dict[Steps, _Paths] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        depth = 2 if path[1:2] == (EACH,) else 1
        places[()][plain_name(name_of(path))].append(path)
        if path[depth:]:
            places[path[:depth]][plain_name(name_of(path[depth:]))].append(path[depth:])
    chosen, in_list, _ = plain_name(named.get("text", "")).rpartition(EACH + ".")
    return {
        at: dict(paths)
        for at, paths in places.items()
        if not in_list or plain_name(name_of(at)) == chosen + EACH
    }


def _export_with(paths: _Paths) -> Export | None:
    def has(mark: str) -> bool:
        return any(plain_name(name) in paths for name in mark.split("|"))

    return next((export for export in EXPORTS.values() if all(map(has, export.marks))), None)


def _table_with(paths: _Paths, named: dict[str, str], batch: Batch) -> Export | None:
    if "text" in named:
        return Export((), ()) if _is_column(named["text"], paths) else None
    full, usual = text_columns(paths)
    rivals = [path for name in usual for path in paths[name]]
    if len(rivals) > 1 and not full:
        raise _ambiguous(batch, rivals)
    if not (full or usual):
        return None
    # A column of full text that only the long posts have may have been missed by the sample.
    longer = [pl.col(name).replace("", None) for name in full or ["full_text"]]
    return Export((), (*longer, *usual[:1]))


def _date_with_time(date: pl.Expr, time: pl.Expr) -> pl.Expr:
    """Spreadsheets give a day a midnight, and a time of day a day."""
    day = date.str.replace(r"[ T]00:00:00(\.0+)?$", "")
    clock = time.str.extract(r"\d{1,2}:\d\d.*$", 0)
    return pl.when(day.str.contains(":") | clock.is_null()).then(date).otherwise(day + " " + clock)


def _used(*values: pl.Expr) -> list[str]:
    return list(dict.fromkeys(name for value in values for name in value.meta.root_names()))


def _lookup_paths(lookup: Lookup) -> dict[str, Steps]:
    return {name: steps_of(name) for name in ("id", *_used(pl.coalesce(lookup.value)))}


def _listed(lookup: Lookup) -> list[Steps]:
    return [(*steps_of(at), *steps) for at in lookup.lists for steps in _lookup_paths(lookup).values()]


def _look_up(lookup: Lookup, loaded: pl.DataFrame) -> pl.Expr:
    items = pl.concat(pluck(loaded, steps_of(at), _lookup_paths(lookup)) for at in lookup.lists)
    items = items.select("id", value=pl.coalesce(lookup.value)).drop_nulls().unique("id", keep="first")
    return lookup.key.replace_strict(items["id"], items["value"], default=None, return_dtype=pl.String)
