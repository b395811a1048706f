import json
import logging
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.alignment.by_time import align_by_time
from tagsense.bilingual.alignment.pairing import align

EN, FR = (Path(__file__).parents[2] / "examples" / f"feed.{lang}.csv" for lang in ("en", "fr"))
EN_FR = {"source_lang": "en", "target_lang": "fr"}
START = datetime(2026, 1, 1, tzinfo=UTC)

# The French thread came out backwards; 1014 is a reply; 1030 and 2020 were never translated.
EXAMPLE_PAIRS = {
    (str(source), str(target))
    for source, target in zip(
        [n for n in range(1001, 1040) if n not in (1014, 1030)],
        [*range(2001, 2008), 2010, 2009, 2008, *range(2011, 2020), *range(2021, 2039)],
        strict=True,
    )
}


def ids(pairs):
    return set(pairs.select("source_id", "target_id").rows())


def feed(*posts, **columns):
    """Posts given as (id, seconds, text)."""
    rows = [(id, START + timedelta(seconds=seconds), text) for id, seconds, text in posts]
    frame = pl.DataFrame(rows, ["id", "created_at", "text"], orient="row")
    return frame.with_columns(pl.Series(name, values, pl.String) for name, values in columns.items())


def test_content_pairs_a_thread_that_came_out_backwards():
    pairs = align(EN, FR, **EN_FR)
    assert ids(pairs) == EXAMPLE_PAIRS
    assert pairs["score"].is_between(0.5, 1).all()


def test_time_keeps_the_order_and_so_crosses_the_thread():
    pairs = align(EN, FR, **EN_FR, method="time")
    assert ids(pairs) - EXAMPLE_PAIRS == {("1008", "2008"), ("1010", "2010")}


def test_time_scores_the_share_of_two_gaps_saved():
    found = align_by_time(np.array([0.0, 100, 1000]), np.array([90.0, 5000]), gap=50)
    assert [part.tolist() for part in found] == [[1], [0], [0.9]]


times = st.lists(st.integers(0, 300), min_size=1, max_size=9).map(sorted)


@given(times, times, st.integers(1, 80))
def test_time_finds_the_cheapest_alignment(source, target, gap):
    @cache
    def cheapest(i, j):
        if not i or not j:
            return gap * (i + j)
        drift = abs(source[i - 1] - target[j - 1])
        return min(cheapest(i - 1, j - 1) + drift, cheapest(i - 1, j) + gap, cheapest(i, j - 1) + gap)

    rows, columns, _ = align_by_time(np.array(source, float), np.array(target, float), gap)
    assert (np.diff(rows) > 0).all() and (np.diff(columns) > 0).all()
    drift = sum(abs(source[i] - target[j]) for i, j in zip(rows, columns, strict=True))
    assert drift + gap * (len(source) + len(target) - 2 * len(rows)) == cheapest(len(source), len(target))


def invented_feeds(count, delay, jitter):
    """Two made-up languages with no word in common, a post every 20 seconds, and a number in some."""
    random = np.random.default_rng(0)
    words = [["".join(random.choice(list(letters), 5)) for _ in range(150)] for letters in ("abcde", "klmno")]
    feeds = [], []
    for number in range(count):
        said = random.choice(150, 8, replace=False)
        for side, posts in enumerate(feeds):
            text = " ".join(words[side][word] for word in said) + (f" {number}" if number % 2 else "")
            posts.append((str(number), 20 * number + side * (delay + random.uniform(0, jitter)), text))
    return feed(*feeds[0]), feed(*feeds[1])


@pytest.mark.parametrize("delay", [0, 5 * 3600])
@pytest.mark.slow
def test_learns_the_words_and_the_delay_of_any_two_languages(delay):
    pairs = align(*invented_feeds(600, delay, jitter=60), source_lang="cy", target_lang="iu")
    assert ids(pairs) == {(str(number), str(number)) for number in range(600)}


def test_twin_posts_that_cannot_be_told_apart_get_a_low_score():
    source = feed(("a", 0, "Thank you"), ("b", 0, "Thank you"), ("c", 90_000, "Budget 2026 is out"))
    target = feed(("x", 5, "Merci"), ("y", 5, "Merci"), ("z", 90_005, "Le budget 2026 est là"))
    first, second, sure = align(source, target, **EN_FR)["score"]
    assert max(first, second) < 0.6 < 0.9 < sure


