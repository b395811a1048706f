from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.posts.dates import DateReader


def dates(*values, format=None):
    return DateReader(format).read(pl.Series(values), lambda row: f"row {row + 1}").to_list()


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-03-14T15:30:00Z",
        "2027-03-14T15:30:00.000000000Z",
        "2027-03-14 10:30:00-05:00",
        "2027-03-14T21:00+0530",
        "20270314T153000Z",
        "2027-03-14 08:30:00 PDT",
        "2027/3/14 15:30 UTC",
        "Sun Mar 14 15:30:00 +0000 2027",
        "Sun, 14 Mar 2027 16:30:00 GMT+1",
        "March 14th, 2027 at 3:30 p.m.",
        "3:30 PM · Mar 14, 2027",
        "14-Mar-27 15:30",
        "14 mars 2027 à 15h30",
        "14.03.2027 15:30",
        "14-03-27 15:30:00",
        "3/14/27 3:30 PM",
        "1805038200",
        "1805038200000",
        "46460.645833333",
    ],
)
def test_spellings(spelling):
    assert dates(spelling) == [utc(2027, 3, 14, 15, 30)]
    assert dates("2000-01-01T00:00:00Z", spelling)[1] == utc(2027, 3, 14, 15, 30)


def test_what_is_no_date_is_null():
    values = ["soon", "2027-02-30", "12", "15:30", "2027-01-01 29:00", "2027-01-01 12:00 XYZ", "9" * 40]
    assert dates(*values) == [None] * len(values)


def test_other_dates_tell_whether_the_day_leads():
    assert dates("01/02/2027", "13/02/2027")[0] == utc(2027, 2, 1)
    assert dates("01/02/2027", "01/13/2027")[0] == utc(2027, 1, 2)
    assert dates("01/02/2027", format="mdy") == [utc(2027, 1, 2)]
    assert dates("01022027", format="%d%m%Y") == [utc(2027, 2, 1)]
    with pytest.raises(TagsenseError, match=r"row 2: the date 01/02/2027 .* `date_format=.dmy"):
        dates("2027-01-01", "01/02/2027")


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), min_size=1),
    st.sampled_from(
        ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%A, %B %d, %Y %I:%M:%S %p", "%d %b %y %H:%M:%S"]
    ),
)
def test_written_dates_read_back(times, pattern):
    written = [time.strftime(pattern) for time in times]
    assert dates(*written) == [time.replace(microsecond=0, tzinfo=UTC) for time in times]
