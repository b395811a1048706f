import pytest

from tagsense.bilingual.translation.engine import Hypothesis
from tagsense.bilingual.translation.strategies import Lattice
from tagsense.bilingual.translation.translator import Translator
from tagsense.bilingual.wording import Language

POST = "#Health: Drink #water today. Thanks Dr. Roy #G7 https://example.org"


@pytest.mark.parametrize(
    ("strategy", "seen"),
    [
        ("none", ["#Health: Drink #water today.", "Thanks Dr. Roy #G7"]),
        ("epipro", ["#Health:", "Drink #water today.", "Thanks Dr. Roy", "#G7"]),
    ],
)
def test_what_the_engine_reads(french, phrasebook, strategy, seen):
    result = french(POST, strategy=strategy)
    assert phrasebook.seen == seen
    assert result.translation.endswith("uvez #water aujourd'hui. Merci Dr. Roy #G7 https://example.org")


@pytest.mark.parametrize(
    ("strategy", "expected"), [("lattice", "see StanleyCup now"), ("full-lattice", "see Stanley Cup now")]
)
def test_the_best_score_picks_the_path(engine_of, strategy, expected):
    engine = engine_of(
        lambda path: Hypothesis(path, {"see Stanley Cup now": -1, "see StanleyCup now": -2}.get(path, -3))
    )
    result = Translator("en", "fr", model=engine, strategy=strategy).translate("see #StanleyCup now")
    assert (result.translation, result.tags) == (expected, ())


def test_paths_treat_tags_alike_first_and_are_bounded():
    lattice = Lattice(None, Language("en"), full=False)
    assert lattice.paths("#a x #b") == ["#a x #b", "a x b", "#a x b", "a x #b"]
    assert len(lattice.paths(" ".join(f"#t{n}" for n in range(40)))) == 8


def test_a_word_of_the_vocabulary_is_not_segmented():
    assert Lattice(None, Language("en"), full=True).alternatives("#together") == ["#together", "together"]
