"""What a report holds, and what it must not."""

import json
import re

import numpy as np
import polars as pl
import pytest

import tagsense
from tagsense.base.progress import collecting_warnings
from tagsense.server.app import create_app
from tagsense.views.export.networks import GRAPHS
from tagsense.views.map import atlas
from tagsense.views.redaction import redact_rows
from tagsense.views.report import explorer
from tagsense.views.report.cards import shorten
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


SECRETS = "(?i)zoster|biopsy|nobody|followers|(?<!example/@)quillon|7946|peña|correo"


def test_nothing_passed_on_holds_a_private_post_a_contact_or_an_authors_hashtag(private, serving, tmp_path):
    page = private.report(tmp_path / "r.html").read_text("utf-8")
    assert "call [number] or [address] #soup @…" in page
    assert "Left out for privacy: 2 hashtags" in page
    shown = [page, *(private.export(tmp_path / "g.gexf", what)[0].read_text("utf-8") for what in GRAPHS)]
    with serving(create_app(private)) as client:
        paths = (
            "/",
            "/page/hashtags",
            "/page/card?tag=soup",
            "/page/card?tag=biopsyday",
            "/api/explain?tag=soup",
        )
        shown += [client.get(path).raise_for_status().text for path in paths]
    assert [re.findall(SECRETS, text) for text in shown] == [[]] * 9


@pytest.mark.slow
def test_no_posts_is_remembered_until_it_is_turned_back(cli, tmp_path):
    first, more, folder = tmp_path / "first.txt", tmp_path / "more.txt", tmp_path / "a"
    first.write_text("Rain on the quay #storm\n")
    more.write_text("Wind on the hill #storm\n")

    def quotes(*command):
        assert cli(*command).status == 0
        return "on the quay" in (folder / "report.html").read_text("utf-8")

    assert not quotes("analyze", first, "-o", folder, "--no-posts")
    (folder / "no-posts.txt").unlink()  # as in format 1, where only the page shows the choice
    assert not quotes("report", folder)
    assert not quotes("analyze", first, "-o", folder)
    assert not quotes("add", folder, more)
    assert not quotes("refit", folder)
    assert not quotes("report", folder, "--posts", "-o", tmp_path / "once.html")
    assert "on the quay" in (tmp_path / "once.html").read_text("utf-8")
    assert not quotes("report", folder)
    assert "on the quay" not in tagsense.Analysis.open(folder)._repr_html_()
    assert quotes("report", folder, "--posts")
    assert quotes("report", folder)
    assert not quotes("report", folder, "--no-posts")
    assert quotes("analyze", first, more, "-o", folder, "--posts")
    assert not quotes("report", folder, "--no-posts")
    assert not quotes("analyze", first, more, "-o", folder, "--posts", "--no-report")
    assert quotes("report", folder)
    assert not list(folder.glob("*.txt"))


def test_every_hashtag_that_a_card_leads_to_has_a_card(example, tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "MAPPED_TAGS", 10)
    overview, held = data_of(example.report(tmp_path / "r.html"))
    linked = {tag for card in held["cards"] for tag, _ in card.get("nearest", [])}
    described = {tag[0] for tag in overview["tags"] + held["tags"]}
    assert len(linked) > 10
    assert linked <= {card["hashtag"] for card in held["cards"]} == described


@pytest.mark.parametrize(
    ("text", "shortened"),
    [("one two three", "one two three"), ("one two three " * 5, "one two three " * 4 + "one…")],
)
def test_a_long_quote_ends_with_a_word(text, shortened):
    assert shorten(text, 62) == shortened


def test_a_report_drops_quotes_to_stay_within_its_size(example, tmp_path, monkeypatch):
    size = example.report(tmp_path / "r.html").stat().st_size
    monkeypatch.setattr(explorer, "MOST_BYTES", size - 2000)
    assert example.report(tmp_path / "r.html").stat().st_size <= size - 2000
    cards = data_of(tmp_path / "r.html")[1]["cards"]
    assert len(cards[0]["quotes"]) == 3
    assert all(card["quotes"] for card in cards)


def test_bursts_and_contrasts_are_the_commands_and_columns_stay_out_unless_asked_for(cli, example, tmp_path):
    plain = example.report(tmp_path / "r.html")
    assert data_of(plain)[0]["contrast"] is None
    assert cli("report", example.path, "-o", plain, "--by", "country").status == 0
    overview = data_of(plain)[0]
    marked = [
        (group["name"], tag["hashtag"], tag["odds_ratio"])
        for group in overview["contrast"]["groups"]
        for tag in group["hashtags"]
    ]
    assert marked == example.contrast("country", n=20)["group", "hashtag", "odds_ratio"].rows() != []
    bursts = [(burst["hashtag"], burst["posts"]) for burst in overview["bursts"]]
    assert bursts == example.bursts()["hashtag", "posts"].rows() != []
    food = next(topic["use"] for topic in overview["topics"] if topic["id"] == "food")
    assert food[1:] == example.trends(of="topics").filter(topic="food")["posts"].to_list()
    assert "names no author" in cli("report", example.path, "-o", plain, "--by", "Author").err


