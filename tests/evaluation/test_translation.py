import json

import polars as pl
import pytest

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.translation.scores import paper_tokens, score
from tagsense.evaluation.translation import (
    corpus_statistics,
    kept_share,
    paper_split,
    select,
)


def test_the_papers_tokens():
    assert paper_tokens("L’automne/l'hiver: le #Radon. https://example.org/a") == [
        *("l'", "automne", "/", "l'", "hiver", ":", "le", "#radon", ".", "<url>")
    ]


def test_a_lost_sign_costs_bleu_but_not_bleu_nohash():
    scores = score(["a b c d e tea"], ["a b c d e #Tea"])
    assert scores.bleu == pytest.approx(100 * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25)
    assert (scores.bleu_nohash, scores.wer, scores.hash_f) == pytest.approx((100, 100 / 6, 0))


def test_hashtags_count_within_their_own_post():
    scores = score(["#a #a #b", "#c #️⃣", ""], ["#A #c", "#b #c", "#d"])
    assert (scores.hash_p, scores.hash_r, scores.hash_f) == pytest.approx((50, 40, 400 / 9))


def test_references_must_match_translations():
    with pytest.raises(TagsenseError, match="2 translations to score and 1 references"):
        score(["a", "b"], ["a"])


def test_kept_share():
    assert kept_share(["@a 🎉 #x", "https://example.org"], ["🎉 @a #y", "http://example.org"]) == 50


def test_the_papers_split_takes_each_feeds_last_pairs():
    train, test = paper_split(pl.DataFrame({"file": list("aaabbbc"), "source": list("1234567")}), last=2)
    assert ("".join(train["source"]), "".join(test["source"])) == ("14", "23567")


def test_select():
    pairs = pl.DataFrame({"source": ["#a", "b", "#c", "#d", "#e"]})
    assert select(pairs, tagged=True, sample=2)["source"].to_list() == ["#a", "#d"]


def test_table_7():
    pairs = pl.DataFrame({"source": ["Tea, #tea, tea"], "target": ["l'eau"]})
    assert corpus_statistics({"test": pairs}, ("en", "fr")).rows() == [
        ("test.en", 1, 5, 3, 1),
        ("test.fr", 1, 2, 2, 0),
    ]


@pytest.mark.slow
def test_the_command_learns_only_from_the_older_pairs(cli, tmp_path):
    rows = ["Good night. #LPC,Bonne nuit. #PLC"] * 3 + ["Good night. #LPC #CETA,Bonne nuit. #PLC #AECG"]
    (tmp_path / "pairs.csv").write_text("\n".join(["en,fr", *rows]), encoding="utf-8")
    options = "--from en --to fr --model google-t5/t5-small --last 1 --format jsonl --workers 1"
    result = cli("evaluate", "translation", tmp_path / "pairs.csv", *options.split())
    scores = {row["strategy"]: row for row in map(json.loads, result.out.splitlines()) if "strategy" in row}
    assert list(scores) == ["promote", "none", "epipro", "lattice", "full-lattice"]
    assert (scores["promote"]["hash_f"], scores["promote"]["wer"], scores["none"]["hash_f"]) == (50, 20, 0)
