"""The choices that shape an analysis. The thresholds' defaults are those of Ferragina et al., section 3."""

from dataclasses import dataclass

from tagsense.base.errors import TagsenseError
from tagsense.text.frequencies import checked_language


@dataclass(frozen=True)
class Settings:
    lang: str | None = None
    """The language of every post. By default the export's own is kept, or it is detected."""
    rho: float = 0.15
    min_weight: int = 2
    """The posts that a hashtag and an entity must share to be joined by an edge."""
    min_relatedness: float = 0.5
    posts_per_tag: int | None = None
    """Count words and entities in each hashtag's first so many posts only."""
    read_tags: bool = True
    """Read hashtags and mentions as words."""
    linker: str = "posts"
    keep_repeats: bool = False
    """Count a post each time it is seen, and every repost."""

    def __post_init__(self) -> None:
        if self.lang is not None:
            checked_language(self.lang)
        for name in ("rho", "min_relatedness"):
            if not 0 <= getattr(self, name) <= 1:
                raise TagsenseError(f"{name} must lie between 0 and 1, not {getattr(self, name)}")
        for name in ("min_weight", "posts_per_tag"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise TagsenseError(f"{name} must be 1 or more, not {getattr(self, name)}")
