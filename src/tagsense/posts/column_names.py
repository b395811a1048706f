"""What a column's name says of its content. `columns` weighs this together with its values."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tagsense.tables.batches import plain_name
from tagsense.text.normalize import strip_accents

USUAL, HINTED = 3.0, 1.5
"""How much a usual name counts, and one that only holds a telling word. Like all weights here, guesses."""


@lru_cache(8192)
def words(name: str) -> str:
    """`owner user name` for `owner.userName2 (note)`. The patterns below are matched against this."""
    spaced = strip_accents(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\S )\([^()]*\)$", " ", name)).casefold()
    return " ".join(re.findall(r"[^\W\d_]+", spaced))


def any_word(spaced: str) -> re.Pattern[str]:
    """Matches any of these words, or its plural."""
    return re.compile(rf"\b(?:{_either(spaced)})s?\b")


def _either(spaced: str) -> str:
    return "|".join(spaced.split())


def _plain(spaced: str) -> tuple[str, ...]:
    return tuple(map(plain_name, spaced.split()))


@dataclass(frozen=True, eq=False)
class NameRules:
    """A field's `usual` names, likeliest first; a pattern that `hint`s at it; and words that `veto` it."""

    usual: tuple[str, ...]
    hint: re.Pattern[str]
    veto: re.Pattern[str]

    @classmethod
    def of(cls, usual: str, hint: str, veto: str) -> "NameRules":
        return cls(_plain(usual), re.compile(hint), any_word(veto))

    def weight(self, name: str) -> float | None:
        """Zero for a name that says nothing, and None for one that is surely something else."""
        if plain_name(name) in self.usual:
            return USUAL - self.usual.index(plain_name(name)) / 200
        if self.veto.search(words(name)):
            return None
        if (last := plain_name(name.rpartition(".")[2])) in self.usual:
            return USUAL - 0.5 - self.usual.index(last) / 200 - name.count(".") / 20
        return HINTED - words(name).count(" ") / 20 if self.hint.search(words(name)) else 0.0


_OTHER_POST = """quoted? retweeted reposted reblog parent root referenced? related includes pinned forwarded
    fwd reply"""
_PERSON = "user author owner account profile sender creator channel page group from"
_MEDIA = """image img photo picture pic thumbnail thumb avatar cover music audio sound attachment card preview
    icon"""
_POST = _either("""tweet post status video note message msg comment item media aweme mblog weibo toot story
    reel review mention object record document doc imported unique universal external native rest activity
    beitrags? publication publicacion""")
_SITE = _either("twitter instagram ig facebook fb tik tok you tube linked in threads weibo")
_ID = "id|identifiant|identificador|kennung"
_WHO = _either("""author user owner sender creator poster commenter account profile influencer channel page
    from actor member screen nick display blog by auteur autor usuario utilisateur benutzer
    profil perfil konto compte cuenta seite verfasser(?:in)? absender nutzer auteure autore utente""")

FULL_TEXT = _plain("full_text extended_text long_text complete_text")
VAGUE_TEXT = _plain("post posts tweets comment original_text original_tweet sentence description")
TITLE = _plain("title headline video_title post_title")
TEXT = NameRules.of(
    usual="""text tweet content body message caption selftext toot tweet_text post_text tweet_content
        post_content message_text raw_content texte texto testo tekst contenu contenido conteudo inhalt
        текст 正文 内容 本文 본문 내용 النص""",
    hint=_either(r"""text tweet content body message caption \bdesc comment post status sentence snippet title
        headline \bruns mensa[gj]e legend beitrag nachricht publica
        текст 正文 内容 本文 본문 내용 描述 标题"""),
    veto=f"""{_OTHER_POST} {_PERSON} {_MEDIA} bio biography signature hashtag tag keyword mention url link id
        translated translation ocr alt location place error agent query transcript subtitle""",
)
PIECES = re.compile(r"(?:text|content|message|runs|fragments|segments|parts)$")
"""A list that holds one text in pieces."""

