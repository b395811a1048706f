import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.posts.privacy import Privacy, mask_contacts, quotes_allowed, remember_quotes
from tagsense.text.tokens import Kind, split

AUTHORS = [
    "ANA_B",
    "nike",
    "a(b_c",
    None,
    "@KaiWard@birds.example",
    "Odile Quent",
    "2026",
    "🙂",
    "zorbtv",
    "雪の小道ch",
]
HASHTAGS = pl.DataFrame({"hashtag": ["zorbtv", "ana_b"], "authors": [5, 4]})


@pytest.fixture(scope="module")
def privacy():
    return Privacy(pl.LazyFrame({"author": AUTHORS, "text": "hello", "public": True}), HASHTAGS, "en")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @ana_b: hi .@Bo, ＠cy!", "RT @…: hi .@…, @…!"),
        ("thanks@ana and @élodie's", "thanks@… and @…'s"),
        ("@ana@birds.example @bo.bsky.social cy.bsky.social", "@… @… @…"),
        ("mail a.b+c@example.org.", "mail [address]."),
        ("à zoé.peña@correo.example, d.o'neil@mail.example", "à [address], [address]"),
        ("или олег.сомов@пример.рф! सीता@उदाहरण.भारत", "или [address]! [address]"),
        ("bo (at) example.org", "[address]"),
        ("see https://x.example/ana/status/1 or pic.example.com/a1 #ok", "see [link] or [link] #ok"),
        ("post 1234567890123456789 of 2026", "post [number] of 2026"),
        ("by Ana_B, #ana_b, not ana_bc or nike or #ZorbTV", "by @…, @…, not ana_bc or nike or #ZorbTV"),
        ("kaiward kaiward's Odile Quent, Odile in 2026 🙂", "@… @…'s @…, Odile in 2026 🙂"),
        ("今日はkaiwardさんと雪の小道CHに", "今日は@…さんと@…に"),
        ("meet @ 5, and/or at 3.30", "meet @ 5, and/or at 3.30"),
    ],
)
def test_masking(privacy, text, masked):
    assert privacy.mask(pl.Series([text]))[0] == masked


@pytest.mark.parametrize(
    "number",
    [
        *("+1 202 555 0175", "(202) 555-0175", "555-0175", "06.39.98.12.34", "06 39 98 12 34", "612 345 678"),
        *(
            "+44 (0)20 7946 0958",
            "8 (800) 555-35-35",
            "030/1234567",
            "０３－１２３４－５６７８",
            "٠٥٠ ١٢٣ ٤٥٦٧",
        ),
        *("९८७६५ ४३२१०", "4111 1111 1111 1111", "4111-1111-1111-1111", "3782 822463 10005", "13800138000"),
    ],
)
def test_phone_and_card_numbers_are_masked_whole(number):
    assert mask_contacts(pl.Series([f"to {number}.", f"电话{number}です"])).to_list() == [
        "to [number].",
        "电话[number]です",
    ]


@pytest.mark.parametrize(
    "number",
    [
        *("2026-03-01", "01.03.2026", "3/1/2026 10:30", "2015–2019", "2018 2019 2020", "٢٠١٥-٢٠١٩"),
        *("$1,250,000", "1 250 000", "300.000.000", "10.00-12.30", "3-1", "123456"),
    ],
)
def test_dates_and_amounts_stay(number):
    assert mask_contacts(pl.Series([f"on {number}."]))[0] == f"on {number}."


@given(st.lists(st.sampled_from(["@", "＠", "ana", "b_1", ".", "com", "-", " ", "é", "#", "/", "東"])))
def test_no_mention_or_address_survives_masking(pieces):
    kinds = {token.kind for token in split(mask_contacts(pl.Series(["".join(pieces)]))[0])}
    assert not kinds & {Kind.MENTION, Kind.EMAIL}


def test_a_phrase_may_not_name_an_author_or_hold_a_contact(privacy):
    allowed = ["Lime Quay", "Nike", "ZorbTV", "Apollo 13", "Budget 2016", "2015 2019"]
    refused = ["Kai Ward", "anab", "soup by KaiWard", "bo@example.org", "call 202 555", "555 0175"]
    assert privacy.allows(pl.Series(allowed + refused)).tolist() == [True] * 6 + [False] * 6


def test_a_phrase_of_non_public_posts_alone_is_withheld():
    texts = ["My Blood Test, at Lime Quay #ill", "Lime quay at dawn", "no flag"]
    posts = pl.LazyFrame({"text": texts, "author": "bo", "public": [False, True, None]})
    privacy = Privacy(posts, HASHTAGS, "en")
    assert privacy.public.tolist() == [False, True, True]
    phrases = pl.Series(["blood test", "ill", "Lime Quay", "dawn", "elsewhere", ""])
    assert privacy.allows(phrases).tolist() == [False, False, True, True, True, True]


def test_the_choice_to_quote_is_kept_until_it_is_changed(tmp_path):
    seen = []
    for choice in (None, False, None, True):
        remember_quotes(tmp_path, choice)
        seen.append(quotes_allowed(tmp_path))
    assert seen == [True, False, False, True]
    assert not quotes_allowed(tmp_path, False)
