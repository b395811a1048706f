"""The command, the library, HTTP, the page and the exports are asked the same questions."""

import json
import re
from dataclasses import asdict

import polars as pl
import pytest

import tagsense
from tagsense.server.api import QUESTIONS
from tagsense.server.app import create_app
from tests import corpus

pytestmark = pytest.mark.slow  # each face is started

TOPICS = ["food", "sport", "technology"]
TAGS = ["apple", "london", "nba"]


@pytest.fixture(scope="module")
def client(serving, example):
    with serving(create_app(example, topics=TOPICS)) as client:
        yield client


def printed(cli, *arguments):
    result = cli(*arguments, "--format", "jsonl")
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize(
    ("name", "arguments", "given"),
    [
        ("related", ["nba"], {"tag": "nba"}),
        ("related", ["nba", "--since", "2026-06"], {"tag": "nba", "since": "2026-06"}),
        ("related", ["lakerz"], {"tag": "lakerz"}),
        ("cluster", [], {}),
        ("suggest", ["a loaf of rye"], {"text": "a loaf of rye"}),
        ("define", [], {}),
        ("variants", [], {}),
        ("trends", ["nba", "--by", "country"], {"tags": ["nba"], "by": "country"}),
        ("bursts", [], {}),
        ("drift", ["apple"], {"tags": ["apple"]}),
        ("contrast", ["--by", "country"], {"by": "country"}),
    ],
)
def test_tables(cli, client, example, name, arguments, given):
    asked = dict(given)
    rows = getattr(example.filter(since=asked.pop("since", None)), name)(**asked)
    # Privacy masks the server's quotes, and each face spells times in its own way.
    compared = [
        column for column, kind in rows.schema.items() if not kind.is_temporal() and column != "example"
    ]
    served = client.get(f"/api/{name}", params=given).raise_for_status().json()
    for found in (printed(cli, name, example.path, *arguments), served):
        assert [[row[column] for column in compared] for row in found] == list(
            map(list, rows[compared].rows())
        )


def test_topics(cli, client, example, tmp_path):
    everything = dict(example.classify(topics=TOPICS).select("hashtag", "topic").rows())
    expected = {tag: everything[tag] for tag in TAGS}
    assert (expected["london"], expected["nba"]) == (None, "sport")

    (tmp_path / "tags.txt").write_text("\n".join(TAGS))
    example.export(tmp_path / "graph.csv", "nearest", topics=TOPICS)
    cards = [client.get("/page/card", params={"tag": tag}).json()["tags"] for tag in TAGS]
    for rows in (
        example.classify(topics=TOPICS, tags=TAGS).to_dicts(),
        printed(cli, "classify", example.path, "--topics", ",".join(TOPICS), "--tags", tmp_path / "tags.txt"),
        client.get("/api/classify", params={"tags": ",".join(TAGS)}).json(),
        pl.read_csv(tmp_path / "graph.nodes.csv")
        .with_columns(hashtag=pl.col("id").str.strip_prefix("#"))
        .to_dicts(),
        [{"hashtag": tag[0], "topic": tag[3]} for card in cards for tag in card],
    ):
        assert {row["hashtag"]: row["topic"] for row in rows if row["hashtag"] in TAGS} == expected


def test_senses_and_quotes(cli, client, example):
    card = example.explain("apple")
    assert len(card.senses) == 2
    (command,) = printed(cli, "explain", example.path, "apple", "-n", 3)
    for found in (
        command,
        client.get("/api/explain?tag=apple").json(),
        asdict(example.explain_many(TAGS)[0]),
    ):
        assert [(it["name"], it["share"]) for it in found["senses"]] == [
            (it.name, it.share) for it in card.senses
        ]
        assert (found["typical_posts"], found["posts"]) == (card.typical_posts, card.posts)
    (page,) = client.get("/page/card?tag=apple").json()["cards"]
    assert [it["name"] for it in page["senses"]] == [it.name for it in card.senses]
    assert page["quotes"] == card.typical_posts


def test_counts(cli, client, example):
    posts = tagsense.read_posts(corpus.EXAMPLES / "posts.csv")
    tags = posts["hashtags"].explode().drop_nulls()
    info = {row["statistic"]: row["value"] for row in printed(cli, "info", example.path)}
    assert (info["posts"], info["hashtags"], info["hashtag uses"]) == (len(posts), tags.n_unique(), len(tags))
    assert (type(info["posts"]), type(info["mean entity in-degree"])) == (int, float)
    assert client.get("/health").json()["hashtags"] == tags.n_unique()


def test_every_question_of_the_library_is_served():
    not_questions = {"add", "refit", "open", "filter", "measure", "linker", "vectors", "quotes_posts"}
    writers_and_batches = {"report", "export", "to_networkx", "to_scipy", "explain_many", "compare_many"}
    in_info = {"summary", "methods", "graph_statistics", "degree_distributions"}
    methods = {
        name
        for name in dir(tagsense.Analysis)
        if name[0] != "_" and callable(getattr(tagsense.Analysis, name))
    }
    assert methods - not_questions - writers_and_batches - in_info == set(QUESTIONS)


