import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import example as also
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array

import tagsense
from tagsense.views.export.graph_xml import gexf, graphml
from tagsense.views.export.networks import GRAPHS, Network, strongest
from tagsense.views.map import atlas
from tests.corpus import EXAMPLES

READERS = {"gexf": nx.read_gexf, "graphml": nx.read_graphml}


def weights(graph):
    labels = dict(graph.nodes(data="label"))
    return {" ".join(sorted([labels[a], labels[b]])): weight for a, b, weight in graph.edges(data="weight")}


def test_the_he_graph_has_the_papers_edges(tiny):
    assert weights(tiny.to_networkx()) == {
        "#band Oboe": 2,
        "#band Viola": 3,
        "#mix Oboe": 2,
        "#pond Heron": 3,
        "#sky Falcon": 3,
        "#sky Oboe": 2,
        "Falcon Heron": 0.8246,
        "Oboe Viola": 1,
    }


def test_top_keeps_the_most_used_tags_and_their_entities(tiny):
    assert weights(tiny.to_networkx(top=1)) == {"#band Oboe": 2, "#band Viola": 3, "Oboe Viola": 1}
    assert weights(tiny.to_networkx("cooccurrence", top=3)) == {"#band #mix": 1, "#mix #pond": 1}
    assert list(tiny.to_networkx("nearest", top=1)) == ["#band"]


def test_scipy_is_symmetric_and_follows_the_nodes(tiny):
    matrix, nodes = tiny.to_scipy("cooccurrence", top=3)
    assert nodes["id"].to_list() == ["#band", "#mix", "#pond"]
    assert matrix.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_each_tag_is_joined_to_its_five_nearest(example):
    matrix, nodes = example.to_scipy("nearest", top=60)
    rows = example.graph.rows(nodes["id"])
    scores = example.measure().across(rows, rows) * (1 - np.eye(60))
    chosen = scores >= np.sort(scores, axis=1)[:, [-5]]
    assert matrix.toarray() == pytest.approx((chosen | chosen.T) * scores, abs=1e-4)


def test_every_node_keeps_its_strongest_edge_before_any_keeps_a_second():
    edges = coo_array(np.array([[0, 9, 8, 0, 0], [0, 0, 7, 0, 0], [0] * 5, [0, 0, 0, 0, 1], [0] * 5]))
    assert sorted(strongest(edges, 3, both_ends=True).data) == [1, 8, 9]
    assert sorted(strongest(edges, 3, both_ends=False).data) == [1, 7, 9]
    assert strongest(edges, None, both_ends=True).nnz == 4


@pytest.mark.slow
@pytest.mark.parametrize("what", GRAPHS)
def test_a_large_graph_is_cut_down_and_says_so(cli, example, tmp_path, what):
    path, whole = tmp_path / "g.graphml", weights(example.to_networkx(what))
    result = cli("export", example.path, "-o", path, "--what", what, "--max-edges", 40, "--top", 60)
    cut = nx.read_graphml(path)
    assert cut.number_of_edges() == 40
    assert what == "nearest" or weights(cut).items() <= whole.items()
    assert all(cut.degree(node) for node, kind in cut.nodes(data="kind") if kind == "entity")
    assert "To stay within 40 edges" in result.err
    assert "the 4 most used" in cli("export", example.path, "-o", path, "--what", what, "--max-edges", 40).err
    assert (
        "To stay"
        not in cli("export", example.path, "-o", path, "--what", what, "--max-edges", 40, "--all").err
    )
    assert weights(nx.read_graphml(path)) == whole


@pytest.mark.parametrize("what", GRAPHS)
@pytest.mark.parametrize("ending", READERS)
def test_networkx_reads_every_graph_back(cli, example, what, ending, tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "MAPPED_TAGS", 30)  # so that some tags lie off the map
    path = tmp_path / f"graph.{ending}"
    assert cli("export", example.path, "-o", path, "--what", what, "--top", 40).status == 0
    read, made = READERS[ending](path), example.to_networkx(what, 40)
    assert weights(read) == weights(made)
    assert [kind for _, kind in read.nodes(data="kind")].count("hashtag") == 40
    node, expected = read.nodes["#nba"], made.nodes["#nba"]
    names = ("label", "posts", "topic", "cluster", "cluster_name")
    assert [node[name] for name in names] == [expected[name] for name in names]
    position = node["viz"]["position"] if ending == "gexf" else node
    assert (position["x"], position["y"]) == (expected["x"], expected["y"])