def test_a_filtered_page_says_so_and_leaves_the_whole_one_alone(cli, personal, tmp_path):
    assert "give a file" in cli("report", personal.path, "--since", "2026-03-03").err
    assert cli("report", personal.path, "-o", tmp_path / "r.html", "--where", "author=marlo_v92").status == 0
    overview = data_of(tmp_path / "r.html")[0]
    assert overview["corpus"]["posts"] == 3
    assert "@…" in overview["filter"]
    assert "marlo" not in (tmp_path / "r.html").read_text("utf-8")


def test_a_filtered_page_counts_the_entities_of_its_own_posts(tmp_path):
    texts = ["one #GreenTea", "two #GreenTea", "one #FastCars", "two #FastCars"]
    whole = tagsense.analyze(pl.DataFrame({"text": texts, "side": [*"aabb"]}), kb="posts", lang="en")
    page = whole.filter(where="side=a").report(tmp_path / "r.html")
    assert (whole.graph.entity_count, data_of(page)[0]["corpus"]["entities"]) == (2, 1)


def test_a_long_quote_with_no_spaces_keeps_its_length():
    assert shorten("速報 " + "桜" * 200, 100) == "速報 " + "桜" * 31 + "…"


def test_the_page_repeats_the_terminals_warnings(tmp_path):
    lines = [json.dumps({"text": f"Rain {number} #storm"}) for number in range(30)]
    (tmp_path / "posts.jsonl").write_text("\n".join([*lines, "{broken", *lines[:1]]))
    analysis = tagsense.analyze(tmp_path / "posts.jsonl", kb="posts", lang="en")
    labels = [("storm", "weather"), ("gale", "sport"), ("hail", "")]
    with collecting_warnings() as given:
        warnings = data_of(analysis.report(tmp_path / "r.html", labels=labels))[0]["warnings"]
    assert given
    assert set(given) < set(warnings)
    assert "could not be read" in warnings[0]
    assert "posts.jsonl" not in "".join(warnings)


def test_the_corpus_view_agrees_with_stats(tmp_path):
    posts = ["#a #b rain #a", "wind #b on #c hill", "no tag", "RT @bo: sun #b #cli…"]
    corpus = data_of(tagsense.analyze(posts, kb="posts", lang="en").report(tmp_path / "r.html"))[0]["corpus"]
    usage = tagsense.stats(posts).usage
    assert (corpus["posts"], corpus["hashtags"]) == (usage["posts"], usage["hashtag_types"]) == (4, 3)
    assert sum(corpus["regions"]["counts"].values()) == corpus["uses"] == usage["hashtags"] == 5
    assert corpus["tags_per_post"] == [1, 1, 2, 0]


def test_the_corpus_is_counted(personal, tmp_path):
    overview, held = data_of(personal.report(tmp_path / "r.html"))
    corpus = overview["corpus"]
    assert corpus["tags_per_post"] == [0, 3, 2, 1]
    assert corpus["regions"]["counts"] == {"prologue": 0, "inline": 0, "epilogue": 10}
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
    centres = np.array([0, 1, 2, 3, 4, 5, 6, 7, -1, 8], complex)
    assert spread_colours(centres) == [*range(8), 7, 0]


def test_a_served_card_is_the_reports(example, serving, tmp_path):
    cards = data_of(example.report(tmp_path / "r.html"))[1]["cards"]
    with serving(create_app(example)) as client:
        for card in cards[:10]:
            assert client.get(f"/page/card?tag={card['hashtag']}").json()["cards"] == [card]


@pytest.mark.slow
def test_an_event_of_two_days_is_charted_by_the_hour_and_worded_for_readers(tmp_path):
    texts = [f"本日の{'記者会見' if 100 <= at < 130 else '街頭演説'}です #政治" for at in range(300)]
    texts[100:130] = [f"{text} #会見 #選挙" for text in texts[100:130]]
    texts[::10] = [f"{text} #選挙" for text in texts[::10]]
    times = pl.datetime(2026, 3, 1) + pl.duration(minutes=8 * pl.int_range(300))
    posts = pl.DataFrame({"text": texts}).with_columns(date=times)
    overview = data_of(tagsense.analyze(posts, encoder="static").report(tmp_path / "r.html"))[0]
    assert (overview["periods"]["unit"], len(overview["periods"]["posts"])) == ("hour", 40)
    assert overview["bursts"]
    assert not [phrase for burst in overview["bursts"] for phrase in burst["phrases"] if len(phrase) == 1]
    assert re.search("refit with --encoder .*, or give --labels", "".join(overview["warnings"]))
    days = posts.with_columns(pl.col("date").dt.date())
    assert tagsense.analyze(days, encoder="static").trends()["period"].n_unique() == 2


def test_a_withheld_counterpart_is_emptied_and_its_row_stays(private):
    pairs = pl.DataFrame(
        {"hashtag": ["soup", "lunch", "biopsyday"], "counterpart": ["BiopsyDay", "soup", "soup"]}
    )
    shown = redact_rows(atlas.Atlas(private), pairs.with_columns(score=0.5), quotes=False)
    assert shown.rows() == [("soup", None, None), ("lunch", "soup", 0.5)]
