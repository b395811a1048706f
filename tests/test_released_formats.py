"""What a release stored must open, whole, in every later one. The fixtures are never rebuilt."""

import shutil
from pathlib import Path

import pytest

import tagsense
from tests import corpus


@pytest.fixture(params=[1, 2], ids="format-{}".format)
def stored(tmp_path, request):
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / f"format-{request.param}.zip", tmp_path)
    return tmp_path


def test_a_knowledge_base(stored):
    kb = tagsense.KnowledgeBase.open(stored / "kb")
    falcon = kb.find("Falcon")
    assert (kb.descriptions[falcon], kb.categories(falcon)) == ("A falcon is a bird of prey.", ["Raptors"])
    linker = tagsense.Linker(kb, method="tagme")
    assert [link.title for link in linker.link("a Heron and an #oboe")] == ["Heron", "Oboe"]
    assert linker.relatedness("Falcon", "Heron") == pytest.approx(corpus.FALCON_HERON)


def test_an_analysis_answers(stored):
    analysis = tagsense.Analysis.open(stored / "analysis")
    assert analysis.graph.posts.scan().collect()["text"].to_list() == corpus.POSTS
    assert analysis.graph.hashtags["hashtag"].to_list() == corpus.HASHTAGS
    card = analysis.explain("sky")
    assert (card.posts, card.authors, card.entities[0].title) == (3, 2, "Falcon")
    assert analysis.related("band", 1)["hashtag"].item() in ("once", "mix")
    assert analysis.classify(topics=["birds", "music"], tags=["sky", "band"])["topic"].to_list() == [
        "birds",
        "music",
    ]
    assert analysis.suggest("a Falcon dives", 1)["hashtag"].item() == "sky"
    assert analysis.report(stored / "report.html").stat().st_size > 10_000


def test_an_analysis_grows_and_knows_its_posts(stored):
    analysis = tagsense.Analysis.open(stored / "analysis")
    analysis.add([{"id": "0", "text": corpus.POSTS[0]}, {"id": "10", "text": "a new Falcon #sky"}])
    assert (analysis.explain("sky").posts, analysis.graph.manifest.repeats) == (4, 1)
    assert analysis.refit(kb=stored / "kb").explain("sky").categories[0] == "Raptors"