def test_one_account_is_split_by_language():
    mixed = pl.concat([pl.read_csv(path, infer_schema=False) for path in (FR, EN)])
    assert ids(align(mixed, **EN_FR)) == EXAMPLE_PAIRS


def test_an_unlisted_language_is_split_by_the_lang_column():
    posts = [("a", 0, "Good morning"), ("b", 10, "Bore da")]
    assert ids(align(feed(*posts, lang=["en", "cy"]), source_lang="en", target_lang="cy")) == {("a", "b")}
    with pytest.raises(TagsenseError, match="cannot recognise cy"):
        align(feed(*posts), source_lang="en", target_lang="cy")


def test_reposts_and_replies_go_but_threads_stay(caplog):
    source = feed(
        ("1", 0, "Our plan for 2027"),
        ("2", 4000, "It builds 40 schools"),
        ("3", 8000, "Thanks for the 5 ideas"),
        ("4", 12000, "RT @ana: 9 new parks"),
        ("1", 0, "Our plan for 2027"),
        reply_to=[None, "1", "999", None, None],
    )
    target = feed(
        ("a", 9, "Notre plan pour 2027"),
        ("b", 4009, "Il bâtit 40 écoles"),
        ("c", 8009, "Merci pour les 5 idées"),
        ("d", 12009, "9 nouveaux parcs"),
    )
    with caplog.at_level(logging.INFO, "tagsense"):
        assert ids(align(source, target, **EN_FR)) == {("1", "a"), ("2", "b")}
    assert "repeats 1, reposts 1, replies 1" in caplog.text
    assert ("3", "c") in ids(align(source, target, **EN_FR, keep_replies=True))


def test_feeds_that_never_meet_give_no_pairs():
    source, target = feed(("a", 0, "Good morning to all")), feed(("b", 1e8, "Le pont est fermé"))
    for method in ("content", "time"):
        assert align(source, target, **EN_FR, method=method).is_empty()


def test_command_lists_unmatched_posts(cli):
    result = cli("align", EN, FR, "--from", "en", "--to", "fr", "--unmatched", "--format", "jsonl")
    rows = [json.loads(line) for line in result.out.splitlines()]
    found = {(row["source_id"], row["target_id"]) for row in rows}
    assert found - EXAMPLE_PAIRS == {("1030", None), (None, "2020")}
    assert rows[1]["source"].startswith("Drink more") and rows[1]["target"].startswith("Buvez plus")
    assert "37 pairs" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FR, EN, "--from", "en", "--to", "fr"), "swap"),
        ((EN, EN, "--from", "en", "--to", "fr"), "are the same"),
        ((EN, "--from", "en", "--to", "fr"), "no post in fr"),
        ((EN, FR, "--from", "en", "--to", "EN"), "both languages"),
        ((EN, FR, "--from", "English", "--to", "fr"), "not a language code"),
        ((EN, FR, "--from", "en", "--to", "fr", "--gap", "0"), "above 0"),
        ((EN, FR, "--from", "en", "--to", "fr", "--date-format", "none"), "--date-column"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    result = cli("align", *arguments)
    assert (result.status, result.out) == (1, "")
    assert cause in result.err.splitlines()[-1]


@pytest.mark.slow
def test_neighbours_are_not_paired_where_nothing_is_translated():
    source, target = invented_feeds(1200, delay=0, jitter=60)
    pairs = align(
        source.gather_every(4), target.gather_every(4, offset=2), source_lang="cy", target_lang="iu"
    )
    assert pairs.height <= 3


@pytest.mark.slow
def test_strangers_are_named_but_twins_that_share_only_some_weeks_are_not(caplog):
    source, target = invented_feeds(2400, delay=0, jitter=60)
    languages = {"source_lang": "cy", "target_lang": "iu"}
    assert align(source.head(1230), target.tail(1230), **languages).height > 60 / 2
    assert "twin feeds" not in caplog.text
    align(source.gather_every(4), target.gather_every(4, offset=2), **languages)
    assert "do not look like twin feeds" in caplog.text
