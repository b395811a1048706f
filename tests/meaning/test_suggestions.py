import numpy as np
import pytest

from tagsense.meaning.suggestions import Suggester


@pytest.fixture(scope="module")
def suggester(example):
    return Suggester(example.space)


def test_the_evidence_for_a_tag(tiny):
    found = Suggester(tiny.space).proposals(["falcon", "dives", "falcon", "unheard"])
    log_posts, _, likelihood, log_votes = found.evidence[found.rows.tolist().index(tiny.graph.row("sky"))]
    # #sky has 3 of the 10 posts. "falcon" is in all 3 and no other; "dives" in 1. The prior is 30 posts.
    falcon, dives = ((count + 30 * count / 10) / (3 + 30) / (count / 10) for count in (3, 1))
    assert log_posts == pytest.approx(np.log(3))
    assert likelihood == pytest.approx(np.log(falcon * dives) / np.sqrt(3))
    assert log_votes == pytest.approx(np.log(3 / 5 + 1 / 3 + 0.001))


def test_a_draft_gets_the_tags_of_posts_like_it(suggester):
    found = suggester.suggest("Fresh loaf out of the oven, best crust yet", 3)
    assert set(found["hashtag"]) == {"bread", "sourdough", "baking"}
    assert found["score"].is_sorted(descending=True)
    assert 0.5 < found["score"].sum() <= 1


def test_words_that_no_post_has_still_count(example, suggester):
    assert not example.graph.words["word"].is_in(["lasagna"]).any()
    assert suggester.suggest("lasagna", 1)["hashtag"][0] in {"pasta", "italianfood", "cooking"}


def test_the_drafts_own_tags_are_read_but_not_proposed(suggester):
    found = suggester.suggest("#SOURDOUGH", 300)["hashtag"]
    assert found[0] in {"bread", "baking"}
    assert "sourdough" not in found


@pytest.mark.parametrize("draft", ["", " ", "🎉 https://example.org/bread"])
def test_a_draft_with_no_words_gets_nothing(suggester, draft):
    assert suggester.suggest(draft).shape == (0, 3)
