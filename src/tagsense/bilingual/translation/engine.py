"""What translation asks of an engine."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tagsense.base.errors import TagsenseError

CONFIDENCE = 0.82  # probability per token; chosen with t5-small on English and French pairs


class Hypothesis(NamedTuple):
    """An engine's translation of one sentence."""

    text: str
    score: float | None = None
    """The mean log-probability of the text's tokens, if the engine gives one."""


class Engine(Protocol):
    """A translator of plain sentences, in which `X1`, `X2`... stand for handles and links.

    Three more members are optional. `reads(character) -> bool` keeps words that the engine cannot read away
    from it. `confidence` is the probability per token from which its translation of a hashtag is trusted.
    With `whole_lines = True` it gets each line of a post whole, and not sentence by sentence.
    """

    def translate(self, sentences: Sequence[str], /) -> Sequence[Hypothesis | tuple[str, float] | str]:
        """Translate a batch.

        Args:
            sentences: Distinct sentences.

        Returns:
            One translation for each, in order, with or without a score.

        Example:
            >>> engine.translate(["Thank you, X1!"])
            ['Merci, X1 !']
        """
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
