"""What `add` does to posts that are stored already."""

import json

import polars as pl
import pytest

import tagsense

pytestmark = pytest.mark.slow


def event(rkey, operation="create", text=None, time=1, did="did:plc:ana"):
    commit = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": rkey}
    record = {"record": {"text": text, "createdAt": "2027-01-01T00:00:00Z"}} if text else {}
    return {"did": did, "time_us": time, "commit": commit | record}


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def texts(analysis):
    return sorted(analysis.graph.posts.scan().collect()["text"])


def assert_nowhere_in(folder, *words):
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        held = repr(pl.read_parquet(file).rows()).encode() if file.suffix == ".parquet" else file.read_bytes()
        assert not any(word in held for word in words), file


def test_deletions_and_edits_apply_through_add_as_in_one_run(tmp_path):
    first = [
        event("1", text="zebracorn #oops"),
        event("2", text="walrusberry #bread"),
        event("3", text="tea #tea"),
    ]
    first.append(event("1", text="quokkafish #gone", did="did:plc:bo"))
    second = [event("1", "delete"), event("2", "update", "rye #bread", 2), event("4", text="buns #bread")]
    second.append({"did": "did:plc:bo", "account": {"active": False, "status": "deleted"}})
    files = save(tmp_path / "1.jsonl", first), save(tmp_path / "2.jsonl", second)
    analysis = tagsense.analyze(files[0], tmp_path / "a", kb="posts")
    assert b"zebracorn" in analysis.report().read_bytes()

    standing = ["buns #bread", "rye #bread", "tea #tea"]
    assert texts(analysis.add(files[1])) == standing == texts(tagsense.analyze(files, kb="posts"))
    assert analysis.hashtags.select("hashtag", "posts").rows() == [("bread", 2), ("tea", 1)]
    assert_nowhere_in(tmp_path / "a", b"zebracorn", b"walrusberry", b"quokkafish")

    assert texts(analysis.refit().add(files[0])) == standing
    undone = save(tmp_path / "3.jsonl", [event("2", "update", "walrusberry #bread", 3)])
    assert texts(analysis.add(undone)) == ["buns #bread", "tea #tea", "walrusberry #bread"]


@pytest.mark.parametrize("left", [[], ["plain words"]])
def test_a_deletion_applies_even_if_it_leaves_nothing_to_analyse(tmp_path, left):
    posts = [event("1", text="zebracorn #oops"), *(event("2", text=text) for text in left)]
    first, folder = save(tmp_path / "1.jsonl", posts), tmp_path / "a"
    analysis = tagsense.analyze(first, folder, kb="posts")
    analysis.add(save(tmp_path / "2.jsonl", [event("1", "delete")]))
    assert_nowhere_in(folder, b"zebracorn")
    assert "left no hashtag" in analysis.add(first).summary()
    with pytest.raises(tagsense.TagsenseError, match="left no hashtag"):
        analysis.related("oops")

    analysis.add(save(tmp_path / "3.jsonl", [event("3", text="tea #tea")]))
    assert (texts(analysis), analysis.hashtags["hashtag"].to_list()) == ([*left, "tea #tea"], ["tea"])


def test_own_columns_and_the_site_last_through_add_and_refit(tmp_path):
    (tmp_path / "1.csv").write_text("text,party\n#早餐#好喝,red\n看#城市 马拉松#,blue\n", encoding="utf-8")
    (tmp_path / "2.csv").write_text("text,likes\n#tea#time,007\n", encoding="utf-8")
    analysis = tagsense.analyze(tmp_path / "1.csv", kb="posts").add(tmp_path / "2.csv").refit()
    assert analysis.graph.manifest.site == "weibo"
    assert sorted(analysis.hashtags["hashtag"]) == ["tea", "城市 马拉松", "早餐"]
    assert analysis.compare("早餐", "#早餐，好喝#") is not None  # an unseen topic may hold a comma
    posts = analysis.graph.posts
    assert posts.user_columns == ["party", "likes"]
    assert posts.take([2, 0], ["party", "likes"]).rows() == [(None, "007"), ("red", None)]


def test_a_line_counts_again_in_another_file_but_not_in_one_that_grew(tmp_path):
    days = [tmp_path / "day1.txt", tmp_path / "day2.txt"]
    days[0].write_text("Good morning #coffee\nRain #weather\n", encoding="utf-8")
    days[1].write_text("Good morning #coffee\nSun #weather\n", encoding="utf-8")
    analysis = tagsense.analyze(days, kb="posts")
    assert len(analysis.graph.posts) == 4
    with days[0].open("a", encoding="utf-8") as file:
        file.write("Snow #weather\n")
    assert len(analysis.add(days).graph.posts) == 5
