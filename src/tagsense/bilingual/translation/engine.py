"""What translation asks of an engine. Anything with a `translate` method like this one will do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tagsense.base.errors import TagsenseError

CONFIDENCE = 0.82


class Hypothesis(NamedTuple):
    text: str
    score: float = 0.0
    """The mean log-probability of the text's tokens."""


class Engine(Protocol):
    """Two more members are optional.

    `reads(character) -> bool` keeps words that the engine cannot read away from it. `confidence` is the
    probability per token from which its translation of a tag can be trusted.
    """

    def translate(self, sentences: Sequence[str], /) -> Sequence[Hypothesis | str]:
        """One translation for each sentence, in order."""
        ...


def ask(engine: Engine, sentences: Sequence[str]) -> list[Hypothesis]:
    """The engine's answers. It sees each distinct sentence once."""
    distinct = list(dict.fromkeys(sentences))
    answers = list(engine.translate(distinct)) if distinct else []
    if len(answers) != len(distinct):
        raise TagsenseError(f"the engine gave {len(answers)} translations for {len(distinct)} sentences")
    found = {
        sentence: Hypothesis(answer) if isinstance(answer, str) else Hypothesis(*answer)
        for sentence, answer in zip(distinct, answers, strict=True)
    }
    return [found[sentence] for sentence in sentences]
