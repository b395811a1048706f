"""The five strategies. They share one pipeline, and differ only in what becomes of hashtags."""

from collections.abc import Sequence
from itertools import chain, islice, product
from typing import Literal, get_args

from tagsense.bilingual.translation.engine import Engine, Hypothesis, ask
from tagsense.bilingual.translation.placeholders import ADDRESSES, GUARDED, Held, Masked, mask
from tagsense.bilingual.translation.proposals import Origin, Proposal, TagTranslator, kept, unlisted
from tagsense.bilingual.translation.results import Translation, finished
from tagsense.bilingual.translation.sentences import translate_masked
from tagsense.bilingual.wording import Language
from tagsense.text.normalize import key
from tagsense.text.tokens import Kind, find_hashtags

Strategy = Literal["promote", "none", "epipro", "lattice", "full-lattice"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
MOST_PATHS = 8
MOST_SEGMENTATIONS = 2


def translate_batch(
    texts: Sequence[str], strategy: str, engine: Engine, tags: TagTranslator, confidence: float
) -> list[Translation]:
    promoting = strategy == "promote"
    posts = mask(
        texts,
        GUARDED if promoting else GUARDED - {Kind.HASHTAG},
        regions=strategy != "none",
        lang=tags.source.code,
        reads=getattr(engine, "reads", None),
        glossary=tags.glossary,
    )
    if promoting:
        _propose(posts, engine, tags, confidence)
    elif strategy.endswith("lattice"):
        engine = Lattice(engine, tags.source, full=strategy == "full-lattice")
    translate_masked(engine, posts, tags.source, tags.target)
    return [
        _promoted(text, post, tags.policy) if promoting else _as_it_came(text, post)
        for text, post in zip(texts, posts, strict=True)
    ]


def _propose(posts: Sequence[Masked], engine: Engine, tags: TagTranslator, confidence: float) -> None:
    """Settle what each tag, handle and link should become, and let the engine read inline tags as words."""
    hashtags = [held for post in posts for held in post.hashtags]
    proposals = tags.propose(engine, (held.text for held in hashtags), confidence)
    for held in hashtags:
        held.proposal, held.spelled = proposals[held.text], tags.target.words_in
        held.words = held.proposal.words if held.inline else ""
    for held in (held for post in posts for held in post.held if held.kind in ADDRESSES):
        held.text = tags.twin(held.text)


def _promoted(text: str, post: Masked, policy: str) -> Translation:
    _keep_distinct(post.hashtags)
    return finished(text, post, policy)


def _keep_distinct(hashtags: list[Held]) -> None:
    """A new tag never doubles another of its post: `#water #eau` does not become `#eau #eau`."""
    proposed = [(held, held.proposal.tag) for held in hashtags if held.proposal]
    owners = {key(tag.source): key(tag.source) for _, tag in proposed}
    owners |= {key(tag.target): key(tag.source) for _, tag in proposed if tag.origin is Origin.GLOSSARY}
    for held, tag in proposed:
        source = key(tag.source)
        if tag.origin is Origin.GENERATED and owners.setdefault(key(tag.target), source) != source:
            held.proposal = Proposal(kept(tag.source))


def _as_it_came(text: str, post: Masked) -> Translation:
    """The paper's systems leave hashtags to the engine, so the source of one that changed is not known."""
    translation = post.unmask()
    sources = {key(token.text): token.text for token in find_hashtags(text)}
    tags = (unlisted(sources.get(key(tag.text), ""), tag.text) for tag in find_hashtags(translation))
    return Translation(text, translation, tuple(tags), notes=tuple(post.notes))


class Lattice:
    """Sections 5.4 and 5.5: an engine that tries each hashtag in several forms, and takes the best."""

    def __init__(self, engine: Engine, source: Language, *, full: bool) -> None:
        self.engine, self.source, self.full = engine, source, full

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        lattices = [self.paths(sentence) for sentence in sentences]
        answers = iter(ask(self.engine, [path for paths in lattices for path in paths]))
        return [max(islice(answers, len(paths)), key=lambda answer: answer.score or 0) for paths in lattices]

    def alternatives(self, tag: str) -> list[str]:
        """As it is, without its sign and, where that is no word, its segmentations."""
        forms = [tag, tag[1:]]
        if self.full and not self.source.zipf(tag[1:]):
            forms += [
                " ".join(split.words) for split in self.source.segmenter.n_best(tag, MOST_SEGMENTATIONS)
            ]
        return list(dict.fromkeys(forms))

    def paths(self, sentence: str) -> list[str]:
        """First those that treat all tags alike, then the mixed ones."""
        tags = find_hashtags(sentence)
        choices = [self.alternatives(tag.text) for tag in tags]
        alike = (
            tuple(forms[min(n, len(forms) - 1)] for forms in choices) for n in range(2 + MOST_SEGMENTATIONS)
        )
        paths = []
        for choice in dict.fromkeys(chain(alike, islice(product(*choices), MOST_PATHS))):
            path = sentence
            for tag, form in zip(reversed(tags), reversed(choice), strict=True):
                path = path[: tag.start] + form + path[tag.end :]
            paths.append(path)
        return paths[:MOST_PATHS]
