"""The five strategies. They share one pipeline, and differ only in what becomes of hashtags."""

from collections.abc import Sequence

from tagsense.bilingual.translation.engine import Engine
from tagsense.bilingual.translation.paths import Lattice
from tagsense.bilingual.translation.placeholders import GUARDED, Held, Masked, mask
from tagsense.bilingual.translation.proposals import Origin, Proposal, Tag, TagTranslator, kept
from tagsense.bilingual.translation.results import Translation, finished
from tagsense.bilingual.translation.sentences import translate_posts
from tagsense.text.hashtags import key
from tagsense.text.tokens import Kind, find_hashtags

STRATEGIES = ("promote", "none", "epipro", "lattice", "full-lattice")


def translate_batch(
    texts: Sequence[str], strategy: str, engine: Engine, tags: TagTranslator, confidence: float
) -> list[Translation]:
    promoting = strategy == "promote"
    posts = mask(
        texts,
        GUARDED if promoting else GUARDED - {Kind.HASHTAG},
        regions=strategy != "none",
        reads=getattr(engine, "reads", None),
    )
    if promoting:
        _dehash(posts, engine, tags, confidence)
    elif strategy.endswith("lattice"):
        engine = Lattice(engine, tags.source, full=strategy == "full-lattice")
    translate_posts(engine, posts, tags.target)
    return [
        _promoted(text, post, tags.policy) if promoting else _as_it_came(text, post)
        for text, post in zip(texts, posts, strict=True)
    ]


def _dehash(posts: Sequence[Masked], engine: Engine, tags: TagTranslator, confidence: float) -> None:
    """Settle what each tag should become, and let the engine read inline tags as words."""
    hashtags = [held for post in posts for held in post.hashtags]
    proposals = tags.propose(engine, (held.text for held in hashtags), confidence)
    for held in hashtags:
        held.proposal = proposals[held.text]
        held.stand_ins = held.proposal.stand_ins if held.inline else []


def _promoted(text: str, post: Masked, policy: str) -> Translation:
    _keep_distinct(post.hashtags)
    return finished(text, post, policy)


def _keep_distinct(hashtags: list[Held]) -> None:
    """A new tag never doubles another of its post: `#water #eau` does not become `#eau #eau`."""
    proposed = [(held, held.proposal.tag) for held in hashtags if held.proposal]
    owners = {key(tag.source): key(tag.source) for _, tag in proposed}
    owners |= {key(tag.target): key(tag.source) for _, tag in proposed if tag.origin is Origin.GLOSSARY}
    for held, tag in proposed:
        if tag.origin is Origin.GENERATED and owners.setdefault(key(tag.target), key(tag.source)) != key(
            tag.source
        ):
            held.proposal = Proposal(kept(tag.source))


def _as_it_came(text: str, post: Masked) -> Translation:
    """The paper's systems leave hashtags to the engine, so the source of one that changed is not known."""
    translation = post.unmask()
    sources = {key(token.text): token.text for token in find_hashtags(text)}
    tags = (Tag.unofficial(sources.get(key(tag.text), ""), tag.text) for tag in find_hashtags(translation))
    return Translation(text, translation, tuple(tags), notes=tuple(post.notes))
