"""What an analysis's manifest says: what was read, with which settings and knowledge."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from tagsense.base.errors import TagsenseError
from tagsense.base.inputs import InputFile
from tagsense.linking import RHO, Method
from tagsense.text.languages import checked_language
from tagsense.text.sites import DEFAULT_SITE

FROM_POSTS = "posts"
"""In place of a knowledge base: take the entities from the posts themselves."""


@dataclass(frozen=True)
class Settings:
    """The choices that shape an analysis, as `analyze` documents them.

    The thresholds' defaults are those of Ferragina et al., section 3.
    """

    lang: str | None = None
    rho: float = RHO
    min_weight: int = 2
    min_relatedness: float = 0.5
    posts_per_tag: int | None = None
    read_tags: bool = True
    linker: Method = "posts"
    keep_repeats: bool = False
    encoder: str | None = None

    def check(self) -> Self:
        if self.lang is not None:
            checked_language(self.lang)
        for name in ("rho", "min_relatedness"):
            if not 0 <= getattr(self, name) <= 1:
                raise TagsenseError(f"{name} must lie between 0 and 1, not {getattr(self, name)}")
        for name in ("min_weight", "posts_per_tag"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise TagsenseError(f"{name} must be 1 or more, not {getattr(self, name)}")
        return self


@dataclass(frozen=True)
class EncoderIdentity:
    name: str
    fingerprint: str
    """Of its weights."""


@dataclass
class Manifest:
    """A field that format 1 lacks has the default that suits such an analysis."""

    settings: Settings
    inputs: list[InputFile] = field(default_factory=list)
    only_files: bool = False
    """Whether `inputs` accounts for every post, so that none came from a list or a frame."""
    segments: list[int] = field(default_factory=list)
    """The number of posts in each shard."""
    site: str = DEFAULT_SITE
    """The site of most posts at first. Plain tables that are added, and new texts, follow its hashtags."""
    site_named: bool = False
    """Whether the user named it, so that it holds for known formats too."""
    filter: dict[str, Any] = field(default_factory=dict)
    """Which posts are taken in: since, until, where, a table of authors, and a description."""
    repeats: int = 0
    reposts: int = 0
    skipped: list[str] = field(default_factory=list)
    """A sentence for each kind of record that could not be used."""
    warnings: list[str] = field(default_factory=list)
    """What the last build warned of. The page shows these, so they name no file and quote no post."""
    emptied: bool = False
    """Whether deletions left no hashtag. Then only the posts are stored, until `add` brings one."""
    lang: str = "en"
    """The main language."""
    languages: dict[str, int] = field(default_factory=dict)
    """The number of posts in each language."""
    knowledge: dict[str, Any] = field(default_factory=dict)
    """The knowledge base's own description, and a Wikipedia's `path`."""
    encoder: EncoderIdentity | None = None
    """None if no encoder could read the posts."""
    fitted_posts: int = 0
    """How many posts there were when the space was last fitted. It is 0 in format 1."""
    other_wikipedias: list[dict[str, Any]] = field(default_factory=list)
    """As `knowledge`, for each Wikipedia that linked the posts of another language."""

    @property
    def has_wikipedia(self) -> bool:
        return self.knowledge["source"] != FROM_POSTS

    def has_input(self, file: Path, analysis: Path) -> bool:
        return any(each.is_at(file, analysis) for each in self.inputs)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        known = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        known["settings"] = Settings(**stored["settings"])
        known["inputs"] = [InputFile(**each) for each in stored["inputs"]]
        if stored.get("encoder"):
            known["encoder"] = EncoderIdentity(**stored["encoder"])
        return cls(**known)
