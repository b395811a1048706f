"""What each endpoint is asked, and the rows that it answers with."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # before Python 3.12, pydantic reads only this one

from tagsense.linking.linker import Annotation
from tagsense.server.tagme import MAX_CHARACTERS

MAX_TAGS = 10_000
MAX_TOPICS = 200
MAX_RESULTS = 1000

Tag = Annotated[
    str,
    Field(
        min_length=1, max_length=500, description="With or without its sign, in any case.", examples=["nba"]
    ),
]
Tags = Annotated[list[Tag], Field(min_length=1, max_length=MAX_TAGS, examples=[["NASAMoonLanding"]])]
Topic = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS, examples=["Obama at the Lakers game tonight"])]
Count = Annotated[int, Field(ge=1, le=MAX_RESULTS, description="How many hashtags to give.")]
Measure = Annotated[str, Field(max_length=40, description="As for the command's --measure.")]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for its default


class Explain(Question):
    tag: Tag
    n: Count = 10


class Related(Question):
    tag: Tag
    n: Count = 10
    measure: Measure = "fused"


class Compare(Question):
    a: Tag
    b: Tag
    measure: Measure = "fused"


class Classify(Question):
    tags: Tags
    topics: list[Topic] = Field(
        [], max_length=MAX_TOPICS, description="Any names. By default, eight broad ones."
    )


class Suggest(Question):
    text: Text
    n: Count = 5


class Segment(Question):
    tags: Tags
    lang: str | None = Field(None, max_length=20, description="By default, the server's language.")


class Link(Question):
    text: Text
    rho: float | None = Field(None, ge=0, le=1, description="Leave out annotations that score less.")


class Scored(TypedDict):
    hashtag: str
    score: float
    posts: int


class Nearby(Scored):
    by_words: bool


class Classified(TypedDict):
    hashtag: str
    topic: str | None
    confidence: float | None
    posts: int
    in_corpus: bool


class Segmented(TypedDict):
    hashtag: str
    words: list[str]


class Linked(TypedDict):
    annotations: list[Annotation]