@pytest.mark.parametrize(
    "name", [name for name in QUESTIONS if name not in ("explain", "compare", "counterparts")]
)
def test_no_endpoint_shows_a_non_public_post_or_a_contact(serving, private, name):
    given = {"related": {"tag": "soup"}, "quotes": {"tag": "soup"}, "suggest": {"text": "Zoster Biopsy"}}
    with serving(create_app(private)) as client:
        reply = client.get(
            f"/api/{name}", params=given.get(name, {"by": "lang"} if name == "contrast" else {})
        )
    assert reply.status_code in (200, 400)
    assert not [word for word in ("zoster", "biopsy", "7946", "correo") if word in reply.text.lower()]


@pytest.fixture(scope="module")
def guarded(serving):
    """Only followers saw #tealtram, though its words are public, and #green_tea, a spelling of #greentea."""
    texts = [f"A pot of green tea by the teal tram, cup {cup} #greentea #tea #tram" for cup in range(12)]
    texts += [f"Green tea on the teal tram, stop {stop} #tealtram #green_tea #tea" for stop in range(30)]
    posts = pl.DataFrame(
        {
            "text": texts,
            "visibility": ["public"] * 12 + ["private"] * 30,
            "author": [f"u{number % 14}" for number in range(42)],
            "team": ["a"] * 12 + ["b"] * 30,
            "date": [f"2026-{1 + number // 4:02}-{1 + number % 4:02}" for number in range(42)],
        }
    )
    with serving(create_app(tagsense.analyze(posts, kb="posts", lang="en"))) as client:
        yield client


@pytest.mark.parametrize("chosen", ["", "&since=2026-02"])
@pytest.mark.parametrize(
    "query",
    [
        *(f"{name}?tag=" for name in ("explain", "quotes", "related", "contrast")),
        *(f"{name}?tags=" for name in ("define", "classify", "variants", "trends", "bursts", "drift")),
        *("compare?a=tea&b=", "related?n=2&tag=", "related?tag=tea&away_from=", "cluster?k=1&tags=tea,"),
    ],
)
def test_a_withheld_hashtag_is_answered_as_one_that_is_not_there(guarded, query, chosen):
    def answer(tag):
        reply = guarded.get(f"/api/{query}{tag}{chosen}{'&by=team' * ('contrast' in query)}")
        # The two are placed by their words, and so score differently.
        return reply.status_code, re.sub(r"(?i)teal ?tram|tram ?teal|\d\.\d+", "", reply.text)

    assert answer("TealTram") == answer("TramTeal")


def test_no_list_names_a_withheld_hashtag(guarded):
    own = {"contrast": {"by": "team"}, "suggest": {"text": "teal tram"}, "compare": {"a": "tea", "b": "tram"}}
    own |= {name: {"tag": "tea"} for name in ("explain", "related", "quotes")}
    asked = [(name, own.get(name, {})) for name in QUESTIONS if name != "counterparts"]
    asked += [("trends", {"of": "clusters"}), ("variants", {"tags": ["greentea"]})]
    replies = [guarded.post(f"/api/{name}", json=given).raise_for_status().text for name, given in asked]
    replies += [guarded.get(path).text for path in ("/", "/page/hashtags", "/page/card?tag=tea")]
    assert not [reply[:300] for reply in replies if re.search("tealtram|green_tea", reply, re.I)]
    merged = {"tag": "greentea", "aliases": [{"hashtag": "greentea", "variant": "tealtram"}]}
    assert guarded.post("/api/explain", json=merged).json()["posts"] == 12
    assert guarded.get("/spot?text=teal+tram").status_code == 404


def test_a_hint_names_no_withheld_hashtag(serving, private):
    with serving(create_app(private)) as client:
        assert "#lunch" in client.get("/api/explain?tag=lunchh").text
        for query in ("explain?tag=", "related?tag=", "classify?tags=", "define?tags="):
            assert "biopsyday" not in client.get(f"/api/{query}biopsyda").text
            assert "quillonart" not in client.get(f"/api/{query}quillonar").text


def test_other_machines_cannot_read_the_users_columns(serving, example):
    with serving(create_app(example, hosts=["tags.example"])) as client:
        for query in ("contrast?by=Country", "trends?where=text%3Dx", "trends?by=author"):
            assert "does not show" in client.get(f"/api/{query}").json()["detail"]


def test_a_query_that_is_no_hashtag_is_refused_and_a_misspelt_one_gets_its_hint(client):
    for query in (
        "related?tag",
        "classify?tags",
        "drift?tags",
        "variants?tags",
        "bursts?tags",
        "segment?tags",
    ):
        assert client.get(f"/api/{query}=!!!").status_code == 400
    for query in ("related?tag", "drift?tags", "variants?tags", "bursts?tags"):
        assert "#lakers" in client.get(f"/api/{query}=lakerz").json()[0]["hint"]


def test_check_is_served(client):
    pairs = [{"source": "Only $5 #Deal", "target": "Seulement 6 $ #Deal"}]
    given = {"pairs": pairs, "source_lang": "en", "target_lang": "fr"}
    assert client.post("/api/check", json=given).json()[0]["corrected"] == "Seulement 5 $ #Deal"
