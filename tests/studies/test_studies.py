import json
from datetime import date, timedelta
from itertools import combinations, product
from math import log, sqrt

import numpy as np
import polars as pl
import pytest
from scipy.stats import false_discovery_control

from tagsense import TagsenseError
from tagsense.studies.contrast import benjamini_hochberg, mantel_haenszel
from tagsense.studies.drift import change_point
from tagsense.studies.periods import Periods
from tagsense.studies.variants import is_typo


def test_periods_leave_out_placeholders_and_start_weeks_on_monday():
    times = np.array(["2026-03-04", "NaT", "1970-01-01", "2026-03-16T23:59"], "datetime64[us]")
    periods = Periods.of(times, "week")
    assert periods.starts.to_list() == [date(2026, 3, 2), date(2026, 3, 9), date(2026, 3, 16)]
    assert periods.ends[0] == date(2026, 3, 8)
    assert periods.of_post.tolist() == [0, -1, -1, 2]
    assert Periods.of(times[1:2]) is None


def test_trends_match_a_count_by_hand(year, posts):
    rows = year.trends(["#Storm"], by="shift", period="month")
    assert len(rows) == 24
    for period, _, group, count, authors, share, total in rows.iter_rows():
        cell = posts.filter(pl.col("created_at").dt.month() == period.month, shift=group)
        tagged = cell.filter(pl.col("text").str.contains("#storm"))
        assert (count, authors, total) == (len(tagged), tagged["author"].n_unique(), len(cell))
        assert share == len(tagged) / len(cell)


def test_trends_of_clusters_count_a_post_once(year, posts):
    clusters = year.cluster(2)
    for name, count in year.trends(k=2, period="year")["name", "posts"].iter_rows():
        pattern = "|".join(rf"#{tag}\b" for tag in clusters.filter(name=name)["hashtag"])
        assert count == posts.drop_nulls("created_at")["text"].str.contains(pattern).sum()
    with pytest.raises(TagsenseError, match="not clusters and hashtags"):
        year.trends("#storm", k=2)


def test_a_burst_is_dated_and_neither_a_flood_nor_steady_use_is_one(year, posts):
    (burst,) = year.bursts(["storm", "spam", "steady", "daily"]).to_dicts()
    assert list(burst.values())[:5] == ["storm", date(2026, 4, 11), date(2026, 4, 17), 14, 14]
    days = posts["created_at"].dt.date()
    inside, near = (
        days.is_between(burst["start"], burst["end"]).sum(),
        (days <= burst["end"] + timedelta(182)).sum(),
    )
    # Without one author, 13 of the 16 uses up to 182 days later are inside.
    expected = 16 * inside / near
    assert burst["strength"] == round(13 * log(13 / expected) + 3 * log(3 / (16 - expected)), 2)
    assert (burst["share"], burst["usual_share"]) == (14 / inside, 3 / (near - inside))
    assert set(burst["phrases"][:2]) == {"flooding", "downtown"}
    quoted = year.filter(since=burst["start"], until=burst["end"]).quotes("#storm", 99)
    assert len(quoted) == 14
    assert len(set(burst["post_ids"]) & set(quoted["id"])) == 3


def test_a_bursts_row_does_not_depend_on_the_others_asked_for(year):
    assert year.bursts().filter(hashtag="storm").equals(year.bursts("#storm"))


def test_drift_is_dated_and_worded_and_every_tag_asked_for_gets_a_row(year):
    crane, mixed, rare, absent = year.drift(["#Crane", "mixed", "cop27", "nosuchtag"]).to_dicts()
    assert (crane["date"], crane["posts_before"], crane["posts_after"]) == (date(2026, 6, 30), 15, 15)
    assert {"heron", "falcon", "nest", "wings"} & set(crane["before"])
    assert {"concrete", "steel", "tower", "hoist"} & set(crane["after"])
    assert (mixed["score"] < 0, mixed["date"]) == (True, None)
    assert (rare["score"], absent["score"], absent["hashtag"]) == (None, None, "nosuchtag")
    assert year.drift().filter(hashtag="crane").to_dicts() == [crane]


def test_drift_does_not_depend_on_the_batch_size(year, monkeypatch):
    whole = year.drift(year.hashtags["hashtag"])
    monkeypatch.setattr("tagsense.studies.drift._BATCH_POSTS", 40)
    assert year.drift(year.hashtags["hashtag"]).equals(whole)


@pytest.mark.parametrize("seed", range(3))
def test_the_change_points_z_is_the_discrepancy_over_its_spread_under_shuffling(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(24, 40)) + 0.4 * (np.arange(24) < 10)[:, None]
    similarity = points @ points.T

    def discrepancy(order):
        first, second = order[:10], order[10:]
        pairs = (combinations(first, 2), combinations(second, 2), product(first, second))
        return np.dot([similarity[tuple(zip(*each, strict=True))].mean() for each in pairs], [1, 1, -2])

    spread = np.std([discrepancy(random.permutation(24)) for _ in range(600)])
    change = change_point(similarity, np.arange(24) == 10)
    assert change.before == 10
    assert change.z == pytest.approx(discrepancy(np.arange(24)) / spread, rel=0.15)