@settings(max_examples=30)
@given(label=st.text(min_size=1))
@also(label="</node><&\"'\n\t{}=1]]>\x00\uffff")
def test_any_label_stays_text_in_the_xml(label, tmp_path):
    nodes = pl.DataFrame({"id": ["#a"], "label": label, "topic": label, "x": 1.0, "y": 2.0, "size": 3.0})
    pairs = pl.DataFrame({"source": [0], "target": [0], "weight": 1.0, "kind": "nearest"})
    legal = "".join(c if c in "\t\n\r" or (c >= " " and c not in "\ufffe\uffff") else "\ufffd" for c in label)
    for ending, write in {"gexf": gexf, "graphml": graphml}.items():
        (tmp_path / ending).write_bytes("".join(write(Network(nodes, pairs))).encode())
        node = READERS[ending](tmp_path / ending).nodes["#a"]
        assert (node["label"], node["topic"]) == (legal, legal)


def test_a_graph_as_tables_is_safe_in_a_spreadsheet(cli, example, tmp_path):
    assert cli("export", example.path, "-o", tmp_path / "g.csv", "--topics", "=food,sport,music").status == 0
    edges, nodes = pl.read_csv(tmp_path / "g.csv"), pl.read_csv(tmp_path / "g.nodes.csv")
    assert {*edges["source"], *edges["target"]} <= set(nodes["id"])
    assert nodes.filter(id="#sourdough")["topic"].item() == "'=food"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["g.csv", "g.nodes.csv"]


def test_post_rows_join_back_by_id(personal, tmp_path):
    rows = pl.read_parquet(*personal.export(tmp_path / "rows.parquet", "posts", top=2))
    assert [f"{post[-1]} {tag}" for post, tag in rows["id", "hashtag"].rows()] == [
        *("2 soup", "3 soup", "4 soup", "5 gale", "6 gale")
    ]
    assert rows["id"][0] == "7100000000000000002"
    assert set(rows["hashtag", "cluster", "name"].rows()) <= set(personal.cluster()[:, :3].rows())


def test_post_rows_have_the_posts_own_topics_and_the_users_columns(tmp_path):
    texts = ["Baking bread and cooking soup #today", "The striker won the football match #today #goal", "x"]
    posts = pl.DataFrame({"id": ["a", "b", "c"], "text": texts, "party": ["D", "R", "I"], "topic": "mine"})
    analysis = tagsense.analyze(posts, kb="posts", lang="en")
    rows = pl.read_parquet(*analysis.export(tmp_path / "rows.parquet", "posts", topics="food,sport"))
    assert rows["id", "hashtag", "party", "topic_own"].rows() == [
        ("a", "today", "D", "mine"),
        ("b", "today", "R", "mine"),
        ("b", "goal", "R", "mine"),
    ]
    assert rows["id", "topic", "confidence"].equals(
        analysis.classify(posts=True, topics="food,sport")[[0, 1, 1]]
    )
    assert rows["topic"][0] != rows["topic"][1]


def test_the_analysed_posts_are_not_overwritten(cli, example, tmp_path):
    posts = Path(shutil.copy(EXAMPLES / "posts.csv", tmp_path))
    assert cli("export", example.path, "-o", posts, "--what", "posts").status == 1
    assert posts.read_bytes() == (EXAMPLES / "posts.csv").read_bytes()


def test_vectors_come_most_used_first(tiny, tmp_path):
    table = pl.read_parquet(*tiny.export(tmp_path / "vectors.parquet", "vectors"))
    assert table["hashtag"].to_list() == ["band", "mix", "pond", "sky", "empty", "once"]
    assert (table.drop("hashtag").to_numpy() == tiny.space.vectors[tiny.graph.rows(table["hashtag"])]).all()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["g.png"], "end its name in one of .gexf"),
        (["g.gexf", "--what", "vectors"], "end its name in one of .csv"),
        (["g.gexf", "--top", 0], "top must be 1 or more"),
    ],
)
def test_a_wrong_request_writes_nothing(cli, tiny, tmp_path, arguments, reason):
    result = cli("export", tiny.path, "-o", tmp_path / arguments[0], *arguments[1:])
    assert (result.status, list(tmp_path.iterdir())) == (1, [])
    assert reason in result.err
