import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.special import erf

import tagsense
from tagsense.base.linalg import softmax, unit
from tagsense.base.model_cache import DownloadError
from tagsense.embedding import encoder_choice, sentence_encoder, static_encoder, term_vectors
from tagsense.embedding.encoders import MULTILINGUAL, STATIC, load_encoder
from tagsense.meaning.topics import post_topics
from tagsense.views.map.atlas import Atlas
from tagsense.views.report.explorer import Explorer
from tests.embedding.conftest import HEADS, SUBJECTS, WIDTH, write_bert


def two_languages(posts_a_tag=8):
    """For each subject an English tag (#enw, ...) and a French one (#frw, ...), whose names say nothing."""
    random = np.random.default_rng(0)
    rows = [
        (f"{' '.join(random.choice(words.split(), 4))} #{lang}{letter}", lang, f"{lang}{letter}{post}")
        for letter, subject in zip("wxyz", SUBJECTS, strict=True)
        for lang, words in zip(("en", "fr"), subject, strict=True)
        for post in range(posts_a_tag)
    ]
    return pl.DataFrame(rows, ["text", "lang", "id"], orient="row")


@pytest.fixture(scope="module")
def both(bert):
    return tagsense.analyze(two_languages(), encoder=bert)


def test_static_vectors_add_up_and_read_only_latin_letters():
    cat, kitten, senate, both, russian = static_encoder.static_vectors(
        ["cat", "kitten", "senate", "cat senate", "борщ"]
    )
    assert both == pytest.approx(cat + senate, abs=1e-4)
    assert unit(cat) @ unit(kitten) > 0.4 > unit(cat) @ unit(senate)
    assert not russian.any()


def test_a_post_is_encoded_as_prose():
    post = "RT @ann: Go #MapleLeafs #nhl_2027 https://example.org/a"
    assert sentence_encoder.plain_text(pl.Series([post, None])).to_list() == [": Go Maple Leafs nhl 2027", ""]


def test_the_converted_model_computes_bert(bert, tmp_path):
    vocabulary, weights = write_bert(tmp_path)
    weights = {name.removeprefix("encoder.layer.0."): value for name, value in weights.items()}

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][[vocabulary[word] for word in ("goal", "oven", "moss")]]
    x = (
        x
        + weights["embeddings.position_embeddings.weight"][:3]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    x = norm(x, "embeddings")
    q, k, v = (np.hsplit(linear(x, f"attention.self.{part}"), HEADS) for part in ("query", "key", "value"))
    heads = [softmax(q[h] @ k[h].T / np.sqrt(WIDTH / HEADS)) @ v[h] for h in range(HEADS)]
    x = norm(x + linear(np.hstack(heads), "attention.output.dense"), "attention.output")
    inner = linear(x, "intermediate.dense")
    x = norm(x + linear(inner * (1 + erf(inner / np.sqrt(2))) / 2, "output.dense"), "output")

    found = load_encoder(str(bert)).encode(["", "goal oven moss", "leaf", "goal oven moss"])
    assert found[1] @ unit(x.mean(axis=0)) > 0.999
    assert np.array_equal(found[1], found[3])
    assert not found[0].any()


def test_ridge_equals_the_closed_form():
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(8, 20)), random.normal(size=(8, 3))
    exact = np.linalg.solve(inputs.T @ inputs + term_vectors.RIDGE_PENALTY * np.eye(20), inputs.T @ targets)
    assert term_vectors.ridge(csr_array(inputs), targets) == pytest.approx(exact, abs=1e-4)


def test_the_sample_is_spread_over_hashtags_and_authors(monkeypatch):
    monkeypatch.setattr(term_vectors, "SAMPLE_BOUNDS", (20, 20))
    rows = [(f"we win {n} #loud", "ann") for n in range(96)] + [(f"we win {n} #loud", n) for n in "bcde"]
    rows += [(f"we lose {n} #quiet", "bo") for n in range(4)]
    analysis = tagsense.analyze(pl.DataFrame(rows, ["text", "author"], orient="row"))
    authors = analysis.graph.posts.take(term_vectors.sample_posts(analysis.graph))["author"].to_list()
    assert len(authors) == 20
    assert {*"bcde"} < set(authors)
    assert authors.count("bo") in (3, 4)  # as 2 is to 10, the square roots of the two tags' posts