def test_contrast_counts_authors_so_that_a_flood_marks_nobody(year, parties):
    (row,) = year.filter(authors=parties).contrast("party").filter(pl.col("score") > 4).to_dicts()
    assert (row["group"], row["hashtag"], row["posts"], row["authors"]) == ("Red", "red", 100, 10)
    # Ten of ten against none of ten.
    assert (row["score"], row["odds_ratio"]) == (round(sqrt(19), 2), 10.5**2 / 0.5**2)
    assert row["low"] == round(441 / np.exp(1.96 * sqrt(2 / 10.5 + 2 / 0.5)), 2)
    assert (row["share"], row["other_share"], row["unit"]) == (1, 0, "author")


def test_contrast_of_one_hashtags_words(year, parties):
    rows = year.filter(authors=parties).contrast("party", "#budget")
    assert {("Blue", "schools"), ("Red", "taxes")} <= set(rows["group", "word"].rows())
    assert not {"budget", "daily"} & set(rows["word"])


def test_contrast_of_single_authors_counts_their_days_and_says_so(year, caplog):
    rows = year.filter(where={"author": ["user00", "user10"]}).contrast("author")
    assert rows["group", "hashtag", "unit"].rows() == [("User00", "red", "author-day")]
    assert "once a day" in caplog.text


def test_strata_undo_simpsons_paradox():
    # The odds are equal within each stratum, but the group has more of the busy one.
    tables = np.array([[[80, 2]], [[20, 18]], [[16, 10]], [[4, 90]]], float)
    assert mantel_haenszel(*tables)["score"] == pytest.approx(0)
    assert mantel_haenszel(*tables)["odds_ratio"] == pytest.approx(1, abs=0.1)
    assert mantel_haenszel(*tables.sum(axis=2, keepdims=True))["low"] > 4


def test_q_values_match_scipys():
    p = np.random.default_rng(0).random(30) ** 3
    assert benjamini_hochberg(p, 40) == pytest.approx(false_discovery_control([*p, *[1] * 10])[:30])


def test_variants(year):
    assert set(year.variants()["hashtag", "variant", "kind"].rows()) == {
        ("covid19", "covid_19", "separators"),
        ("covid19", "covidー19", "separators"),
        ("covid19", "coivd19", "typo"),
    }
    assert len(year.variants("#covid_19")) == 3
    assert year.filter(aliases=year.variants()).hashtags.filter(hashtag="covid19")["posts"].item() == 12


@pytest.mark.parametrize(
    ("words", "typed", "slip"),
    [
        ("climate crisis", "climaecrisis", True),
        ("climate crisis", "climatecirsis", True),
        ("climate crisis", "climmatecrisis", True),
        ("climate crisis", "climatecrysis", True),
        ("veterans day", "veteranday", True),
        ("climate crisis", "climaecrysis", False),
        ("climate crisis", "primatecrisis", False),
        ("election 2020", "election2024", False),
        ("election 2020", "election22020", False),
        ("nc politics", "ndpolitics", False),
        ("ncpol", "ndpol", False),
        ("super bowl lii", "superbowlliii", False),
        ("veterans", "veteran", False),
        ("president", "presidente", False),
        ("complement", "compliment", False),
    ],
)
def test_typos(words, typed, slip):
    assert is_typo(words.split(), typed, {"crisis", "climate", "compliment", "super"}) == slip


def test_quotes_spread_over_authors_and_find_words(year):
    assert year.quotes("#daily", 20)["author"].n_unique() == 20
    assert (
        year.quotes("#storm", 99, word="Flooding downtown")["text"].str.starts_with("flooding").to_list()
        == [True] * 14
    )


def test_posts_that_are_not_public_are_counted_but_lend_no_words_or_ids(year, posts):
    graph = (part := year.filter(where="lang=en")).graph
    graph.privacy.public = ~posts["text"].str.contains("flooding").to_numpy()
    assert part.bursts("#storm")["posts", "phrases", "post_ids"].rows() == [(14, [], [])]
    assert len(part.quotes("#storm", 99)) == 5


def test_studies_need_dates(tiny):
    with pytest.raises(TagsenseError, match="no dates"):
        tiny.bursts()


def test_the_commands_give_the_librarys_rows(year, parties, cli, tmp_path):
    parties.write_csv(table := tmp_path / "parties.csv")
    options = ("--authors", table, "--until", "2026-11", "--format", "jsonl")
    part = year.filter(authors=table, until="2026-11")
    for arguments, rows in [
        (("trends", "#storm", "--by", "party"), part.trends("#storm", by="party")),
        (("bursts",), part.bursts()),
        (("drift",), part.drift()),
        (("contrast", "--by", "party"), part.contrast("party")),
        (("variants",), part.variants()),
    ]:
        printed = cli(arguments[0], year.path, *arguments[1:], *options).out
        assert list(map(json.loads, printed.splitlines())) == json.loads(rows.write_json()) != []


def test_a_printed_burst_leads_to_its_posts(year, cli):
    advice = cli("bursts", year.path, "#storm").err
    assert "'#storm' --since 2026-04-11 --until 2026-04-17" in advice
