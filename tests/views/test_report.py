"""What a report holds, and what it must not."""

import json
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagsense
from tagsense.text.tokens import Kind, split
from tagsense.views.report.masking import handles_among, mask
from tagsense.views.report.overview import spread_colours
from tagsense.views.report.periods import Periods


def data_of(path):
    blocks = re.findall(r'<script type="application/json" id="\w+">(.*?)</script>', path.read_text("utf-8"))
    return [json.loads(block) for block in blocks]


def test_no_person_and_no_post_id_is_passed_on(personal, tmp_path):
    assert "zebra" in personal.graph.entities.filter("from_mention")["title"].item()
    text = personal.report(tmp_path / "r.html").read_text("utf-8").lower()
    assert "thanks @… for the soup" in text
    for secret in ("zebra", "marlo", "pembertonia", "odile", "nuthatch", "71000000"):
        assert secret not in text


def test_no_posts_leaves_the_quotes_out(cli, personal, tmp_path):
    result = cli("report", personal.path, "-o", tmp_path / "r.html", "--no-posts")
    overview, deck = data_of(tmp_path / "r.html")
    assert (result.status, result.out, overview["quotes"]) == (0, "", False)
    assert "It quotes no posts" in result.err
    assert [card["quotes"] for card in deck["cards"]] == [[]] * 6


def test_the_corpus_is_counted(personal, tmp_path):
    overview, deck = data_of(personal.report(tmp_path / "r.html"))
    corpus = overview["corpus"]
    assert corpus["tags_per_post"] == [0, 3, 2, 1]
    assert corpus["zipf"] == [[1, 3], [2, 2], [3, 2], [4, 1], [5, 1], [6, 1]]
    assert corpus["regions"]["counts"] == {"prologue": 0, "inline": 0, "epilogue": 10}
    assert overview["periods"] == {"unit": "day", "labels": [f"{day} Mar 2026" for day in (1, 2, 3, 4)]}
    assert corpus["use"] == [0, 2, 0, 2, 1]
    uses = {tag["hashtag"]: card["use"] for tag, card in zip(overview["tags"], deck["cards"], strict=True)}
    assert (uses["soup"], uses["gale"], uses["constructor"]) == ([0, 1, 0, 2], [3, 1], None)


def test_a_report_is_repeatable_and_replaces_only_a_page(cli, tiny, tmp_path):
    assert tiny.report(tmp_path / "a.html").read_bytes() == tiny.report(tmp_path / "b.html").read_bytes()
    (tmp_path / "posts.csv").write_text("mine")
    result = cli("report", tiny.path, "-o", tmp_path / "posts.csv")
    assert (result.status, (tmp_path / "posts.csv").read_text()) == (1, "mine")
    assert "end its name in .html" in result.err


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @ana_b: hi .@Bo, ＠cy!", "RT @…: hi .@…, @…!"),
        ("thanks@ana and @élodie's", "thanks@… and @…'s"),
        ("@ana@birds.example @bo.bsky.social cy.bsky.social", "@… @… @…"),
        ("mail a.b+c@example.org.", "mail [address]."),
        ("see https://x.example/ana/status/1 or pic.example.com/a1 #ok", "see [link] or [link] #ok"),
        ("post 1234567890123456789 of 2026", "post [id] of 2026"),
        ("by Ana_B, not #ana_b or ana_bc or nike", "by @…, not #ana_b or ana_bc or nike"),
        ("kaiward kaiward's Odile Quent, Odile in 2026 🙂", "@… @…'s @…, Odile in 2026 🙂"),
        ("meet @ 5, and/or at 3.30", "meet @ 5, and/or at 3.30"),
    ],
)
def test_masking(text, masked):
    authors = pl.Series(
        ["ANA_B", "nike", "a(b_c", None, "@KaiWard@birds.example", "Odile Quent", "2026", "🙂"]
    )
    assert mask(pl.Series([text]), handles_among(authors, "en"))[0] == masked


@pytest.mark.parametrize("posts", [True, False])
def test_an_author_is_in_no_phrase_cluster_name_or_file_name(tmp_path, posts):
    texts = [f"Soup {n} with KaiWard, or Kai Ward, at Lime Quay #soup #lentils" for n in range(12)]
    texts += [f"Storm {n} over the Grey Hills #storm #gale" for n in range(12)]
    pl.DataFrame({"text": texts, "author": "kaiward"}).write_csv(tmp_path / "kaiward_posts.csv")
    analysis = tagsense.analyze(tmp_path / "kaiward_posts.csv", kb="posts", lang="en")
    assert any("Ward" in name for name in analysis.cluster(2)["name"])
    page = analysis.report(tmp_path / "r.html", posts=posts, k=2).read_text("utf-8").lower()
    assert "kaiward" not in page
    assert "lime quay" in page
    assert not any("@" in cluster["name"] for cluster in data_of(tmp_path / "r.html")[0]["clusters"])
    assert ("kai ward" in page) == posts  # as the post spells it out


@given(
    st.lists(st.sampled_from(["@", "＠", "ana", "b_1", ".", "com", "-", " ", "é", "#", "/", "東"])).map(
        "".join
    )
)
def test_no_mention_or_address_survives_masking(text):
    assert not [
        token for token in split(mask(pl.Series([text]))[0]) if token.kind in (Kind.MENTION, Kind.EMAIL)
    ]


@pytest.mark.parametrize(
    ("last", "unit", "label"),
    [
        ("2026-01-01T05:30", "hour", "1 Jan 2026, 05:00"),
        ("2026-02-04", "week", "2 Feb 2026"),
        ("2028-08-01", "quarter", "Q3 2028"),
        ("2200-01-01", "year", "2200"),
    ],
)
def test_periods_suit_the_span(last, unit, label):
    periods = Periods.of(np.array(["2026-01-01", "NaT", last], "datetime64[us]"))
    assert (periods.unit, periods.labels[-1]) == (unit, label)
    assert periods.of_post.tolist() == [0, -1, len(periods.labels) - 1]


def test_placeholder_and_stray_dates_do_not_set_the_span():
    days = ["0001-01-01", "1970-01-01", "2009-01-01"] + ["2026-03-01", "2026-03-03"] * 150
    periods = Periods.of(np.array(days, "datetime64[us]"))
    assert (periods.unit, periods.use(slice(None))) == ("day", [0, 150, 0, 150])


def test_a_colour_is_reused_far_from_its_wearers():
    assert spread_colours(np.array([0, 1, 2, 3, 4, 5, 6, 7, -1, 8], complex)) == [
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        7,
        0,
    ]
