import numpy as np
import pytest

from tagsense.meaning.topics.logit import fit_choice

# In every case the first option has the feature, and the second has not.
CASES = np.tile([[1.0], [0.0]], (4, 1, 1))


@pytest.mark.parametrize("start", [0.0, -30.0])
def test_the_weight_is_the_log_odds_of_the_choices(start):
    weights = fit_choice(CASES, np.array([0, 0, 0, 1]), prior=np.array([start]), penalty=1e-8)
    assert weights == pytest.approx([np.log(3)], abs=1e-4)


def test_the_prior_holds_back_a_weight_that_would_grow_for_ever():
    (weight,) = fit_choice(CASES, np.zeros(4, int), prior=np.zeros(1), penalty=1.0)
    assert weight == pytest.approx(4 / (1 + np.exp(weight)))  # where the two pulls balance


def test_with_no_cases_the_prior_stands():
    assert fit_choice(CASES[:0], np.zeros(0, int), prior=np.array([1.5]), penalty=1.0) == [1.5]
