import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.hashing import hash_strings
from tagsense.text.normalize import fold, fold_all, key
from tagsense.text.resemblance import resembling
from tagsense.text.tokens import Kind, find_hashtags, is_hashtag, split, tokenize

posts = st.text(
    st.sampled_from("#＃@.:/'’_-&()1aZé\u0301字 \n😀\u200d\ufe0f\u20e3🇫\uffff") | st.characters(codec="utf-8")
)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("आज #पढ़ाई है", ["पढ़ाई"]),
        ("#น้ำท่วม now", ["น้ำท่วม"]),
        ("今日は ＃花見 #桜", ["花見", "桜"]),
        ("#️⃣go C#で書く", []),
        ("https://example.org/a_(b)#top #news", ["news"]),
        ("example.com/#top", []),
        ("#1 in #2027 #5km #_", ["5km"]),
        ("&#x27; a#b #a#b #http://x.org", []),
        ("✌️#peace (#one)#two l'#eau", ["peace", "one", "two", "eau"]),
        ("at the lake #sunset…", ["sunset"]),
        ("#love❤️ #col·legi #می\u200cرود", ["love", "col·legi", "می\u200cرود"]),
    ],
)
def test_hashtag_grammar(text, tags):
    assert [tag.text[1:] for tag in find_hashtags(text)] == tags


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("l'eau qu’il aujourd'hui", ["l'", "eau", "qu’", "il", "aujourd'hui"]),
        ("Ana's don't", ["Ana", "'s", "don't"]),
        ("1,000.5 km, 3:30", ["1,000.5", "km", ",", "3:30"]),
        ("(https://x.org/a_(b)).", ["(", "https://x.org/a_(b)", ")", "."]),
        ("👩🏽‍🚀🇫🇷🇨🇦1️⃣", ["👩🏽‍🚀", "🇫🇷", "🇨🇦", "1️⃣"]),
        (
            "@ana@example.org @bo.bsky.social @cy.Hi",
            ["@ana@example.org", "@bo.bsky.social", "@cy", ".", "Hi"],
        ),
        ("東京タワー", ["東", "京", "タ", "ワ", "ー"]),
    ],
)
def test_what_stays_whole(text, pieces):
    assert [token.text for token in split(text)] == pieces


def test_kinds():
    kinds = [token.kind for token in split("hi 12 #a @b https://c.org d.e@f.org 😀 !")]
    assert kinds == list(Kind)


def test_spans_count_the_original_code_points_and_keys_are_composed():
    (tag,) = find_hashtags("😀 #Cafe\u0301!")
    assert (tag.start, tag.end) == (2, 8)
    assert key(tag.text) == key("CAFÉ") == "café"
    assert key("#Straße") == "strasse"


def test_is_hashtag():
    assert [is_hashtag(text) for text in ("#a1", "été", "#12", "#a b", "")] == [
        True,
        True,
        False,
        False,
        False,
    ]


@given(st.lists(posts, max_size=5))
def test_a_batch_is_its_texts_one_by_one(texts):
    tokens = tokenize(texts)
    columns = (
        tokens.post,
        tokens.forms.gather(tokens.form),
        tokens.form_kinds[tokens.form],
        tokens.start,
        tokens.end,
    )
    expected = [(row, t.text, t.kind, t.start, t.end) for row, text in enumerate(texts) for t in split(text)]
    assert list(zip(*columns, strict=True)) == expected


@given(posts)
def test_tokens_are_in_order_and_leave_out_nothing_visible(text):
    at = 0
    for token in split(text):
        assert at <= token.start < token.end <= len(text)
        assert not any(character.isalnum() for character in text[at : token.start])
        at = token.end
    assert not any(character.isalnum() for character in text[at:])


@pytest.mark.parametrize(
    ("unit", "tokens_each"),
    [("#", 1), ("#1", 2), ("a.", 2), ("@", 1), ("a@", 2), ("a-", 2), ("\u0301", 0), ("1.", 0)],
)
def test_long_runs(unit, tokens_each):
    """A quadratic scan would not finish."""
    count = 1_000_000
    assert abs(len(tokenize([unit * count]).form) - tokens_each * count) <= 2


def test_one_character_tokens_of_different_kinds_differ():
    assert tokenize(["; 1 5 ?"]).forms.to_list() == [";", "1", "5", "?"]


@given(st.lists(posts, max_size=5))
def test_folding_a_column_folds_each_text(texts):
    assert fold_all(pl.Series(texts, dtype=pl.String)).to_list() == [fold(text) for text in texts]


def test_stored_hashes_are_fnv1a():
    assert hash_strings(pl.Series(["", "a"])).tolist() == [0xCBF29CE484222325, 0xAF63DC4C8601EC8C]


def test_resembling():
    known = pl.Series(["lakers", "bakers", "celtics", "nba"])
    assert resembling("lakrs", known, pl.Series([5, 5, 5, 5])) == ["lakers", "bakers"]
    assert resembling("zzz", known, pl.Series([5, 5, 5, 5])) == []


@pytest.mark.parametrize(
    ("site", "text", "tags"),
    [
        ("x", "loaf#baking #a#b #tea🌹", ["#tea"]),
        ("instagram", "loaf#baking #a#b #tea🌹 #👍🏽#1", ["#baking", "#a", "#b", "#tea🌹", "#👍🏽"]),
        ("instagram", "https://example.org/a#top &#x27; 春#桜#花見", ["#桜", "#花見"]),
        ("youtube", "#a#b🌹", ["#a", "#b"]),
        ("weibo", "#早餐##咖啡#好喝，看#3.15 晚会#，#未完", ["#早餐#", "#咖啡#", "#3.15 晚会#"]),
        ("weibo", "#a\nb# ## # c #", []),
        ("bluesky", "#co-op, #node.js! (#no) #1 #1.5 #🌹 a#b", ["#co-op", "#node.js", "#🌹"]),
    ],
)
def test_each_site_has_its_rule(site, text, tags):
    assert [tag.text for tag in find_hashtags(text, site=site)] == tags


def test_a_batch_may_mix_sites_and_a_topic_never_spans_posts():
    tokens = tokenize(
        ["#a#b", "#a#b", "#a#b #c", "d# #猫[超话]#"], pl.Series(["x", "tiktok", "weibo", "weibo"])
    )
    at = tokens.kind == Kind.HASHTAG
    found = zip(tokens.post[at], tokens.form_bodies.gather(tokens.form[at]), strict=True)
    assert list(found) == [(1, "a"), (1, "b"), (2, "a"), (3, "猫")]


@pytest.mark.parametrize(
    "address", ["josé.núñez@correo.example", "иван.петров@почта.рф", "sean.o'brien@mail.example"]
)
def test_an_address_in_any_script_is_one_token(address):
    assert [(token.text, token.kind) for token in split(f"à {address}.")][1] == (address, Kind.EMAIL)
