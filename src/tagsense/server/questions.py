"""What each endpoint may be asked: the parameters of the library function of the same name, within limits."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from tagsense.server.tagme_api import MAX_CHARACTERS

# Guesses, above what a client needs.
MAX_TAGS = 10_000
MAX_NAMES = 200
MAX_RESULTS = 1000


def _between_commas(values: object) -> object:
    """`tags=nba,jazz` means what `tags=nba&tags=jazz` does. No hashtag or topic holds a comma."""
    values = [values] if isinstance(values, str) else values
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        return values
    return [part for value in values for part in value.split(",")]


Name = Annotated[str, Field(min_length=1, max_length=500)]
Tag = Annotated[Name, Field(examples=["nba"])]
Tags = Annotated[
    list[Name],
    Field(min_length=1, max_length=MAX_TAGS, examples=[["nba", "NASAMoonLanding"]]),
    BeforeValidator(_between_commas),
]
Count = Annotated[int, Field(ge=1, le=MAX_RESULTS)]
Rows = Annotated[list[dict[str, str | None]], Field(max_length=MAX_TAGS)]

# Where the library takes a path, a list or a frame, HTTP takes only the list: no request names a file.
FIELDS: dict[str, Any] = {
    **dict.fromkeys(("tag", "a", "b"), Tag),
    **dict.fromkeys(("tags", "away_from"), Tags),
    **dict.fromkeys(("n", "k", "top", "min_authors"), Count),
    **dict.fromkeys(("always", "multi_label", "posts"), bool),
    **dict.fromkeys(("measure", "features", "by", "word", "of", "period", "since", "until", "site"), Name),
    **dict.fromkeys(("lang", "source_lang"), Annotated[Name, Field(examples=["en"])]),
    "target_lang": Annotated[Name, Field(examples=["fr"])],
    "text": Annotated[str, Field(max_length=MAX_CHARACTERS, examples=["Obama at the Lakers game tonight"])],
    "topics": Annotated[list[Name], Field(max_length=MAX_NAMES), BeforeValidator(_between_commas)],
    "where": Annotated[list[Name], Field(max_length=MAX_NAMES)],
    "rho": Annotated[float, Field(ge=0, le=1, examples=[0.15])],
    "seed": Annotated[int, Field(ge=0)],
    "depth": Annotated[int, Field(ge=1, le=10)],
}
TABLES: dict[str, Any] = dict.fromkeys(("labels", "authors", "aliases", "pairs", "glossary"), Rows)
"""Fields that only a JSON body can carry."""


def question_model(name: str, *functions: Callable[..., Any], types: dict[str, Any]) -> type[BaseModel]:
    """A model with those parameters of `functions` that `types` has, with their defaults and descriptions."""
    fields: dict[str, Any] = {}
    for function in functions:
        described = dict(
            re.findall(r"^    (\w+): (.*(?:\n        .*)*)", inspect.getdoc(function) or "", re.M)
        )
        for each in inspect.signature(function).parameters.values():
            if each.name in types:
                default = ... if each.default is each.empty else None if each.default == () else each.default
                description = " ".join(described.get(each.name, "").split())
                kind = types[each.name] | None if default is None else types[each.name]
                fields[each.name] = (kind, Field(default, description=description))
    # A misspelt option must not pass for its default.
    return create_model(name.title(), __config__=ConfigDict(extra="forbid"), **fields)
