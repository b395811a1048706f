"""Which hashtags each post has: by its site's rule, and by the list that its file gives."""

from collections.abc import Iterable
from typing import get_args

import numpy as np
import polars as pl
from polars import col

from tagsense.posts.deduplicate import REPOST_LEAD
from tagsense.text.normalize import SIGNS, keys, strip_accents_all
from tagsense.text.sites import DEFAULT_SITE, Site
from tagsense.text.tokens import Kind, Tokens, tokenize

CUT = r"(?:…|\.\.\.)\s*(?:https?://\S+|(?i:(?:see |show |read )?more)|全文)?\s*$"
"""The ending of a text that a site or a tool has truncated."""

_OTHER_NAMES = {
    "twitter": "x",
    "bsky": "bluesky",
    "youtu": "youtube",
    "fb": "facebook",
    "douyin": "tiktok",
    "tiktokv": "tiktok",
    "t.me": "telegram",
}
_SITE_NAMES = {site: site for site in get_args(Site)} | _OTHER_NAMES
_SITE_NAME = "|".join(name.replace(".", r"\.") for name in _SITE_NAMES)
_SAMPLE_TEXTS = 2000
# Shares of the texts with a sign. Guesses: a few posts in a hundred on X join tags, and most on Instagram.
_JOINED_SHARE, _CLOSED_SHARE, _OWN_MARKS_SHARE = 0.05, 0.8, 0.1
_MANY_TAGS = 8  # too many for most posts on X


def site_named_in(names: pl.Expr) -> pl.Expr:
    """The site of a name such as `Twitter`, or of a post's link or URI."""
    pattern = rf"^(?:https?://(?:[\w-]+\.)*?)?({_SITE_NAME})\b|^at://.*/app\.(bsky)\."
    found = names.str.to_lowercase().str.extract_groups(pattern)
    return pl.coalesce(found.struct[0], found.struct[1]).replace_strict(
        _SITE_NAMES, default=None, return_dtype=pl.String
    )


def site_of_texts(texts: pl.Series) -> Site | None:
    """The site whose rule the hashtags seem to follow, if the texts show one."""
    texts = texts.head(10 * _SAMPLE_TEXTS)
    texts = texts.filter(texts.str.contains("#", literal=True)).head(_SAMPLE_TEXTS)

    def count(pattern: str) -> int:
        return int(texts.str.contains(pattern).sum())

    if texts.is_empty():
        return None
    if count(rf"\bt\.co/|twitter\.com/|{REPOST_LEAD}") >= _OWN_MARKS_SHARE * len(texts):
        return DEFAULT_SITE
    if count(r"\[(?:id|club)\d+\||\bvk\.(?:com|cc|ru)/|#\w+@\w") >= _OWN_MARKS_SHARE * len(texts):
        return "vk"
    closed = r"#[^#\s](?:[^#\n]*[^#\s])?#"
    is_chinese = count(r"\p{Han}") - count(r"[\p{Hiragana}\p{Hangul}]") >= len(texts) / 2
    if count(rf"^(?:[^#]*{closed})+[^#]*$") >= _CLOSED_SHARE * len(texts) and (
        is_chinese or count(closed + r"(?:\W|$)") >= len(texts) / 2
    ):
        return "weibo"
    joined = count(r"#\w+#\pL") + count(r"#\w+#\w+#\pL")
    crowded = int((texts.str.count_matches(r"#\pL") >= _MANY_TAGS).sum())
    return (
        "instagram"
        if joined >= max(2, _JOINED_SHARE * len(texts)) or crowded >= max(5, len(texts) / 3)
        else None
    )


def listed_hashtags(cells: Iterable[pl.Expr]) -> pl.Expr:
    """One list of the hashtags in cells such as `a, b`, `#a #b`, `['a', 'b']` or `[{"tag": "a"}]`."""
    return pl.concat_list(_listed(cell).fill_null([]) for cell in cells)


def _listed(cell: pl.Expr) -> pl.Expr:
    field = r"""["'](?:text|tag|name|title|hashtag_?[nN]ame)["']: *["']"""
    of_objects = cell.str.extract_all(field + r"""[^"']+""").list.eval(pl.element().str.replace(field, ""))
    bare = cell.str.replace(
        r"^(?:c\(|character\(0\)$|(?:NA|N/A|NaN|nan|None|NULL|null)$)", ""
    ).str.replace_all(r"\bu'", "'")
    tags = bare.str.extract_all(rf"""[^\s,;|，、{SIGNS}"'\[\](){{}}]+""")
    return pl.when(cell.str.contains(r"""\{["']\w+["']:""")).then(of_objects).otherwise(tags)