FIELDS = {
    "id": NameRules.of(
        usual="id_str tweet_id status_id id comment_id post_id message_id uri",
        hint=rf"^(?:id )?(?:(?:(?:(?:{_SITE}) )?(?:{_POST})|[cmb]|[^a-z ]) ?)*"
        rf"(?:{_ID}|id str|pk|oid|urn|guid|uuid|short ?code|key)$|^(?:{_ID})(?: d\w\w?| la)* (?:{_POST})$",
        veto="用户id 作者id",
    ),
    "date": NameRules.of(
        usual="""created_at tweet_created_at created_utc created_time creation_time date_created tweet_created
            created datetime timestamp_utc timestamp published_at published posted_at post_created post_date
            tweet_date publish_date date_posted date_utc date posted fecha datum time""",
        hint=_either(r"""date time creat publish posted \b(?:taken|sent|when|ts|day|data|jour|fecha)\b zeit
            veroffentlich erstellt gepostet \bpublie publicad
            дата время 时间 日期 日時 날짜 일시 작성일"""),
        veto=f"""{_OTHER_POST} {_PERSON} {_MEDIA} retweet collected collection scraped? crawled? retrieved
            fetched imported exported extracted updated? modified edit edited editable expires expiry joined
            abgerufen erfasst geandert collecte extraction modifiee? descarga
            indexed added zone timezone duration length dauer duree duracion end last""",
    ),
    "author": NameRules.of(
        usual="""screen_name user_screen_name user.screen_name username user.username author.username
            author_username author_handle author.handle handle account.acct acct from_user author user account
            author_name user.name author.name auteur autor user_id author_id""",
        hint=rf"(?:\b(?:{_WHO})|^name$|\bhandle)"
        r"(?: ?(?:meta|info|details?|data|user|screen|display|full|nick|unique|short))*"
        r"(?: ?(?:name|handle|title|acct|login|id|pk))?$|^(?:uploader|uid|nom|pseudo)$|"
        rf"\b(?:{_WHO})(?: \w+){{1,2}} (?:user ?)?(?:name|handle)$|"
        + _either("автор 昵称 用户名 作者 博主 发布者 用户id ユーザー名 작성자"),
        veto=f"""{_OTHER_POST} {_MEDIA} retweet mention mentioned tagged to sponsor liked location place
            coauthor comments country city region state first last file category party""",
    ),
    "lang": NameRules.of(
        usual="lang language lang_code language_code langue",
        hint=r"\blang(?:uage)?(?: code)?$|idioma|sprache",
        veto=f"{_OTHER_POST} {_PERSON} target",
    ),
    "url": NameRules.of(
        usual="post_url tweet_url status_url permalink url link",
        hint=r"(?:url|link)$|\bpage for|链接|"
        rf"^(?:url|link|lien|enlace)(?: d\w\w?| la| zum| to)*(?: (?:{_POST}))?$",
        veto=f"""{_OTHER_POST} {_MEDIA} user author owner account profile channel media shared expanded
            external final source input download play display""",
    ),
    "repost_of": NameRules.of(
        usual="""repost_of retweeted_status_id retweeted_tweet_id retweeted_id retweet_status_id retweet_id
            reblog_id""",
        hint=r"\b(?:retweet|repost|reblog)(?:ed)?(?: (?:of|status|tweet|post|mblog))* (?:id(?: str)?|of)$",
        veto="user author quoted?",
    ),
    "reply_to": NameRules.of(
        usual="""in_reply_to_status_id in_reply_to_tweet_id reply_to_status_id in_reply_to_id reply_to_id
            to_tweetid reply_to in_reply_to""",
        hint=r"\brepl(?:y|ied) to (?:status|tweet|post|message|msg|comment)(?: id)?$",
        veto="user author quoted? retweeted",
    ),
    "edited": NameRules.of(
        usual="edited_at edit_date edited_date date_edited edited updated_at last_edited",
        hint="(?!)",
        veto=f"{_OTHER_POST} {_PERSON} {_MEDIA}",
    ),
}

HANDLE = re.compile(r"user ?name|screen ?name|short name|handle|unique ?id|acct")
POSTING = re.compile(r"pub|post|creat|taken")
CLOCK = re.compile(r"time|heure|hora|zeit")
ZONE = re.compile(r"^(?:time ?zone|tz)$")
HASHTAGS = re.compile(
    r"hash ?tag|^(?:data )?(?:tags?|challenges|text extra)\b|话题|标签|해시태그|ハッシュタグ"
)
NOT_HASHTAGS = any_word(f"""{_OTHER_POST} user author search query count num n number id url link has
    description desc indices start end cover type""")
IS_REPOST = re.compile(r"^is ?(?:a )?(?:retweet|repost|reblog|(?:re)?share|rt)(?:e?d)?$|^re(?:tweet|post)$")
KIND = re.compile(r"(?:\btype|kind|relationship)$")
AUDIENCE = re.compile(r"^(?:\w+ )?(?:visibility|privacy|audience)(?: status| value)?$")
PUBLIC = re.compile(r"^(?:is )?public$")
PROTECTED = re.compile(
    rf"^(?:(?:data |node )?(?:{_WHO})(?: meta)? )?(?:is )?(?:protected|private(?: account| item)?)$"
)
PLATFORM = re.compile(
    r"^(?:(?:source |social )?(?:platt?forme?|plataforma|network|netzwerk|reseau|site)|page type|domain)$"
)

ENVELOPE = re.compile(r"\b(?:post|tweet|statuse|data|item|result|record|row|message|video|edge|feed|list)s?$")
"""A list that holds posts."""
PART = any_word(
    f"{_OTHER_POST} comment replie answer entitie attachment media user error history direct inbox"
)
"""A list or an object that is a part of a post, such as its comments."""

# What is kept of a deep API object: its counts, and what researchers add to it.
_COUNTED = _either(
    "like favou?rite digg retweet reblog repost share repl(?:y|ie) comment quote view play follower"
)
USEFUL = re.compile(
    rf"^(?!.*\b(?:quoted|retweeted|to|can|is|has|allow|viewer)\b|reblog\b).*\b(?:{_COUNTED})(?:s|s? count)$"
    r"|^(?:party|country|region|group|label|category|topic|sentiment)$"
)

KNOWN = frozenset([*FULL_TEXT, *VAGUE_TEXT, *TEXT.usual]).union(*(names.usual for names in FIELDS.values()))
"""The plain names by which a header is told from a title or a row."""
