import pytest

from tagsense.text.detection import detect_languages
from tagsense.text.tokens import tokenize

POSTS = {
    "The bridge is closed until Friday #fermé": "en",
    "L’eau du lac est de nouveau propre": "fr",
    "Hoy es un gran día para todos": "es",
    "Wij gaan morgen naar huis": "nl",
    "Das ist sehr gut": "de",
    "Это очень хорошая погода для прогулки": "ru",
    "今日は花見に行きました": "ja",
    "我们今天去看电影了": "zh",
    "오늘은 날씨가 정말 좋네요": "ko",
    "#only #tags https://example.org 🎉": None,
    "": None,
}


def test_languages_do_not_depend_on_the_batch():
    assert detect_languages(tokenize(POSTS)).to_list() == list(POSTS.values())
    assert [detect_languages(tokenize([text])).item() for text in POSTS] == list(POSTS.values())


@pytest.mark.parametrize("text", ["is in the van", "Robin van Persie is over", "we had water", "Die Hard"])
def test_short_english_is_not_dutch_or_german(text):
    assert detect_languages(tokenize([text])).item() in ("en", None)


def test_among_settles_short_posts_under_the_names_given():
    tokens = tokenize(["Merci!", "Thanks!", "#G7"])
    assert detect_languages(tokens, among=["en-CA", "fr-CA"]).to_list() == ["fr-CA", "en-CA", None]


def test_no_posts():
    assert detect_languages(tokenize([])).to_list() == []
