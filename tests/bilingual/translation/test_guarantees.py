"""Whatever the engine answers, nothing that a post must keep is lost, doubled or altered."""

import random
from collections import Counter

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.bilingual.translation.translator import Translator
from tagsense.text.tokens import Kind, is_hashtag, split

FIXED = (Kind.URL, Kind.MENTION, Kind.EMAIL, Kind.EMOJI)
GLOSSARY = {"StanleyCup": "CoupeStanley", "LPC": "PLC"}
PIECES = [
    *regex.split(" ", "drink more the at Thanks Ottawa LIVE X1 x2 12 €12 $4.50 l' 's 東京 पढ़ाई a.b"),
    *regex.split(
        " ", "#water #Water #eau #StanleyCup #LPC #G7 #InternationalDanceDay ＃花見 #cafe\u0301 #a #1"
    ),
    *regex.split(" ", "@ana @ana@example.org help@example.org https://example.org/a_(b)?c=1#d example.com"),
    *regex.split(" ", "👩🏽‍🚀 🇨🇦 🇨 #️⃣ ❤️ 👍 . ! , : ( ) … # @ & - / \u200d \ufe0f \U000f0000 \U0010ffff"),
    *["\n", "\r\n", "\u2028", "\t", "so it goes on and on " * 9],
]
posts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=16).map(
    lambda parts: "".join(piece + gap for piece, gap in parts)
)


class Hostile:
    """Drops, repeats, shuffles, glues, invents and cuts short. A sentence always gets the same treatment."""

    def __init__(self, seed):
        self.seed = seed

    def translate(self, sentences):
        return [self.damage(sentence, random.Random(f"{self.seed} {sentence}")) for sentence in sentences]

    def damage(self, text, chance):
        for _ in range(chance.randrange(4)):
            words, at = text.split(" "), chance.randrange(len(text) + 1)
            text = chance.choice(
                [
                    "",
                    text[:at],
                    f"{text} {text}",
                    text.lower(),
                    text.replace(" ", ""),
                    text.replace(" ", "\n"),
                    text.replace("https", "http"),
                    " ".join(chance.sample(words, len(words))),
                    " ".join(word for word in words if chance.random() < 0.7),
                    text[:at] + chance.choice(PIECES) + text[at:],
                    regex.sub(r"X\d+", lambda match: chance.choice(PIECES) + match[0], text),
                    regex.sub(r"X\d+", lambda match: match[0] + chance.choice(PIECES), text),
                    regex.sub(r"\b(?=\w)", "#", text),
                ]
            )
        return text


def tokens(text, *kinds):
    return [token.text for token in split(text) if token.kind in kinds]


@pytest.mark.slow
@settings(max_examples=200)
@given(st.one_of(posts, st.text(max_size=40)), st.integers(0, 1000))
def test_nothing_is_lost_doubled_or_altered(text, seed):
    result = Translator("en", "fr", model=Hostile(seed), glossary=GLOSSARY).translate(text)
    assert [Counter(tokens(line, *FIXED)) for line in result.translation.split("\n")] == [
        Counter(tokens(line, *FIXED)) for line in text.split("\n")
    ]
    breaks = r"[\n\r\v\f\x85\u2028\u2029]"
    assert regex.findall(breaks, result.translation) == regex.findall(breaks, text)
    assert tokens(result.translation, Kind.HASHTAG) == [tag.target for tag in result.tags]
    assert Counter(tag.source for tag in result.tags) == Counter(tokens(text, Kind.HASHTAG))
    for tag in result.tags:
        assert is_hashtag(tag.target)
        if tag.source[1:] in GLOSSARY:
            assert (tag.target[1:], tag.origin) == (GLOSSARY[tag.source[1:]], "glossary")
        assert tag.origin != "kept" or tag.target == tag.source


@pytest.mark.slow
@settings(max_examples=20)
@given(st.lists(posts, max_size=4), st.integers(0, 1000))
def test_a_posts_translation_does_not_depend_on_the_others(texts, seed):
    together = Translator("en", "fr", model=Hostile(seed)).translate_many(texts)
    assert together == [Translator("en", "fr", model=Hostile(seed)).translate(text) for text in texts]


@pytest.mark.slow
@settings(max_examples=80)
@given(posts, posts)
def test_restoring_leaves_the_rest_of_a_translation_alone(text, translation):
    result = Translator("en", "fr", glossary=GLOSSARY).restore(text, translation)
    assert tokens(result.translation, *FIXED) == tokens(translation, *FIXED)
    assert tokens(result.translation, Kind.HASHTAG) == [tag.target for tag in result.tags]
    if translation.strip():
        assert sum(bool(tag.source) for tag in result.tags) + len(result.unplaced) == len(
            tokens(text, Kind.HASHTAG)
        )


def test_an_engine_that_stops_early_cuts_nothing_short(engine_of):
    text = " ".join(f"word{number}" for number in range(400)) + ". Then" + " a bit more" * 10 + "."
    stops = engine_of(lambda sentence: sentence.upper()[:100].rstrip())
    assert Translator("en", "fr", model=stops).translate(text).translation == text.upper()


def test_what_cannot_be_translated_stays_and_is_flagged(engine_of):
    result = Translator("en", "fr", model=engine_of(lambda _: "")).translate("Thanks @ana! #G7")
    assert (result.translation, result.notes) == ("Thanks @ana! #G7", ("left untranslated: Thanks",))


def test_it_is_noted_if_only_the_tag_comes_back(engine_of):
    translator = Translator("en", "fr", model=engine_of(lambda _: "Noël"), glossary={"#Christmas": "#Noël"})
    result = translator.translate("Happy #Christmas")
    assert (result.translation, result.notes) == ("#Noël", ("words were left out of: Happy Christmas",))