def test_an_encoder_relates_hashtags_across_languages(both, bert):
    assert both.graph.manifest.encoder.name == str(bert)
    assert f"Encoder: {bert}." in both.summary()
    assert [both.related(f"en{letter}", 1)["hashtag"][0] for letter in "wxyz"] == ["frw", "frx", "fry", "frz"]
    assert both.compare("enw", "enx").verdict == "not related"


def test_counterparts(both, cli, tmp_path):
    found = both.counterparts("en", "fr", tags=["#ENX", "enw", "frw", "enq"])
    assert found["counterpart"].to_list() == ["frx", "frw", None, None]
    assert found["score"][0] == both.counterparts("en", "fr", tags=["enx"])["score"][0]
    assert cli("counterparts", both.path, "--from", "fr", "--to", "en", "-o", tmp_path / "g.csv").status == 0
    assert tagsense.Glossary.read(tmp_path / "g.csv", "en", "fr").get("eny") == "fry"
    with pytest.raises(tagsense.TagsenseError, match="no post with a hashtag is in German"):
        both.counterparts("en", "de")
    with pytest.raises(tagsense.TagsenseError, match="takes a multilingual encoder"):
        tagsense.analyze(two_languages(1), encoder=STATIC).counterparts("en", "fr")


def test_the_report_shows_counterparts(both, tmp_path):
    assert Explorer(Atlas(both), quotes=True).card("enx")["cards"][0]["counterparts"][0][:2] == ["frx", "fr"]
    assert '"frx","fr"' in both.report(tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.fixture
def encoded(bert, monkeypatch):
    """The texts that the encoder is given."""
    encoder, given = load_encoder(str(bert)), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: given.extend(texts) or encode(texts))
    return given


def test_adding_encodes_only_the_new_posts(bert, encoded):
    analysis = tagsense.analyze(two_languages(2), encoder=bert)
    encoded.clear()
    analysis.add(["moss moss #new"])
    assert encoded == ["moss moss #new"]


def test_no_post_or_hashtag_is_encoded_twice(bert, encoded, monkeypatch):
    monkeypatch.setattr(term_vectors, "SAMPLE_BOUNDS", (5, 5))
    analysis = tagsense.analyze(two_languages(2), encoder=bert)
    first = analysis.classify(posts=True)
    own = {*two_languages(2)["text"], *analysis.hashtags["words"].list.join(" ")}
    assert sorted(text for text in encoded if text in own) == sorted(own)

    encoded.clear()
    analysis.filter(where=["lang=fr"]).classify(posts=True)
    analysis.add(two_languages(2))  # only repeats, but it empties the cache
    assert analysis.classify(posts=True).equals(first)
    assert not own & set(encoded)

    for file in analysis.path.rglob("*.npz"):  # a damaged cache only costs time
        file.write_bytes(file.read_bytes()[:100])
    analysis.add(two_languages(2))
    assert analysis.classify(posts=True).equals(first)


def test_a_large_corpus_classifies_posts_by_those_already_encoded(bert, encoded, monkeypatch):
    monkeypatch.setattr(term_vectors, "SAMPLE_BOUNDS", (20, 20))
    monkeypatch.setattr(post_topics, "MAX_ENCODED", 23)
    posts = two_languages().with_columns(pl.format("{} {}", "text", "id").alias("text"))
    analysis = tagsense.analyze(posts, encoder=bert)
    encoded.clear()
    assert len(analysis.classify(posts=True)) == 64
    assert len(set(encoded) & set(posts["text"])) == 3


def test_a_deleted_posts_vector_leaves_the_cache(bert, tmp_path):
    posts = two_languages(2).with_columns(id=pl.int_range(10**9, 10**9 + pl.len()).cast(pl.String))
    analysis = tagsense.analyze(posts, encoder=bert)
    analysis.classify()
    assert list(analysis.path.rglob("*.npz"))
    (tmp_path / "gone.jsonl").write_text('{"delete": {"status": {"id_str": "1000000000"}}}\n')
    analysis.add(tmp_path / "gone.jsonl")
    assert len(analysis.graph.posts) == len(posts) - 1
    assert not list(analysis.path.rglob("*.npz"))