def usable_site_tags(posts: pl.DataFrame) -> pl.Series:
    """Of the `site_tags`, those that the text cannot give: it is cut, has none, or follows another rule."""
    if posts["site_tags"].null_count() == posts.height:
        return posts["site_tags"]
    text, tag = col("text"), col("site_tags")
    # Weibo's topics hold spaces and commas, so a list of them cannot be split.
    is_partial = (
        text.str.contains(CUT)
        | ~text.str.contains(f"[{SIGNS}]")
        | ~col("site").is_in([DEFAULT_SITE, "weibo"])
    )
    rows = posts.select(
        "site_tags", is_partial=is_partial, text=text.str.to_lowercase(), on_x=col("site") == DEFAULT_SITE
    )
    pairs = (
        rows.with_row_index()
        .explode("site_tags")
        .with_columns(tag.str.strip_chars_start(SIGNS).str.replace_all(r"\s", ""))
    )
    is_written = col("on_x") & text.str.contains("#" + tag.str.to_lowercase(), literal=True)
    lists = pairs.filter(tag != "", tag != "-", col("is_partial") | is_written).group_by("index").agg(tag)
    return (
        rows.with_row_index().select("index").join(lists, "index", "left", maintain_order="left")["site_tags"]
    )


def whole_hashtags(texts: pl.Series, tokens: Tokens) -> np.ndarray:
    """Which tokens are hashtags, less one that X truncated with its repost: `RT @a: go #clim…`."""
    whole = tokens.kind == Kind.HASHTAG
    reposts = texts.str.contains(REPOST_LEAD).arg_true()
    ellipses = tokens.offsets[reposts.filter(texts.gather(reposts).str.contains(r"\S…$")).to_numpy() + 1] - 1
    whole[ellipses[tokens.kind[ellipses] == Kind.PUNCTUATION] - 1] = False  # a link may take the dots
    return np.flatnonzero(whole)


def post_hashtags(posts: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """Each distinct tag of each post: the `post` (its row), the `hashtag` (its key) and its first `spelling`.

    `token` is where it is first written, or null if only the file lists it. Every count of uses starts here.
    """
    at = whole_hashtags(posts["text"], tokens)
    forms, form = np.unique(tokens.form[at], return_inverse=True)
    spellings = tokens.form_bodies.gather(forms)
    rows = np.searchsorted(tokens.offsets, at, side="right") - 1
    tags = pl.DataFrame(
        {
            "post": rows.astype(np.int32),
            "hashtag": keys(spellings).gather(form),
            "spelling": spellings.gather(form),
            "token": at,
        }
    )
    if "site_tags" in posts.columns and posts["site_tags"].null_count() < posts.height:
        tags = _with_site_tags(tags, posts)
    return tags.unique(["post", "hashtag"], keep="first", maintain_order=True)


def with_hashtags(posts: pl.DataFrame) -> pl.DataFrame:
    """The posts as users get them, with the keys of their `hashtags` in the order written."""
    tags = post_hashtags(posts, tokenize(posts["text"], posts["site"]))
    rows = pl.int_range(posts.height, dtype=pl.Int32, eager=True).to_frame("post")
    lists = rows.join(tags.group_by("post").agg("hashtag"), on="post", how="left", maintain_order="left")
    shown = posts.drop("site_tags", "identity", "repost", "edited", "row", strict=False)
    return shown.insert_column(shown.columns.index("url"), lists["hashtag"].fill_null([]).alias("hashtags"))


def _with_site_tags(written: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Add the listed tags. One replaces its written start: `co-op` a `co`, and `garden` a cut `gard…`."""
    listed = posts.select(post=pl.int_range(pl.len(), dtype=pl.Int32), spelling="site_tags").explode(
        "spelling"
    )
    listed = listed.with_columns(
        col("spelling").str.strip_chars_start(SIGNS).str.replace_all(r"\s", "")
    ).filter(col("spelling") != "")
    listed = listed.select("post", keys(listed["spelling"]).alias("hashtag"), "spelling")
    listed, written = (
        tags.with_columns(plain=strip_accents_all(tags["hashtag"])) for tags in (listed, written)
    )
    # Mastodon lists a tag without its accents.
    new = listed.join(written, ["post", "plain"], "anti", maintain_order="left")
    cut_keys = keys(posts["text"].str.extract(rf"[{SIGNS}](\w+){CUT}").fill_null(""))
    new = new.with_columns(truncated=cut_keys.gather(new["post"]))
    start = pl.coalesce(
        pl.when(col("truncated") != "", col("hashtag").str.starts_with(col("truncated"))).then("truncated"),
        col("hashtag").str.extract(r"^(\w+)\W"),
    )
    starts = (
        new.select("post", start.alias("hashtag"), whole="spelling")
        .drop_nulls()
        .unique(["post", "hashtag"], keep="first")
    )
    written = written.join(
        starts.join(listed, ["post", "hashtag"], "anti"), ["post", "hashtag"], "left", maintain_order="left"
    )
    spellings = written["whole"].fill_null(written["spelling"])
    written = written.select("post", hashtag=keys(spellings), spelling=spellings, token="token")
    return pl.concat([written, new.drop("plain", "truncated")], how="diagonal").sort(
        "post", maintain_order=True
    )
