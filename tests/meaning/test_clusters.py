import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import tagsense
from tagsense.base.linalg import unit
from tagsense.meaning.clustering.clusters import cluster_vectors
from tagsense.meaning.clustering.naming import cluster_names
from tests import corpus


def names_of(groups, **columns):
    """The names of clusters that each hold one hashtag."""
    texts = [f"{text} #{tag}" for tag, posts in groups.items() for text in posts]
    analysis = tagsense.analyze(pl.DataFrame({"text": texts, **columns}))
    graph = analysis.graph
    tags = pl.DataFrame({"hashtag": list(groups), "posts": map(len, groups.values())}).with_row_index(
        "cluster"
    )
    return cluster_names(graph, tags.with_columns(row=graph.rows(list(groups))))


@pytest.mark.parametrize("planted", [5, 7, 9])
def test_planted_clusters_and_their_number_are_found_with_any_seed(planted):
    truth = np.arange(120) % planted
    vectors = unit(np.eye(32)[truth] + np.random.default_rng(0).normal(0, 0.12, (120, 32))).astype(np.float32)
    for seed in range(3):
        assert adjusted_rand_score(truth, cluster_vectors(vectors, np.full(120, 5), None, seed)) == 1


def test_clusters_are_numbered_by_size_and_a_zero_vector_has_none():
    vectors = np.array([[1, 0], [0, 1], [0, 0], [0, 1], [1, 0], [0, 1]], np.float32)
    assert cluster_vectors(vectors, np.ones(6), 2, 0).tolist() == [1, 0, -1, 0, 1, 0]
    assert cluster_vectors(vectors[:1], np.ones(1), None, 0).tolist() == [0]


@pytest.mark.parametrize(("k", "message"), [(0, "from 1 to 1,000"), (1001, "from 1 to"), (3, "knows 2 of")])
def test_an_impossible_number_of_clusters_is_refused(example, k, message):
    with pytest.raises(tagsense.TagsenseError, match=message):
        example.cluster(k, tags=["nba", "nfl"])


def test_clusters_choose_their_number_and_follow_the_topics(example):
    labels = pl.read_csv(corpus.EXAMPLES / "labels.csv")
    found = example.cluster(tags=labels["hashtag"])
    assert adjusted_rand_score(labels["topic"].to_list(), found["cluster"]) > 0.8
    assert "#vegan" in found.filter(hashtag="sourdough")["name"].item()


def test_a_name_is_a_whole_phrase_as_the_posts_write_it():
    found = names_of(
        {
            "show": ["I met Ada Quill in the rain", "Is Ada Quill back?", "and ada quill too"],
            "hanami": ["今日は隅田公園の中", "明るい隅田公園で散歩", "夜も隅田公園へ"],
            "bare": ["one", "two"],
        }
    )
    assert found["name"].to_list() == ["Ada Quill (#show)", "隅田公園 (#hanami)", "#bare"]
    assert found["label"].to_list() == ["Ada Quill", "隅田公園", "#bare"]


def test_one_accounts_template_does_not_lead_a_name():
    people = [f"{word} marathon" for word in ("my", "a", "that", "his", "the", "our", "her", "this")]
    template = [f"{number} discount voucher" for number in range(20)]
    authors = [*"abcdefgh", *"z" * 20, "i", "j"]
    found = names_of({"run": people + template, "tea": ["green sencha", "hot sencha"]}, author=authors)
    assert found["label"][0].startswith("marathon")


def test_clusters_that_follow_language_are_pointed_out(example, caplog):
    example.cluster()
    assert "follow language" not in caplog.text
    english = [f"we are walking to the market with our friends #{tag}" for tag in ("town", "walk", "friends")]
    french = [f"nous allons au marché avec tous nos amis #{tag}" for tag in ("ville", "balade", "amis")]
    tagsense.analyze((english + french) * 3).cluster(2, measure="cos-text")
    assert "follow language (en, fr)" in caplog.text
