import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.kb.wikipedia import conventions
from tagsense.kb.wikipedia.dump import SiteInfo
from tagsense.kb.wikipedia.wikitext import first_sentences, parse, simplify

SITE = SiteInfo("enwiki", "en", None, capitalises=True, namespaces={})


def read(*texts):
    return parse(simplify(pl.Series(texts)))


@pytest.mark.parametrize(
    ("text", "prose", "links"),
    [
        ("[[apple]]s, [[A|b c]].", "apples, b c.", [("apple", "apples"), ("A", "b c")]),
        ("a {{x|{{y}}|[[B]]}} c", "a c", [("B", "B")]),
        ("a<ref name=x>[[B]] says</ref> c<ref name=x /> d", "a c d", [("B", "B")]),
        ("a <!-- [[B]] --> <nowiki>[[C]]</nowiki> <math>{{x</math> d", "a d", []),
        ("a <nowiki/>[[B]] <pre />[[C]]", "a B C", [("B", "B"), ("C", "C")]),
        ("a [[Bild:x.jpg|thumb|the [[B]] here]] c", "a c", [("B", "B")]),
        ("a [[Bild:x.jpg|thumb]] [[de:A]]", "a", [("Bild:x.jpg", "thumb"), ("de:A", "de:A")]),
        ("in [[Alien: Romulus]]", "in Alien: Romulus", [("Alien: Romulus", "Alien: Romulus")]),
        ("a\n{| class=x\n! h\n|-\n| [[B]] || 3\n|}\nc", "a c", [("B", "B")]),
        ("a {{open\n== H ==\nb", "a == H == b", []),
        ("a [[open [[B]] c ]] }}", "a open B c", [("B", "B")]),
        ("[[micro]]<nowiki />second", "micro''second", [("micro", "micro")]),
        ("في ال[[قاهرة]] [[مصر]]", "في القاهرة مصر", [("قاهرة", "القاهرة"), ("مصر", "مصر")]),
        ("-{H|zh-cn:a;zh-tw:b}--{zh-cn:软件;zh-tw:軟體}-和-{干}-", "软件和干", []),
        ("[[[A]]]", "[A]", [("A", "A")]),
        ("R&amp;B<br>&#233; &region; <b>x</b> 1 < 2", "R&B é &region; x 1 < 2", []),
        ("{{lang|fr|Oui}} at {{convert|5|km|mi}}", "Oui at 5 km", []),
    ],
)
def test_prose_and_links(text, prose, links):
    parsed = read(text)
    assert " ".join(parsed.prose[0].split()) == prose
    assert parsed.links.select("target", "label").rows() == links


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("{{Infobox\n|a=b\n}}\n'''Tea''' (from (old) te) is a [[drink]]. It is hot.", "Tea is a drink."),
        (
            ":''For the town, see X.''\n__NOTOC__\n\nSt. Louis is a U.S. city\non a river.",
            "St. Louis is a U.S. city on a river.",
        ),
        ("Acme Inc. is run by J. K. Smith. More.", "Acme Inc. is run by J. K. Smith."),
        ("L''''eau''' est un liquide{{note|x}} . Elle coule.", "L’eau est un liquide."),
        ("'''茶'''（ちゃ）は飲み物である。熱い。", "茶は飲み物である。"),
        ("[[A|·]] [[B|·]]\n[[Category:X]]", ""),
        ("word " * 100, "word " * 58 + "word…"),
    ],
)
def test_first_sentence(text, sentence):
    assert first_sentences(read(text).prose).to_list() == [sentence]


def test_titles_are_spelt_as_stored():
    written = [" new__York #History", ":été", "ßeta", "A\u00a0b", "#Top", "IPhone"]
    stored = ["New York", "Été", "ßeta", "A b", "", "IPhone"]
    assert conventions.normalise_titles(pl.Series(written), SITE).to_list() == stored


@pytest.mark.parametrize(
    ("title", "text", "is_target"),
    [
        *[
            (title, "", False)
            for title in ("1984", "44 BC", "1990s", "May 4", "1er mai", "5月4日", "7 (number)")
        ],
        *[(title, "", False) for title in ("List of teas", "Liste des rois", "Tea (disambiguation)")],
        *[
            ("X", text, False)
            for text in ("{{ Disambig }}", "{{place name disambiguation|a}}", "{{Homonymie}}")
        ],
        *[
            (title, "", False)
            for titles in (
                "Liste deutscher Flüsse|19. Jahrhundert|1990er|3. Oktober|44 v. Chr.",
                "日本の橋一覧 (あ行)|19世紀|紀元前44年|2020年1月|1990年代",
                "Списки рек|XX век|1990-е годы|44 год до н. э.|Январь 2020 года|9 мая",
                "قائمة الأنهار|مصر (توضيح)|1 يناير|عقد 1990|القرن 20|1440 هـ",
            )
            for title in titles.split("|")
        ],
        *[
            ("X", f"{{{{{name}}}}}", False)
            for name in ("Vorlage:Begriffsklärung", "人名の曖昧さ回避", "Список однофамильцев", "صفحة توضيح")
        ],
        ("Blink (Doctor Who)", "{{Italic disambiguation}}", True),
        ("Blink", "{{Italic disambiguation}} {{Disambiguation}}", False),
        ("Tee", "'''Tee''' may refer to:\n* [[T-shirt]]", False),
        ("Tee", "A tee is a stand. It may refer to:", True),
        *[(title, "", True) for title in ("1984 (novel)", "Listeria", "May Day", "50 Cent", "Apollo 11")],
        *[
            ("X", text, True)
            for text in ("{{disambiguation needed|a}}", "{{nota disambigua}}", "<!-- {{dab}} -->")
        ],
    ],
)
def test_which_pages_are_targets(title, text, is_target):
    page = pl.DataFrame({"title": [title], "text": simplify(pl.Series([text]))})
    title, text = pl.col("title"), pl.col("text")
    excluded = conventions.is_disambiguation(title, text) | conventions.is_list(title)
    assert page.select(~(excluded | conventions.is_date_or_number(title))).item() is is_target


MARKUP = [*"[]{}|!:=<>#&;.' \na", "[[", "]]", "{{", "}}", "\n==", "<!--", "-->", "<ref>", "</ref>", "<pre>"]
MARKUP += ["&#0;", "&#xD800;", "é", "\u0301", "日", "😀", "{{lang|a|", "ا", "-{", "}-"]
wikitexts = st.lists(st.sampled_from(MARKUP), max_size=40).map("".join)


@settings(max_examples=30)
@given(st.lists(wikitexts, min_size=1, max_size=4))
def test_no_markup_leaks_from_one_page_into_the_next(texts):
    together = read(*texts, "[[End]]")
    assert together.prose.to_list() == [read(text).prose[0] for text in texts] + ["\nEnd"]
    assert together.links.row(-1) == (len(texts), "End", "End", True)
    assert len(first_sentences(together.prose)) == len(texts) + 1


@pytest.mark.parametrize("unit", [*MARKUP[15:], "#", "[[a", "[[]]", "[[a:b|", "<a ", "<ref ", "<pre a", "("])
def test_long_runs_end(unit):
    # Time that grew with the square of these would be hours.
    parsed = read(unit * 300_000, "[[End]]")
    assert parsed.links.row(-1) == (1, "End", "End", True)
    assert len(first_sentences(parsed.prose)[0]) <= 300
