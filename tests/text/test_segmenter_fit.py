import numpy as np
import polars as pl
import pytest

from tagsense.text.segmentation.crf import UNIT, CrfWeights, build_lexicon
from tagsense.text.segmentation.letters import TagText
from tagsense.text.segmentation.viterbi import search
from tagsense.text.segmentation.word_lists import read_word_lists
from training.segmenter_fit import CANDIDATES, candidates, fit, prior

SPLITS = ["new york city", "You Tube 2009", "the of zorqx", "nba _ finals", "tweet up"]
ROWS = pl.DataFrame({"hashtag": [split.replace(" ", "") for split in SPLITS], "gold": [[s] for s in SPLITS]})


@pytest.fixture(scope="module")
def sources():
    return read_word_lists("en", web=True)


def scores(data, weights):
    others = np.concatenate([part.ravel() for part in weights[3:]])
    flat = data.listed @ weights.word_scores(data.features).ravel() + data.rest @ others
    return np.where(data.possible, flat.reshape(data.possible.shape), -np.inf)


def test_the_fit_scores_splits_as_the_search_does(sources):
    weights = CrfWeights.load("english")
    data = candidates(ROWS, sources, weights)
    found = search(TagText.many(ROWS["hashtag"]).letters, build_lexicon(sources, weights), CANDIDATES).scores
    assert scores(data, weights)[data.possible] == pytest.approx(found[data.possible] / UNIT, abs=0.1)


def test_the_fit_learns_its_examples(sources):
    start = prior(features=13, hidden=2)
    data, rows = candidates(ROWS, sources, start), np.arange(len(ROWS))
    assert not data.right[:, 0].all()
    fitted = fit(data, np.full(len(ROWS), 100.0), start)
    assert data.right[rows, scores(data, fitted).argmax(axis=1)].all()
