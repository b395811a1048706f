"""Nearest hashtags, and comparisons of two."""

from dataclasses import dataclass

from tagsense.base.notebook import fields_html


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    score: float | None
    """None if the measure has nothing to go on for one of the two."""
    verdict: str
    shared: list[str]
    """Entities that both hashtags have."""
    linked: list[str]
    """Pairs "A ~ B" of an entity of each that the graph joins; none if the hashtags are not related."""
    in_corpus: bool

    def _repr_html_(self) -> str:
        return fields_html(vars(self))
