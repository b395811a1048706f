import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.posts.deduplicate import Deduplicator


def frame(rows):
    posts = pl.DataFrame(rows, dict.fromkeys(["id", "text", "repost_of"], pl.String), orient="row")
    return posts.with_columns(author=pl.lit(None, pl.String), identity="id", repost=pl.lit(None, pl.Boolean))


def test_repeats_and_reposts_count_once():
    rows = [
        ("1", "a", None),
        ("1", "a", None),  # seen twice
        ("1", "b", None),  # another file's first row
        ("2", "a", None),  # said again
        ("3", "a", "1"),
        ("4", "RT @x: a", "1"),
        ("5", "RT @Y: c", None),
        ("6", "RT @y: c", None),
        ("7", "d", "8"),
        ("8", "d", None),  # the original, after its repost
    ]
    unique = Deduplicator()
    assert unique.keep_first(frame(rows)).drop("author", "identity", "repost").rows() == [
        rows[at] for at in (0, 2, 3, 6, 8)
    ]
    assert (unique.repeats, unique.reposts) == (1, 4)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("ab"))), st.integers(1, 7))
def test_batches_and_restarts_match_a_plain_loop(drawn, size):
    rows = [(str(id), text, str(id % 3) if id > 2 else None) for id, text in drawn]
    firsts = {}
    for id, text, original in rows:
        firsts.setdefault((original or id, text), (id, text, original))

    unique, kept, repeats = Deduplicator(), [], 0
    for number, batch in enumerate(frame(rows).iter_slices(size)):
        if number % 3 == 2:
            repeats, unique = repeats + unique.repeats, Deduplicator(unique.seen)
        kept += unique.keep_first(batch).drop("author", "identity", "repost").rows()
    assert kept == list(firsts.values())
    assert repeats + unique.repeats == len(rows) - len(set(rows))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from("xy"), st.sampled_from("ab"))), st.integers(1, 7))
def test_a_repost_without_an_id_folds_with_one_post_of_the_author_it_names(drawn, size):
    rows = [
        (str(id), f"RT @{name}: {text}" if repost else text, None, "z" if repost else f"@{name.upper()}")
        for id, (repost, name, text) in enumerate(drawn)
    ]
    expected = []
    for id, (repost, *said) in enumerate(drawn):
        earlier = {was_repost for was_repost, *before in drawn[:id] if before == said}
        if not earlier or (not repost and False in earlier):
            expected.append(str(id))

    posts = pl.DataFrame(rows, dict.fromkeys(["id", "text", "repost_of", "author"], pl.String), orient="row")
    posts = posts.with_columns(identity="id", repost=pl.lit(None, pl.Boolean))
    unique = Deduplicator()
    assert [id for batch in posts.iter_slices(size) for id in unique.keep_first(batch)["id"]] == expected
