import polars as pl
import pytest

from tagsense.base.folders import write_folder
from tagsense.kb.indexing import write_knowledge
from tagsense.kb.store import KIND, AnchorSource, KnowledgeBase


def _source(phrase, title):
    name, bracket, _ = title.casefold().partition(" (")
    return (
        int(AnchorSource.TITLE | (AnchorSource.QUALIFIED if bracket else 0))
        if name == phrase.casefold()
        else 0
    )


def _write_kb(path, anchors, in_links=None, source="wikipedia", lang="en", pages=1000):
    """`anchors` maps a phrase to the articles that contain it and its links by title.

    A link's text has a capital unless its title is given in lower case.
    """
    in_links = in_links or {}
    senses = [
        (
            anchor,
            title[0].upper() + title[1:],
            links,
            0 if title[0].islower() else links,
            _source(phrase, title),
        )
        for anchor, (phrase, (_, targets)) in enumerate(anchors.items())
        for title, links in targets.items()
    ]
    titles = sorted({title for _, title, *_ in senses} | set(in_links))
    with write_folder(path, KIND) as draft:
        about = write_knowledge(
            draft.files,
            source=source,
            lang=lang,
            fingerprint="test",
            entities=pl.DataFrame(
                {
                    "title": titles,
                    "id": range(100, 100 + len(titles)),
                    "description": [f"About {title}." for title in titles],
                }
            ),
            anchors=pl.DataFrame({"phrase": list(anchors), "articles": [n for n, _ in anchors.values()]}),
            senses=pl.DataFrame(
                [(anchor, titles.index(title), *counts) for anchor, title, *counts in senses],
                ["anchor", "entity", "links", "capitals", "source"],
                orient="row",
            ),
            in_links=pl.DataFrame(
                [(titles.index(title), page) for title, linking in in_links.items() for page in linking],
                {"entity": pl.Int32, "page": pl.Int32},
                orient="row",
            ),
            pages=pages,
        )
        draft.about.update(about)
        if source == "wikipedia":
            draft.about["base_url"] = f"https://{lang}.wikipedia.org/wiki/"
    return KnowledgeBase.open(path)


@pytest.fixture(scope="session")
def make_kb(tmp_path_factory):
    return lambda *given, **named: _write_kb(tmp_path_factory.mktemp("kb") / "kb", *given, **named)
