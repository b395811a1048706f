"""What `Analysis.explain` returns."""

from dataclasses import asdict, dataclass
from typing import Literal

import polars as pl

from tagsense.base.escaping import fields_html


@dataclass(frozen=True)
class Citation:
    """A public post, with what it takes to cite it.

    Attributes:
        id: Its id on its site, or else its place in its file.
        created_at: Its time, in ISO 8601 and UTC.
        url: Its link.
        text: Its text.
    """

    id: str
    created_at: str | None
    url: str | None
    text: str


@dataclass(frozen=True)
class Definition:
    """What a hashtag means, in one line.

    Attributes:
        meaning: None where the evidence is thin.
        source: Who says so: the posts, Wikipedia, or the hashtag's own words.
        url: The Wikipedia page of that meaning.
        wikidata: That page's Wikidata id.
        description: That page's first sentence.
        evidence: Up to three posts that show it, by different authors.
    """

    meaning: str | None
    source: Literal["posts", "wikipedia", "words"] | None
    url: str | None
    wikidata: str | None
    description: str | None
    evidence: list[Citation]


@dataclass(frozen=True)
class Entity:
    """A Wikipedia page or, if `url` is None, a phrase that recurs in the posts.

    Attributes:
        title: The page's title, or the phrase.
        description: The page's first sentence.
        url: The page's address.
        posts: How many posts hold both it and the hashtag: the paper's w(h, e).
        row: Its row in `graph.entities`.
    """

    title: str
    description: str
    url: str | None
    posts: int
    row: int


@dataclass(frozen=True)
class Neighbour:
    """A related hashtag, with its `score` as in `Analysis.related` and its number of `posts`."""

    hashtag: str
    score: float
    posts: int


@dataclass(frozen=True)
class Sense:
    """One of the distinct things that a hashtag is used for.

    Attributes:
        name: The entities or words that most set its posts apart.
        share: Its share of the hashtag's posts.
        entities: Titles of entities that it has and the other senses mostly lack.
        neighbours: The hashtags nearest to it.
        typical_post: The text of its most typical post.
        citation: The same post, with its date, id and link.
    """

    name: str
    share: float
    entities: list[str]
    neighbours: list[str]
    typical_post: str
    citation: Citation | None


@dataclass(frozen=True)
class Explanation:
    """What a hashtag means, with the evidence.

    Attributes:
        hashtag: Its key: case-folded, with no `#`.
        spelling: How it is most often written.
        words: Its words.
        posts: How many posts hold it.
        authors: How many accounts wrote those; 0 if authors are unknown.
        definition: Its meaning in one line, as `Analysis.define` gives it.
        top_author_share: The share of its public posts that its busiest account wrote.
        dominated: Whether that is two fifths or more, and at least five posts.
        entities: What its posts mention, the most telling first. Each author's n posts count as √n.
        categories: The Wikipedia categories of its ten first entities.
        neighbours: The nearest hashtags.
        typical_posts: The texts of up to three typical posts, by different authors if it has several.
        citations: The same posts, with their dates, ids and links.
        senses: Empty unless it has more than one; the largest first.
    """

    hashtag: str
    spelling: str
    words: list[str]
    posts: int
    authors: int
    definition: Definition
    top_author_share: float | None
    dominated: bool
    entities: list[Entity]
    categories: list[str]
    neighbours: list[Neighbour]
    typical_posts: list[str]
    citations: list[Citation]
    senses: list[Sense]

    def to_frame(self) -> pl.DataFrame:
        """The explanation as a table.

        Returns:
            One row, with a column for each attribute.

        Example:
            >>> analysis.explain("#apple").to_frame()
        """
        return pl.DataFrame([asdict(self)])

    def _repr_html_(self) -> str:
        return fields_html(
            vars(self)
            | {
                "words": " ".join(self.words),
                "definition": self.definition.meaning,
                "entities": [f"{entity.title} ({entity.posts:,})" for entity in self.entities],
                "neighbours": " ".join(f"#{near.hashtag}" for near in self.neighbours),
                "citations": [post.url or post.id for post in self.citations],
                "senses": [f"{sense.share:.0%}: {sense.name}" for sense in self.senses],
            }
        )
