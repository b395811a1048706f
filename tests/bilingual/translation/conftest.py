import pytest
import regex

from tagsense.bilingual.translation.engine import Hypothesis
from tagsense.bilingual.translation.translator import Translator

PHRASES = {
    "international dance day": "journée internationale de la danse",
    "stanley cup": "coupe Stanley",
    "we the north": "nous le nord",
    "your budget": "votre budget",
    "more water": "plus d'eau",
    "drink": "buvez",
    "water": "eau",
    "health": "santé",
    "today": "aujourd'hui",
    "celebrate": "célébrez la",
    "watch the": "regardez la",
    "thanks": "merci",
    "and": "et",
    "at": "à",
    "pay": "payez",
    "good night": "bonne nuit",
}


class Phrasebook:
    """Translates the phrases above, copies the rest, and is unsure of one slogan."""

    def __init__(self):
        self.seen = []

    def translate(self, sentences):
        self.seen += sentences
        return [Hypothesis(self.render(sentence), -0.6 * ("North" in sentence)) for sentence in sentences]

    def render(self, sentence):
        text = regex.sub(rf"(?i)(?<![#\w])({'|'.join(PHRASES)})\b", lambda m: PHRASES[m[0].lower()], sentence)
        return text[0].upper() + text[1:] if sentence[0].isupper() else text


@pytest.fixture
def phrasebook():
    return Phrasebook()


@pytest.fixture
def french(phrasebook):
    return lambda text, **options: Translator("en", "fr", model=phrasebook, **options).translate(text)


@pytest.fixture
def engine_of():
    """An engine made of a function from a sentence to its translation, of which it is sure."""

    def scored(answer):
        return answer if isinstance(answer, Hypothesis) else Hypothesis(answer or "", 0.0)

    class Engine:
        def __init__(self, function):
            self.translate = lambda sentences: [scored(function(sentence)) for sentence in sentences]

    return Engine
