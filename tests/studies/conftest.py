"""An invented year of posts, with a burst, a flood, a change of meaning and two parties planted in it."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import tagsense

START = datetime(2026, 1, 1, 12, tzinfo=UTC)
BIRDS = ["heron", "falcon", "feathers", "nest", "marsh", "wings", "beak", "migration"]
BUILDING = ["concrete", "steel", "scaffold", "tower", "hoist", "girder", "builders", "cement"]
CHATTER = ["coffee", "weather", "garden", "train", "lunch", "letter", "window", "bicycle", "market"]


def _posts():
    random = np.random.default_rng(0)

    def say(words):
        return " ".join(random.choice(words, 4, replace=False))

    # Two posts a day for 360 days. Authors 0 to 9 are Red, and 10 to 19 Blue.
    for number in range(720):
        author = number % 20
        tags = ["#daily"] + ["#steady"] * (number % 9 == 0)
        if author < 10 and number < 200:
            tags.append("#budget taxes #red")
        if author >= 10 and number < 200:
            tags.append("#budget schools")
        yield number // 2, author, f"{say(CHATTER)} {' '.join(tags)}"
    for number in range(14):  # 11 to 17 April
        yield 100 + number // 2, number, f"flooding downtown {say(CHATTER)} #storm"
    for day in (20, 200, 250, 300):
        yield day, day % 20, f"{say(CHATTER)} #storm"
    for number in range(40):
        yield 150, 10, f"buy now {number} #spam"
    for number in range(30):  # the 16th is on 30 June
        yield 12 * number, number % 20, f"{say(BIRDS if number < 15 else BUILDING)} #crane"
        yield 12 * number, number % 20, f"{say(BIRDS if number % 2 else BUILDING)} #mixed"
    spellings = ["covid19"] * 8 + ["covid_19", "covidー19", "coivd19", "cop27"] + ["cop26"] * 8
    for number, tag in enumerate(spellings):
        yield 17 * number, number, f"vaccine hospital virus masks #{tag}"
    yield 5, 0, "vaccine hospital virus #covid19 #covid_19"
    yield None, 0, "no date here #storm"


@pytest.fixture(scope="session")
def posts():
    return pl.DataFrame(
        {
            "id": f"p{number}",
            "created_at": None if day is None else START + timedelta(day, number),
            "author": f"User{author:02}",
            "text": text,
            "lang": "en",
            "shift": "late" if author % 2 else "early",
        }
        for number, (day, author, text) in enumerate(_posts())
    )


@pytest.fixture(scope="session")
def parties():
    return pl.DataFrame(
        {"Author": [f"@user{n:02}" for n in range(20)], "party": ["Red"] * 10 + ["Blue"] * 10}
    )


@pytest.fixture(scope="session")
def year(posts, tmp_path_factory):
    return tagsense.analyze(posts, tmp_path_factory.mktemp("year") / "analysis", kb="posts")
