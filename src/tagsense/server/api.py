"""The JSON API. Every endpoint takes a query string by GET, or the same fields as JSON by POST."""

from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

import polars as pl
from fastapi import APIRouter, Query

from tagsense.linking.linker import Linker
from tagsense.meaning.explain.explanation import Explanation
from tagsense.meaning.relatedness import Comparison
from tagsense.server import schemas
from tagsense.text.hashtags import keys
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.views.map.atlas import Atlas
from tagsense.views.redaction import redact


def meaning_router(atlas: Atlas, quotes: bool) -> APIRouter:
    analysis = atlas.analysis

    def explain(question: schemas.Explain) -> Explanation:
        """What a hashtag means: its words, entities, neighbours, senses and typical posts."""
        return redact(atlas, [analysis.explain(question.tag, question.n)], quotes)[0]

    def related(question: schemas.Related) -> list[schemas.Nearby]:
        """The nearest hashtags. One that the posts lack is placed by its words, and `by_words` says so."""
        return _rows(analysis.related(question.tag, question.n, measure=question.measure))

    def compare(question: schemas.Compare) -> Comparison:
        """How related two hashtags are, and why."""
        return analysis.compare(question.a, question.b, measure=question.measure)

    def classify(question: schemas.Classify) -> list[schemas.Classified]:
        """The best topic of each hashtag."""
        return _rows(analysis.classify(tags=question.tags, topics=",".join(question.topics) or None))

    def suggest(question: schemas.Suggest) -> list[schemas.Scored]:
        """Hashtags for a draft post."""
        return _rows(analysis.suggest(question.text, question.n))

    return _router("Hashtags", explain, related, compare, classify, suggest)


def segment_router(lang: str) -> APIRouter:
    def segment(question: schemas.Segment) -> list[schemas.Segmented]:
        """The words of each hashtag."""
        tags = pl.Series(question.tags).str.strip_chars()
        words = Segmenter(question.lang or lang).segment_many(tags)
        return _rows(pl.DataFrame({"hashtag": keys(tags), "words": words}))

    return _router("Text", segment)


def link_router(linker: Linker) -> APIRouter:
    def link(question: schemas.Link) -> schemas.Linked:
        """The entities that a text names. `start` and `end` count code points."""
        return {"annotations": linker.link(question.text, rho=question.rho)}

    return _router("Text", link)


def _router(title: str, *answers: Callable[[Any], Any]) -> APIRouter:
    router = APIRouter(prefix="/api", tags=[title])
    for answer in answers:
        _add(router, answer)
    return router


def _add(router: APIRouter, answer: Callable[[Any], Any]) -> None:
    model, reply = get_type_hints(answer).values()

    def by_query(question: Annotated[model, Query()]) -> Any:  # type: ignore[valid-type]
        return answer(question)

    name = answer.__name__
    about: dict[str, Any] = {"name": name, "description": answer.__doc__, "response_model": reply}
    router.add_api_route(f"/{name}", by_query, methods=["GET"], **about)
    router.add_api_route(f"/{name}", answer, methods=["POST"], **about)


def _rows(frame: pl.DataFrame) -> list[Any]:
    return frame.to_dicts()
