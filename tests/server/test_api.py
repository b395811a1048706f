import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import pytest
import tagme

import tagsense
from tagsense.server.app import create_app
from tagsense.server.guards import MAX_BODY_BYTES
from tagsense.server.running import listen

QUESTIONS = {
    "explain": {"tag": "#SKY"},
    "related": {"tag": "sky", "n": 2, "measure": "exp-cos-entity"},
    "compare": {"a": "sky", "b": "pond"},
    "classify": {"tags": ["band", "#Pond"], "topics": ["music", "birds"]},
    "suggest": {"text": "a Falcon dives", "n": 2},
    "segment": {"tags": ["#NASAMoonLanding"]},
    "link": {"text": "🔭 Oboe and Viola"},
}


@pytest.fixture(scope="module")
def client(serving, tiny):
    with serving(create_app(tiny, hosts=["tags.example"])) as client:
        yield client


def ask(client, name):
    return client.post(f"/api/{name}", json=QUESTIONS[name]).raise_for_status().json()


def test_answers_are_the_librarys(client, tiny):
    assert ask(client, "explain") == asdict(tiny.explain("sky"))
    assert ask(client, "related") == tiny.related("sky", 2, measure="exp-cos-entity").to_dicts()
    assert ask(client, "compare") == asdict(tiny.compare("sky", "pond"))
    assert (
        ask(client, "classify") == tiny.classify(tags=["band", "pond"], topics=["music", "birds"]).to_dicts()
    )
    assert ask(client, "suggest") == tiny.suggest("a Falcon dives", 2).to_dicts()
    assert ask(client, "segment") == [{"hashtag": "nasamoonlanding", "words": ["NASA", "Moon", "Landing"]}]
    found = ask(client, "link")["annotations"]
    assert [(each["start"], each["end"], each["title"]) for each in found] == [
        (2, 6, "Oboe"),
        (11, 16, "Viola"),
    ]


@pytest.mark.parametrize("name", QUESTIONS)
def test_get_and_post_agree_and_are_documented(client, name):
    assert client.get(f"/api/{name}", params=QUESTIONS[name]).json() == ask(client, name)
    assert set(client.get("/openapi.json").json()["paths"][f"/api/{name}"]) == {"get", "post"}


@pytest.mark.parametrize("name", ["explain", "related", "compare"])
def test_the_docs_examples_are_hashtags_of_the_posts(client, name):
    fields = client.get("/openapi.json").json()["paths"][f"/api/{name}"]["get"]["parameters"]
    given = {each["name"]: each["schema"]["examples"][0] for each in fields if each["required"]}
    assert client.get(f"/api/{name}", params=given).status_code == 200


def test_concurrent_requests_get_the_answers_of_single_ones(serving, client, tiny):
    names = list(QUESTIONS) * 8
    with serving(create_app(tagsense.Analysis.open(tiny.path))) as fresh, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda name: ask(fresh, name), names))
    assert answers == [ask(client, name) for name in QUESTIONS] * 8


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("/api/explain?tag=skyy", None, 404, "Did you mean #sky?"),
        ("/api/explain", None, 422, "query.tag: Field required"),
        ("/api/related?tag=sky&n=0", None, 422, "query.n"),
        ("/api/related?tag=sky&count=3", None, 422, "query.count"),
        ("/api/related?tag=sky&measure=best", None, 400, "cos-text"),
        ("/api/classify?tags=sky&topics=%20", None, 400, "at least one topic"),
        ("/api/segment?tags=sky&lang=english", None, 400, "not a language code"),
        ("/api/link", b"{", 422, "JSON"),
        ("/api/link", b"\xff", 400, "parsing the body"),
        ("/api/link", rb'{"text": "\ud800"}', 422, "body.text"),
        ("/api/link", b'{"text": "a", "rho": NaN}', 422, "body.rho"),
        ("/api/segment", b'{"tags": []}', 422, "body.tags"),
        ("/tag", None, 400, "give text"),
    ],
)
def test_a_bad_request_is_told_why(client, path, body, status, reason):
    headers = {"content-type": "application/json"}
    reply = client.request("POST" if body else "GET", path, content=body, headers=headers)
    assert reply.status_code == status
    assert reason in reply.json()["detail"]


def test_topics_may_stand_between_commas_as_in_the_command(client):
    assert client.get("/api/classify?tags=band&tags=pond&topics=music,birds").json() == ask(
        client, "classify"
    )


def test_json_sent_as_a_form_is_told_the_header_to_set(client):
    reply = client.post("/api/link", data={'{"text": "a"}': ""})  # as `curl -d` sends it
    assert (reply.status_code, "application/json" in reply.json()["detail"]) == (422, True)


def test_bodies_are_limited_whether_or_not_they_declare_a_length(client):
    body = b"x" * (MAX_BODY_BYTES + 1)
    assert client.post("/tag", content=body).status_code == 413
    assert client.post("/api/link", content=iter([body[:9], body[9:]])).status_code == 413


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("TAGS.example", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("127.0.0.1.other.example:1", 400),
    ],
)
def test_the_host_header_is_checked(client, host, status):
    assert client.get("/health", headers={"host": host}).status_code == status


def test_the_page_masks_and_no_posts_covers_the_api(serving, personal):
    with serving(create_app(personal)) as client:
        card = client.get("/page/card?tag=soup").text
        assert "@…" in card
        assert not re.search("zebra|marlo|odile", card + client.get("/").text)
        assert [tag[0] for tag in client.get("/page/hashtags").json()][:3] == ["soup", "gale", "storm"]
    with serving(create_app(personal, posts=False)) as client:
        assert client.get("/api/explain?tag=soup").json()["typical_posts"] == []
        assert client.get("/page/card?tag=soup").json()["cards"][0]["quotes"] == []


@pytest.mark.slow
def test_the_command_serves_a_knowledge_base_alone_to_the_tagme_client(tiny_kb, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = [sys.executable, "-m", "tagsense", "serve", "--kb", tiny_kb, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            assert httpx.get(f"{address}/health").json()["hashtags"] is None
            assert httpx.get(f"{address}/api/related?tag=sky").status_code == 404
            reply = tagme.annotate("an Oboe and a Viola", "any token", api=f"{address}/tag")
            assert [each.entity_title for each in reply.annotations] == ["Oboe", "Viola"]
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def test_a_taken_port_is_one_line(cli, tiny):
    with listen("127.0.0.1", 0) as taken:
        result = cli("serve", tiny.path, "--port", taken.getsockname()[1])
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "Choose another --port" in result.err


def test_an_analysis_is_served_without_its_knowledge_base(serving, tiny_kb, tmp_path, caplog):
    analysis = tagsense.analyze(["a Falcon #sky", "a Heron #pond"], kb=tiny_kb, lang="en")
    analysis.graph.manifest.knowledge["path"] = str(tmp_path / "moved")
    with serving(create_app(analysis)) as client:
        assert client.get("/api/explain?tag=sky").json()["posts"] == 1
        assert client.get("/health").json()["knowledge"] is None
    assert "Linking is off" in caplog.text
