import gzip

import pytest

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.kb.installed import installed_path
from tests.dumps import write_dump

HEADER = b"-- MySQL dump 10.19\n--\n-- Host: db1    Database: euwiki\nCREATE TABLE `page_props` (\n);\n"
ROWS = [
    b"(1,'displaytitle','\xff\\'),(1,\\'disambiguation\\',\\'\\',NULL)',NULL)",
    b"(1,'wikibase_item','Q6097',NULL)",
    b"(2,'disambiguation','',NULL)",
    b"(4,'hiddencat','',NULL)",
]
PAGES = {
    "Te": "[[Category:Edariak]] [[Category:Zuzentzeko]]",
    "Tea": "{{argipen}}",
    "Kafe": "[[Tea]] [[Tea]]",
    "Category:Zuzentzeko": "{{ezkutua}}",
}


def sql(between=b","):
    return HEADER + b"INSERT INTO `page_props` VALUES " + between.join(ROWS) + b";\n"


def build(folder, table):
    write_dump(folder / "euwiki.xml", PAGES, lang="eu")
    (folder / "euwiki-20270101-page_props.sql.gz").write_bytes(gzip.compress(table))
    return tagsense.build_kb(folder, folder / "kb")


@pytest.mark.parametrize("between", [b",", b",\n"])
def test_page_props_tell_what_the_templates_hide(tmp_path, between):
    kb = build(tmp_path, sql(between))
    assert kb.describe(range(len(kb))).select("title", "wikidata").rows() == [("Kafe", None), ("Te", "Q6097")]
    assert kb.categories(1) == ["Edariak"]
    assert [kb.find_wikidata(item) for item in ("Q6097", "Q1", "Q0", "tea")] == [1, None, None, None]
    assert [each.wikidata for each in tagsense.link("Te", kb, linker="tagme")] == ["Q6097"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (sql()[:-9], "cut short"),
        (sql().replace(b"euwiki", b"frwiki"), "is of frwiki, and the dump is of euwiki"),
        (sql().replace(b"page_props", b"redirect"), "a table other than page_props"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, table, message):
    with pytest.raises(TagsenseError, match=message):
        build(tmp_path, table)


def test_one_thing_in_two_languages_is_one_entity(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSENSE_HOME", str(tmp_path))
    table = tmp_path / "page_props.sql"
    table.write_text("INSERT INTO `page_props` VALUES (1,'wikibase_item','Q84',NULL);", encoding="utf-8")
    for lang, titles in (("en", ["London"]), ("fr", ["Londres", "Tamise"])):
        pages = dict.fromkeys(titles, "") | {"X": " ".join(f"[[{title}]]" for title in titles * 9)}
        dump = write_dump(tmp_path / f"{lang}.xml", pages, lang=lang)
        tagsense.build_kb([dump, table], installed_path(lang))
    posts = [f"We have been walking all over London for {n} days #trip" for n in range(4)]
    posts += [f"Nous sommes à Londres, au bord de la Tamise, pour {n} jours #trip" for n in range(3)]
    analysis = tagsense.analyze(posts)
    pages = analysis.graph.entities.drop_nulls("url")
    assert pages.select("title", "wikidata", "posts").rows() == [("London", "Q84", 7), ("Tamise", None, 3)]
    analysis.add(["Il pleut encore à Londres, et nous sommes dans le train #trip"])
    assert analysis.graph.entities["posts"][0] == 8
