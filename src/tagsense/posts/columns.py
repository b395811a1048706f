"""The usual names of a table's columns, likeliest first. Case, spaces and underscores do not count."""

from collections.abc import Container

from tagsense.tables.batches import plain_name


def _names(spaced: str) -> tuple[str, ...]:
    return tuple(map(plain_name, spaced.split()))


FULL_TEXT = _names("full_text extended_text long_text complete_text")
TEXT = _names("""text tweet content body message caption selftext toot tweet_text post_text tweet_content
    post_content message_text raw_content texte texto testo tekst contenu""")
# Often the name of something else, so taken only where there is no better.
VAGUE_TEXT = _names("post posts tweets comment original_text original_tweet sentence")

USUAL = {
    "id": _names("id_str tweet_id status_id id post_id message_id comment_id uri"),
    "created_at": _names("""created_at tweet_created_at created_utc created_time creation_time date_created
        tweet_created created datetime timestamp_utc timestamp published_at published posted_at
        post_date tweet_date publish_date date_posted date_utc date posted fecha datum time"""),
    "author": _names("""screen_name user_screen_name user.screen_name username user.username author.username
        author_username author_handle author.handle handle account.acct acct from_user author user account
        author_name user.name author.name auteur autor user_id author_id"""),
    "lang": _names("lang language lang_code language_code langue"),
    "repost_of": _names("""repost_of retweeted_status_id retweeted_tweet_id retweeted_id retweet_status_id
        retweet_id reblog_id"""),
    "reply_to": _names("""in_reply_to_status_id in_reply_to_tweet_id reply_to_status_id in_reply_to_id
        reply_to_id to_tweetid reply_to in_reply_to"""),
}

KNOWN = frozenset(name for names in (FULL_TEXT, TEXT, VAGUE_TEXT, *USUAL.values()) for name in names)


def usual_columns(field: str, names: Container[str]) -> list[str]:
    """Those of `names` that may hold a field, likeliest first."""
    return [name for name in USUAL[field] if name in names]


def text_columns(names: Container[str]) -> tuple[list[str], list[str]]:
    """The columns of full text, and the equally likely ones that hold the text where those do not."""
    full, usual, vague = ([name for name in tier if name in names] for tier in (FULL_TEXT, TEXT, VAGUE_TEXT))
    return full, usual if full or usual else vague
