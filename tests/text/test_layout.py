import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.text.layout import Layout, Region, layout, layouts, regions
from tagsense.text.tokens import tokenize

URL = "https://example.org/a"


@pytest.mark.parametrize(
    "parts",
    [
        ("", "did you know it's best to test for #radon in the fall?", f" {URL} #health #safety"),
        ("#média : ", "avis aux médias concernant le plan", f" {URL}"),
        ("", "#media advisory regarding the plan", f" {URL}"),
        ("#QP LIVE: ", "Steel workers are hurting:", f" {URL}"),
        ("#News #Ottawa - ", "bridge closed", ""),
        ("#Recall ", "Check your freezer", ""),
        ("#news\n", "bridge closed", ""),
        ("", "#Canada, eh", ""),
        ("", "BREAKING: bridge closed", ""),
        ("", "Drink more #water today", " #WWD2027"),
        ("", "Our thoughts are with #StAlbert.", ""),
        ("", "We need #ClimateAction!", " #COP21"),
        ("", "Great to be in #Calgary", f" #yyc {URL}"),
        ("", "Visiting with #cats, #dogs & #birds", " #pets"),
        ("", "Buvez de l’#eau", ""),
        ("", "Thanks, #Toronto", ""),
        ("", "Great game.", " #GoCanadaGo!"),
        ("", "What a view", " #sunset #beach #love."),
        ("", "He said “go.”", " #sport"),
        ("", "Come in", "\n#open"),
        ("", "Good night", " 👩🏽‍🚀 @green_apple"),
        ("", "今日は晴れ。", " #桜"),
        ("", "", f"#only #tags {URL}"),
        ("", " No tags here :) ", ""),
        ("", "", ""),
    ],
)
def test_parts(parts):
    assert layout("".join(parts)) == Layout(*parts)


def test_offsets_count_code_points():
    assert layout("#Été 🌞: il pleut. #météo").offsets == (8, 17)


def test_regions_of_a_batch():
    texts = ["#a: b #c d. #e", "", "f\n"]
    pro, inline, epi = Region
    assert regions(tokenize(texts), texts).tolist() == [pro, pro, inline, inline, inline, inline, epi, inline]


PIECES = ["#tag", "#", "@ana", URL, "in", "Word", "word", "LIVE", " ", " ", "\n", *".:-,)🌞\u0301"]
posts = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=15).map("".join))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(posts, max_size=4))
def test_parts_rejoin_and_agree_with_regions(texts):
    found = layouts(texts)
    assert [part.prologue + part.text + part.epilogue for part in found] == texts
    assert found == [layout(text) for text in texts]
    tokens = tokenize(texts)
    for post, start, region in zip(tokens.post, tokens.start, regions(tokens, texts), strict=True):
        assert region == sum(start >= offset for offset in found[post].offsets)


@pytest.mark.parametrize("unit", ["#", "#a ", "in #a, ", "\n", ". ", "\u0301", "#A: "])
def test_long_runs(unit):
    text = unit * 100_000
    found = layout(text)
    assert found.prologue + found.text + found.epilogue == text
