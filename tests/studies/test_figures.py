import polars as pl
import pytest

import tagsense
from tagsense import TagsenseError


def texts(labels):
    return [label.get_text() for label in labels]


def test_trends_by_group_have_a_panel_for_each_hashtag(year):
    rows = year.trends(["storm", "crane"], by="shift", period="month")
    figure = tagsense.plot_trends(rows, y="posts")
    assert [axes.get_title("left") for axes in figure.axes] == ["#storm", "#crane"]
    assert texts(figure.legends[0].texts) == ["early", "late"]
    assert (
        figure.axes[0].lines[1].get_ydata().tolist()
        == rows.filter(hashtag="storm", group="late")["posts"].to_list()
    )
    assert (figure.axes[1].get_xlabel(), figure.axes[1].get_ylabel()) == ("Month (UTC)", "Posts")


@pytest.mark.slow
def test_labels_are_text_in_any_script_and_a_figure_is_repeatable(year, parties, tmp_path, caplog):
    row = year.filter(authors=parties).contrast("party").head(1)
    rows = pl.concat(
        row.with_columns(hashtag=pl.lit(tag), group=pl.lit("_a $x^$")) for tag in ("سلام", "мир")
    )
    figure = tagsense.plot_contrast(rows, tmp_path / "a.svg")
    tagsense.plot_contrast(rows, tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert texts(figure.axes[0].get_yticklabels()) == ["#سلام", "#мир"]
    assert texts(figure.legends[0].texts) == ["_a $x^$"]
    assert not caplog.messages
    tagsense.plot_contrast(row.with_columns(hashtag=pl.lit("\U00030000\U0001e5d0\U00016b00\U00018b00")))
    assert "No installed font has" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name", "start"),
    [("bursts", "a.png", b"\x89PNG"), ("trends", "a.pdf", b"%PDF"), ("map", "a.SVG", b"<?xml")],
)
def test_commands_draw(year, cli, tmp_path, command, name, start):
    assert cli(command, year.path, "-o", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_what_cannot_be_drawn(year, cli, tmp_path):
    with pytest.raises(TagsenseError, match="nothing to draw"):
        tagsense.plot_bursts(year.bursts("#steady"))
    with pytest.raises(TagsenseError, match="not the rows of contrast"):
        tagsense.plot_contrast(year.bursts())
    assert "draws no figure" in cli("drift", year.path, "-o", tmp_path / "a.svg").err
    assert not list(tmp_path.iterdir())
