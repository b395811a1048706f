"""A table written as one JSON object, in the ways that pandas calls orients."""

from collections.abc import Collection, Iterable
from typing import Any

from tagsense.tables.batches import plain_name

_Record = dict[str, Any]


def rows_of(table: _Record, known: Collection[str]) -> list[_Record]:
    """Its rows, or none if the object is just one record. `known` tells columns from row labels."""

    def names_columns(keys: Iterable[Any]) -> bool:
        return any(plain_name(str(key)) in known for key in keys)

    names, rows = table.get("columns"), table.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows if isinstance(row, list)]
    parts: _Record = {key: dict(enumerate(part)) if _is_column(part) else part for key, part in table.items()}
    if not all(isinstance(part, dict) for part in parts.values()):
        return []
    labels = next(iter(parts.values())).keys()
    if names_columns(parts) and not names_columns(labels):
        aligned = all(part.keys() == labels for part in parts.values())
        return [{name: part[label] for name, part in parts.items()} for label in labels if aligned]
    alike = len(parts) > 1 and all(names_columns(labels & part.keys()) for part in parts.values())
    return [{"id": label, **row} for label, row in parts.items() if alike and "data" not in parts]


def _is_column(part: Any) -> bool:
    return isinstance(part, list) and not any(isinstance(cell, dict) for cell in part[:1])
