"""The paper's lattices (sections 5.4 and 5.5), as a bounded list of paths that the engine scores."""

from collections.abc import Sequence
from itertools import chain, islice, product

from tagsense.bilingual.translation.engine import Engine, Hypothesis, ask
from tagsense.bilingual.wording import Language
from tagsense.text.tokens import find_hashtags

MOST_PATHS = 8
MOST_SEGMENTATIONS = 2


class Lattice:
    """An engine that tries each hashtag in several forms, and answers with the best-scored translation."""

    def __init__(self, engine: Engine, source: Language, *, full: bool) -> None:
        self.engine, self.source, self.full = engine, source, full

    def translate(self, sentences: Sequence[str]) -> list[Hypothesis]:
        lattices = [self.paths(sentence) for sentence in sentences]
        answers = iter(ask(self.engine, [path for paths in lattices for path in paths]))
        return [max(islice(answers, len(paths)), key=lambda answer: answer.score) for paths in lattices]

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
