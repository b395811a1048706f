"""What a report holds, and what it must not."""

import json
import re

import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense.views.report.overview import spread_colours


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
    overview, held = data_of(tmp_path / "r.html")
    assert (result.status, result.out, overview["quotes"]) == (0, "", False)
    assert "It quotes no posts" in result.err
    assert [card["quotes"] for card in held["cards"]] == [[]] * 6


def test_the_corpus_is_counted(personal, tmp_path):
    overview, held = data_of(personal.report(tmp_path / "r.html"))
    corpus = overview["corpus"]
    assert corpus["usage"]["tags_per_post"] == [0, 3, 2, 1]
    assert corpus["usage"]["regions"] == {"prologue": 0, "inline": 0, "epilogue": 10}
    assert corpus["zipf"] == [[1, 3], [2, 2], [3, 2], [4, 1], [5, 1], [6, 1]]
    assert overview["periods"]["labels"] == [f"{day} Mar 2026" for day in (1, 2, 3, 4)]
    assert overview["periods"]["posts"] == [2, 0, 2, 1]
    uses = {card["hashtag"]: card.get("use") for card in held["cards"]}
    assert (uses["soup"], uses["gale"], uses["constructor"]) == ([0, 1, 0, 2], [3, 1], None)


def test_a_report_is_repeatable_and_replaces_only_a_page(cli, tiny, tmp_path):
    assert tiny.report(tmp_path / "a.html").read_bytes() == tiny.report(tmp_path / "b.html").read_bytes()
    (tmp_path / "posts.csv").write_text("mine")
    result = cli("report", tiny.path, "-o", tmp_path / "posts.csv")
    assert (result.status, (tmp_path / "posts.csv").read_text()) == (1, "mine")
    assert "end its name in .html" in result.err


@pytest.mark.parametrize("posts", [True, False])
def test_an_author_is_in_no_phrase_cluster_name_or_file_name(tmp_path, posts):
    texts = [f"Soup {n} with KaiWard, or Kai Ward, at Lime Quay #soup #lentils" for n in range(12)]
    texts += [f"Storm {n} over the Grey Hills #storm #gale" for n in range(12)]
    pl.DataFrame({"text": texts, "author": "kaiward"}).write_csv(tmp_path / "kaiward_posts.csv")
    analysis = tagsense.analyze(tmp_path / "kaiward_posts.csv", kb="posts", lang="en")
    page = analysis.report(tmp_path / "r.html", posts=posts, k=2).read_text("utf-8").lower()
    assert "kaiward" not in page
    assert "lime quay" in page
    assert not any("@" in cluster["name"] for cluster in data_of(tmp_path / "r.html")[0]["clusters"])
    assert ("kai ward" in page) == posts  # as the post spells it out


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