def test_a_changed_encoder_is_refused(bert, tmp_path):
    write_bert(tmp_path / "model")
    tagsense.analyze(two_languages(1), tmp_path / "analysis", encoder=tmp_path / "model")
    write_bert(tmp_path / "model", seed=1)
    load_encoder.cache_clear()
    with pytest.raises(tagsense.TagsenseError, match="has changed since this analysis"):
        tagsense.Analysis(tmp_path / "analysis").related("#NeverSeen")


def test_a_wrong_encoder_fails_before_the_work(bert, tmp_path):
    for encoder, message in (("statik", "there is no encoder at statik"), (tmp_path, r"has no config\.json")):
        with pytest.raises(tagsense.TagsenseError, match=message):
            tagsense.analyze(["#a"], encoder=encoder)
    write_bert(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(tagsense.TagsenseError, match="could not be read as a BERT model"):
        tagsense.analyze(["#a"], encoder=tmp_path)


def test_offline_the_analysis_finishes_and_says_so(monkeypatch, tmp_path, caplog):
    def refuse(repository, *_, **__):
        raise DownloadError(f"{repository} could not be downloaded (offline)")

    monkeypatch.setattr(encoder_choice, "MULTILINGUAL_SHARE", 0.1)
    monkeypatch.setattr("tagsense.base.model_cache.cache_folder", lambda: tmp_path)
    monkeypatch.setattr(sentence_encoder, "download", refuse)
    load_encoder.cache_clear()
    assert tagsense.analyze(two_languages().filter(lang="en")).space.encoder_name == STATIC
    assert "downloaded" not in caplog.text
    analysis = tagsense.analyze(two_languages().filter(lang="fr"))
    assert "could not be downloaded" in analysis.graph.manifest.warnings[0]
    assert analysis.space.encoder is None
    assert analysis.classify()["topic"].is_null().all()


@pytest.mark.slow
@pytest.mark.parametrize("damaged", [False, True])
def test_without_wordllama_its_files_come_from_the_hub(tmp_path, damaged):
    files = {path.name: path.read_bytes() + b" " * damaged for path in static_encoder.model_files()}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = files[self.path.removeprefix(f"/{static_encoder.REPOSITORY}/resolve/main/")]
            self.send_response(200)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    code = (
        "from tagsense.embedding import static_encoder; static_encoder.find_spec = lambda name: None;"
        "print(static_encoder.static_vectors(['cat'])[0, 0])"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        settings = os.environ | hub | {"NO_PROXY": "127.0.0.1", "HF_HUB_OFFLINE": "0"}
        done = subprocess.run(
            [sys.executable, "-c", code], env=settings, capture_output=True, text=True, timeout=120
        )
        server.shutdown()
    if damaged:
        assert "is not the file of wordllama" in done.stderr
    else:
        assert float(done.stdout) == pytest.approx(static_encoder.static_vectors(["cat"])[0, 0]), done.stderr


@pytest.mark.slow
def test_the_default_model_reads_many_languages():
    health, santé, здоровье, football = load_encoder(MULTILINGUAL).encode(
        ["health", "la santé", "здоровье", "football"]
    )
    assert min(health @ santé, health @ здоровье) > 0.9 > 0.5 > health @ football


def test_the_page_has_the_counterparts(both, tmp_path):
    page = both.report(tmp_path / "r.html").read_text("utf-8")
    found = both.counterparts("en", "fr").drop_nulls("counterpart").row(0, named=True)
    assert f'"counterparts":[["{found["counterpart"].lower()}","fr",{round(found["score"], 2)}]]' in page


def test_without_the_english_vectors_the_analysis_finishes_too(monkeypatch, caplog):
    def refuse():
        raise DownloadError("the vectors could not be downloaded")

    monkeypatch.setattr("tagsense.embedding.static_encoder.model_files", refuse)
    posts = ["green tea leaves #tea", "green tea leaves #sencha", "fast cars race #f1", "fast cars race #gp"]
    analysis = tagsense.analyze(posts * 3, lang="en", keep_repeats=True)
    assert (analysis.graph.manifest.encoder, analysis.related("tea", 1)["hashtag"].item()) == (None, "sencha")
    assert analysis.classify()["topic"].null_count() == 4
    assert "get no topic by name" in caplog.text
