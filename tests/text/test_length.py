import pytest

from tagsense.text.length import lengths, over_limit


@pytest.mark.parametrize(
    ("text", "x", "mastodon", "bluesky"),
    [
        ("Été 👍🏽 https://example.org/a/long/path", 30, 29, 37),
        ("hi @ana@example.org https://example.org/x", 43, 31, 41),
        ("👩🏽‍🚀 ok", 5, 4, 4),
        ("cafe\u0301", 4, 4, 4),
        ("花見…—", 7, 4, 4),
        ("example.org", 23, 11, 11),
    ],
)
def test_lengths(text, x, mastodon, bluesky):
    assert lengths(text) == {"x": x, "mastodon": mastodon, "bluesky": bluesky}


@pytest.mark.parametrize(
    ("length", "sites"),
    [(280, ()), (281, ("x",)), (301, ("x", "bluesky")), (501, ("x", "mastodon", "bluesky"))],
)
def test_limits(length, sites):
    assert over_limit("a" * length) == sites
