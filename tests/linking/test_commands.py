import json

import pytest

from tagsense.evaluation.linking import relatedness_spearman
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker


@pytest.fixture(scope="module")
def kb(make_kb):
    anchors = {"Venus": (100, {"Venus": 50}), "Red Planet": (100, {"Planet Mars": 100})}
    in_links = {"Venus": range(10), "Planet Mars": range(100, 110), "Sun": range(5, 25), "Zenith": range(8)}
    return make_kb(anchors, in_links).files.root.parent


def test_link_one_text(cli, kb):
    result = cli("link", "🔭 #Venus", "--kb", kb, "--method", "tagme", "--format", "jsonl")
    assert json.loads(result.out)["annotations"] == [
        {
            "start": 3,
            "end": 8,
            "spot": "Venus",
            "title": "Venus",
            "id": 102,
            "url": "https://en.wikipedia.org/wiki/Venus",
            "rho": 0.25,
            "link_probability": 0.5,
            "wikidata": None,
        }
    ]


def test_spans_count_the_text_as_it_was_typed(cli, kb):
    row = json.loads(cli("link", "&amp; \udcff Venus", "--kb", kb, "--format", "jsonl").out)
    assert [each["start"] for each in row["annotations"]] == [8]


@pytest.fixture
def posts(tmp_path):
    path = tmp_path / "posts.csv"
    rows = "b,01/02/2027,the Red Planet and Venus\na,02/01/2027,nothing\nc,03/01/2027,Venus\n"
    path.write_text("id,date,text\n" + rows, encoding="utf-8")
    return path


def test_every_post_gets_a_row_in_order(cli, kb, posts):
    rows = map(json.loads, cli("link", "--input", posts, "--kb", kb, "--format", "jsonl").out.splitlines())
    found = [(row["id"], [each["title"] for each in row["annotations"]]) for row in rows]
    assert found == [("b", ["Planet Mars", "Venus"]), ("a", []), ("c", ["Venus"])]


def test_a_sheet_has_a_row_for_each_annotation(cli, kb, posts, tmp_path):
    cli("link", "--input", posts, "--kb", kb, "--method", "tagme", "--rho", 0.3, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == [
        "id,start,end,spot,title,rho,page_id,url,wikidata",
        "b,4,14,Red Planet,Planet Mars,0.5,100,https://en.wikipedia.org/wiki/Planet_Mars,",
        "a,,,,,,,,",
        "c,,,,,,,,",
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [([], "either a text"), (["a"], "kb install"), (["a", "--kb", "nowhere"], "nowhere")],
)
def test_link_says_what_is_missing(cli, arguments, reason):
    result = cli("link", *arguments)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert reason in result.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "gold.jsonl",
            '{"text": "Venus, Venus, the Red Planet", "entities": ["planet_mars", "Sun", "Moon"]}\n'
            '{"text": "Venus", "entities": ["Venus"]}\n{"text": "hi", "entities": []}\n',
        ),
        (
            "gold.csv",
            "Text;Entities\nVenus, Venus, the Red Planet;planet_mars | Sun|Moon\nVenus;Venus\nhi;\n",
        ),
    ],
)
def test_evaluate_counts_each_title_once_a_post(cli, kb, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    row = json.loads(cli("evaluate", "linking", tmp_path / name, "--kb", kb, "--format", "jsonl").out)
    assert (row["posts"], row["gold"], row["found"]) == (3, 4, 3)
    assert (row["precision"], row["recall"], row["f1"]) == pytest.approx((2 / 3, 1 / 2, 4 / 7))


def test_evaluate_needs_some_gold(cli, kb, tmp_path):
    (tmp_path / "gold.jsonl").write_text('{"text": "Venus", "entities": []}\n', encoding="utf-8")
    result = cli("evaluate", "linking", tmp_path / "gold.jsonl", "--kb", kb)
    assert result.status == 1
    assert "nothing to score" in result.err


def test_spearman_skips_unknown_pages(kb):
    # Measured: Zenith, Sun, Mars. Rated: Sun, Zenith, Mars. So 1 - 6 x 2 / (3 x 8).
    ratings = [
        ("Venus", "Zenith", 5),
        ("Venus", "Sun", 9),
        ("Venus", "Planet_Mars", 1),
        ("Venus", "Pluto", 3),
    ]
    assert relatedness_spearman(Linker(KnowledgeBase.open(kb)), ratings) == (pytest.approx(0.5), 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.csv", "text,note\nhi,a\n,b\nho,c\n"),
        ("posts.jsonl", '{"text":"hi"}\n{"text":null}\n{"text":"ho"}'),
    ],
)
def test_a_row_without_text_keeps_its_place(cli, kb, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    lines = cli("link", "--input", tmp_path / name, "--kb", kb, "--format", "jsonl").out.splitlines()
    assert [(row["id"], row["text"]) for row in map(json.loads, lines)] == [
        ("1", "hi"),
        ("2", ""),
        ("3", "ho"),
    ]
