"""TagMe's API over a real socket, with the client that programs for the hosted service use."""

import html
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import tagme
import uvicorn
from fastapi import FastAPI

from tagsense.linking.linker import Linker
from tagsense.server.tagme_api import MAX_CHARACTERS, MAX_COUPLES, tagme_router

REL = pytest.approx(0.69897, abs=1e-5)


@pytest.fixture(scope="module")
def url(make_kb):
    anchors = {
        "mercury": (200, {"Mercury (element)": 60, "Mercury (planet)": 40}),
        "vénus": (100, {"Venus": 75}),
        "dusk": (32, {"Dusk": 2}),
    }
    kb = make_kb(anchors, {"Mercury (planet)": range(20), "Venus": range(15, 25)})
    app = FastAPI()
    app.include_router(tagme_router(Linker(kb, method="tagme")))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_the_client_annotates(url):
    reply = tagme.annotate("🔭 Mercury and #Vénus", "any", api=f"{url}/tag")
    assert [(a.begin, a.end, a.mention, a.entity_id, a.entity_title) for a in reply.annotations] == [
        (2, 9, "Mercury", 102, "Mercury (planet)"),
        (15, 20, "Vénus", 103, "Venus"),
    ]
    assert reply.annotations[0].score == pytest.approx((0.5 + 0.69897) / 2, abs=1e-5)
    assert (reply.lang, reply.timestamp.tzname()) == ("en", "UTC")


def test_the_caller_sets_the_threshold(url):
    assert httpx.get(f"{url}/tag", params={"text": "at dusk"}).json()["annotations"] == [
        {
            "start": 3,
            "end": 7,
            "id": 100,
            "title": "Dusk",
            "rho": 1 / 32,
            "spot": "dusk",
            "link_probability": 1 / 16,
        }
    ]


def test_abstracts_and_categories_on_request(url):
    asked = {"text": "Venus", "include_abstract": "true", "include_categories": "true"}
    (venus,) = httpx.post(f"{url}/tag", data=asked).json()["annotations"]
    assert (venus["abstract"], venus["dbpedia_categories"]) == ("About Venus.", [])


@pytest.mark.parametrize(
    ("text", "tweet", "spans"),
    [
        ("#VenusRising #dusk", "true", [(1, 6), (14, 18)]),
        ("#VenusRising #dusk", "false", [(14, 18)]),
        ('{"id": 1, "text": "at dusk"}', "true", [(3, 7)]),
    ],
)
def test_tweet_says_how_tags_are_read(url, text, tweet, spans):
    for path, rows in (("tag", "annotations"), ("spot", "spots")):
        found = httpx.get(f"{url}/{path}", params={"text": text, "tweet": tweet}).json()[rows]
        assert [(each["start"], each["end"]) for each in found] == spans


def test_epsilon_favours_the_commonest_sense(url):
    reply = httpx.get(f"{url}/tag", params={"text": "Mercury and Venus", "epsilon": 1}).json()
    assert reply["annotations"][0]["title"] == "Mercury (element)"


def test_the_fields_are_documented(url):
    paths = httpx.get(f"{url}/openapi.json").json()["paths"]
    assert [each["name"] for each in paths["/spot"]["get"]["parameters"]] == ["lang", "text", "tweet"]
    (form,) = paths["/rel"]["post"]["requestBody"]["content"].values()
    assert list(form["schema"]["properties"]) == ["lang", "id", "tt"]


def test_the_client_spots(url):
    reply = tagme.mentions("Mercury and Venus", "any", api=f"{url}/spot")
    found = [(m.begin, m.end, m.mention, m.linkprob) for m in reply.mentions]
    assert found == [(0, 7, "Mercury", 0.5), (12, 17, "Venus", 0.75)]


def test_the_client_relates(url, monkeypatch):
    monkeypatch.setattr(tagme, "HTML_PARSER", html)  # it calls a method that Python 3.9 removed
    pairs = [("Mercury (planet)", "venus"), ("Venus", "Pluto")]
    assert [rel for _, rel in tagme.relatedness_title(pairs, "any", api=f"{url}/rel")] == [REL, None]
    assert list(tagme.relatedness_wid((102, 103), "any", api=f"{url}/rel")) == [(("102", "103"), REL)]


@pytest.mark.parametrize(
    ("path", "form", "status", "reason"),
    [
        ("tag", {}, 400, "give text"),
        ("spot", {"text": "a", "lang": "it"}, 400, "links 'en' text, not 'it'"),
        ("tag", {"text": "a" * (MAX_CHARACTERS + 1)}, 413, "limited to"),
        ("tag", {"text": "a", "tweet": "maybe"}, 400, "tweet: "),
        ("rel", {}, 400, "give id or tt"),
        ("rel", {"id": "1 x"}, 400, "two page ids"),
        ("rel", {"tt": "Venus"}, 400, "two underscored titles"),
        ("rel", {"id": ["1 2"] * (MAX_COUPLES + 1)}, 413, "at most"),
    ],
)
def test_bad_requests_get_the_reason(url, path, form, status, reason):
    reply = httpx.post(f"{url}/{path}", data=form)
    assert reply.status_code == status
    assert reason in reply.json()["detail"]


def test_concurrent_requests_agree_with_single_ones(url):
    texts = ["Mercury", "Venus and #Mercury", "dusk", ""] * 4
    with httpx.Client() as client, ThreadPoolExecutor(8) as pool:

        def tag(text):
            return client.post(f"{url}/tag", data={"text": text}).json()["annotations"]

        assert list(pool.map(tag, texts)) == [tag(text) for text in texts]
