import bz2
import gzip
import json
import pickle

import polars as pl
import pytest

import tagsense
from tagsense.base.errors import TagsenseError
from tagsense.kb.store import AnchorSource, KnowledgeBase
from tagsense.kb.wikipedia import dump, links
from tagsense.kb.wikipedia.build import build_kb
from tests.dumps import dump_parts, write_dump


@pytest.fixture(scope="module")
def kb(tmp_path_factory, pages):
    folder = tmp_path_factory.mktemp("planets")
    return build_kb(write_dump(folder / "enwiki-20270101-pages.xml.bz2", pages), folder / "kb")


def everything(strings):
    return strings.take(range(len(strings))).to_list()


def anchor(kb, phrase):
    row = kb.table.rows(pl.Series([phrase]))[0]
    return {name: column[row] for name, column in kb.anchors._asdict().items()} if row >= 0 else None


def test_disambiguation_list_and_date_pages_are_not_entities(kb):
    assert everything(kb.titles) == ["Mercury (element)", "Mercury (planet)", "Sun", "Thermometer", "Venus"]
    assert kb.pages == 6  # the list links too
    assert (kb.kind, kb.lang, kb.about["dump_date"]) == ("wikipedia", "en", "2027-01-01")


def test_commonness_counts_a_title_as_two_links(kb):
    assert kb.meanings("MERCURY").select("title", "links", "commonness").rows() == [
        ("Mercury (planet)", 3 + 2, 5 / 8),
        ("Mercury (element)", 1 + 2, 3 / 8),
    ]


def test_link_probability_is_links_over_articles_that_contain_the_phrase(build):
    kb = build(
        {"Cup": "[[Tea]] tea tea", "Tea": "A drink."}
        | {f"Page {letter}": "Some TEA." for letter in "abcd"}
        | {"Box": "{{Infobox|of=[[tea]]|note=tea}}", "Teapot": "teas", "Chai": "#REDIRECT [[Tea]]"}
    )
    assert anchor(kb, "tea") == {
        "link_probability": pytest.approx(4 / 6),
        "links": 4,
        "articles": 6,
        "occurrences": 8,
        "lower_case": 3,
    }
    assert anchor(kb, "chai")["link_probability"] == 1
    assert kb.link_probabilities(pl.Series(["tea", "tea tea", ""])) == pytest.approx([4 / 6, 0, 0])


def test_a_pair_needs_two_links(kb):
    assert kb.meanings("the day star").select("title", "links").rows() == [("Sun", 2)]
    assert anchor(kb, "the morning star") is None
    assert anchor(kb, "nowhere") is None


def test_senses_say_where_they_come_from(kb):
    def first_sense(phrase):
        row = kb.senses.offsets[kb.table.rows(pl.Series([phrase]))[0]]
        return kb.senses.source[row], kb.senses.capitals[row]

    assert first_sense("mercury") == (AnchorSource.TITLE | AnchorSource.QUALIFIED, pytest.approx(4 / 5))
    assert first_sense("our sun") == (AnchorSource.REDIRECT, 0)
    assert first_sense("the day star") == (0, 0)


def test_in_links_are_distinct_pages_through_redirects(kb):
    assert kb.in_links.tolil().rows.tolist() == [[3], [0, 2, 4], [1, 3, 4], [], [2, 5]]


def test_titles_are_found_through_redirects(kb):
    assert [kb.find(title) for title in ("sol", "Mercury_(planet)", "Mercury", "Zz", "")] == [
        2,
        1,
        None,
        None,
        None,
    ]
    assert (kb.find_id(4), kb.find_id(3)) == (2, None)
    assert kb.describe([1]).rows() == [
        (
            1,
            1,
            "Mercury (planet)",
            "Mercury is a planet.",
            "https://en.wikipedia.org/wiki/Mercury_(planet)",
            None,
        )
    ]


def test_it_can_be_sent_to_a_worker(kb):
    assert pickle.loads(pickle.dumps(kb)).categories(2) == ["Stars"]


def test_a_loop_of_redirects_leads_nowhere(build):
    kb = build({"A": "#REDIRECT [[B]]", "B": "#REDIRECT [[A]]", "C": "[[A]] [[A]]"})
    assert (kb.find("A"), kb.about["counts"]["anchors"]) == (None, 1)


def test_a_link_without_words_is_an_in_link_but_no_anchor(build):
    kb = build({"A": "[[B|·]] [[B|·]]", "B": ""})
    assert (kb.in_links.nnz, sorted(everything(kb.phrases))) == (1, ["A", "B"])


def test_a_case_sensitive_wiki_keeps_both_titles(build):
    kb = build({"polish": "[[Polish]]", "Polish": ""}, case="case-sensitive")
    assert (kb.find("polish"), kb.find("Polish"), kb.in_links.tolil().rows.tolist()) == (1, 0, [[1], []])


@pytest.mark.parametrize(
    ("lang", "title", "text", "phrase"),
    [
        ("ru", "Москва", "в [[москва|Москв]]е, [[Москва|Москв]]е", "москве"),
        ("ja", "東京", "[[東京|江戸]]は[[東京|江戸]]です", "江戸"),
        ("fr", "Été", "l'[[été|ét&eacute; indien]], [[été|Été&nbsp;indien]]", "ete indien"),
    ],
)
def test_any_script(build, lang, title, text, phrase):
    kb = build({title: "", "X": text}, lang=lang)
    assert kb.meanings(phrase).select("title", "links").rows() == [(title, 2)]
    assert anchor(kb, phrase)["occurrences"] == 2


def test_simplified_and_traditional_chinese_meet(build):
    pages = {
        "臺灣": "是[[岛屿]]。[[Category:島嶼]]",
        "島嶼": "如[[台湾]]。[[Category:岛屿]]",
        "宝岛": "#REDIRECT [[台湾]]",
        "後": "[[后]]",
        "后": "[[後]]",
    }
    kb = build(pages, lang="zh")
    assert everything(kb.titles) == ["后", "島嶼", "後", "臺灣"]
    assert kb.in_links.tolil().rows.tolist() == [[2], [3], [0], [1]]
    assert (kb.find("宝岛"), everything(kb.category_names)) == (3, ["岛屿"])
    assert [[each.title for each in tagsense.link(text, kb)] for text in ("去台湾", "去臺灣")] == [
        ["臺灣"]
    ] * 2


def test_a_chinese_word_scores_alike_in_both_scripts_and_in_any_batch(build):
    pages = {"时间 (电影)": "", "问题": "[[时间 (电影)|时间]] [[时间 (电影)|时间]]"}
    linker = tagsense.Linker(build(pages, lang="zh"), rho=0)
    scores = [linker.link_many(texts)["rho"].to_list() for texts in (["时间"], ["時間"], ["時間", "时间"])]
    assert scores == [scores[0], scores[0], scores[0] * 2]


def test_a_short_name_of_the_category_namespace(build):
    assert build({"Чай": "[[К:Напитки]]"}, lang="ru", category="Категория").categories(0) == ["Напитки"]


def test_urls_are_escaped_as_mediawiki_does(build):
    assert build({"AC/DC: A-Z": "", "Été & 100%?": ""}).describe([0, 1])["url"].to_list() == [
        "https://en.wikipedia.org/wiki/AC/DC:_A-Z",
        "https://en.wikipedia.org/wiki/%C3%89t%C3%A9_%26_100%25%3F",
    ]


@pytest.mark.parametrize(
    "name",
    ["AC with 28 elements", "All accuracy disputes", "EngvarB from May 2022", "Year of birth missing"],
)
def test_maintenance_categories_are_known_by_name(build, name):
    kb = build({"Tea": f"[[Category:AC power]] [[Category:All Blacks]] [[Category:{name}]]"})
    assert kb.categories(0) == ["AC power", "All Blacks"]


def test_a_leading_colon_links_to_a_category_without_joining_it(build):
    assert build({"Cup": "[[category:tea]] [[:Category:Coffee]]"}).categories(0) == ["Tea"]


def test_local_and_english_names_of_the_namespace_both_work(build):
    kb = build({"Te": "[[kategori : drycker|Te]] [[Category:Varma_ting]]"}, lang="sv", category="Kategori")
    assert kb.categories(0) == ["Drycker", "Varma ting"]


def test_the_category_graph_has_no_maintenance_categories(build):
    kb = build(
        {
            "Tea": "[[Category:Tea]] [[Category:Checked]] [[Category:Tea stubs]]",
            "Urn": "[[Category:Articles with typos]]",
            "Category:Tea": "[[Category:Checked]]",
            "Category:Checked": "__HIDDENCAT__",
            "Category:Checked twice": "[[Category:Checked]]",
            "Category:Green tea": "[[Category:Tea]] [[Category:Checked]] [[Category:Green tea]]",
        }
    )
    assert everything(kb.category_names) == ["Green tea", "Tea"]
    assert kb.categories(0) == ["Tea"]
    assert kb.category_parents.tolil().rows.tolist() == [[1], []]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress])
def test_every_packing_gives_the_same_result(kb, pages, contents, tmp_path, compress):
    (tmp_path / "dump").write_bytes(compress(b"".join(dump_parts(pages))))
    assert contents(build_kb(tmp_path / "dump", tmp_path / "kb")) == contents(kb)


def test_windows_line_ends_and_a_byte_order_mark(kb, pages, contents, tmp_path):
    (tmp_path / "dump").write_bytes(b"\xef\xbb\xbf" + b"".join(dump_parts(pages)).replace(b"\n", b"\r\n"))
    assert contents(build_kb(tmp_path / "dump", tmp_path / "kb")) == contents(kb)


def test_overlapping_shards_and_an_index_give_the_same_result(kb, pages, contents, tmp_path):
    items = list(pages.items())
    (tmp_path / "index.txt.bz2").write_bytes(bz2.compress(b"600:1:Mercury (planet)\n"))
    files = [
        write_dump(tmp_path / "b.xml.gz", dict(items[3:]), first_id=4),
        tmp_path / "index.txt.bz2",
        write_dump(tmp_path / "a.xml", dict(items[:6])),
    ]
    assert contents(build_kb(files, tmp_path / "kb")) == contents(kb)
    assert contents(build_kb(tmp_path, tmp_path / "kb")) == contents(kb)


@pytest.mark.parametrize("workers", [1, 7])
def test_pieces_ranges_and_workers_do_not_matter(kb, pages, contents, tmp_path, monkeypatch, workers):
    monkeypatch.setattr(dump, "PIECE_BYTES", 500)
    monkeypatch.setattr(links, "ROWS_AT_ONCE", 4)
    built = build_kb(write_dump(tmp_path / "dump.bz2", pages), tmp_path / "kb", workers=workers)
    assert contents(built) == contents(kb)


def test_the_last_revision_counts(tmp_path):
    xml = b"".join(dump_parts({"A": "The old text."}))
    xml = xml.replace(b"</revision>", b"</revision><revision><id>5</id><text>The new text.</text></revision>")
    (tmp_path / "dump").write_bytes(xml)
    assert build_kb(tmp_path / "dump", tmp_path / "kb").describe([0]).row(0)[1:4] == (1, "A", "The new text.")


def flip(data):
    middle = len(data) // 2
    return data[:middle] + b"\xff\x00\xff" + data[middle + 3 :]


@pytest.mark.parametrize("name", ["dump.xml", "dump.xml.gz", "dump.xml.bz2"])
@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda data: data[:40], flip])
def test_a_spoilt_dump_is_named_and_leaves_nothing(cli, pages, tmp_path, name, spoil):
    path = write_dump(tmp_path / name, pages)
    path.write_bytes(spoil(path.read_bytes()))
    result = cli("kb", "build", path, "-o", tmp_path / "kb")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert name in result.err
    assert list(tmp_path.iterdir()) == [path]


def test_a_cut_between_streams_is_noticed_and_the_old_folder_stays(pages, tmp_path):
    build_kb(write_dump(tmp_path / "a.xml", {"A": ""}), tmp_path / "kb")
    (tmp_path / "b.bz2").write_bytes(b"".join(map(bz2.compress, dump_parts(pages)[:-1])))
    with pytest.raises(TagsenseError, match=r"b\.bz2 is cut short"):
        build_kb(tmp_path / "b.bz2", tmp_path / "kb")
    assert len(KnowledgeBase.open(tmp_path / "kb")) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"id,text\n1,hello\n", "is not a dump"),
        (b"".join(dump_parts({})), "holds no page"),
    ],
)
def test_other_files_are_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(TagsenseError, match=message):
        build_kb(tmp_path / "file", tmp_path / "kb")


def test_two_wikis_are_not_mixed(tmp_path):
    files = [write_dump(tmp_path / f"{lang}.xml", {"A": ""}, lang=lang) for lang in ("en", "fr")]
    with pytest.raises(TagsenseError, match="different wikis"):
        build_kb(files, tmp_path / "kb")


def test_a_page_past_the_limit_is_refused(build, monkeypatch):
    monkeypatch.setattr(dump, "PIECE_BYTES", 1000)
    monkeypatch.setattr(dump, "MAX_PAGE_BYTES", 5000)
    with pytest.raises(TagsenseError, match="has a page of over"):
        build({"A": "a" * 10_000})


def test_a_missing_file_names_the_command_that_repairs_it(cli, build, tmp_path):
    lost = build({"A": ""}).files.path("page_ids.npy")
    lost.unlink()
    result = cli("kb", "info", tmp_path / "kb")
    assert result.status == 1
    assert result.err == f"tagsense: {lost} is missing: run tagsense kb build dump.xml -o {tmp_path / 'kb'}\n"


def test_the_commands(cli, pages, tmp_path):
    out = tmp_path / "kb"
    assert (
        "5 entities"
        in cli("kb", "build", write_dump(tmp_path / "d.xml", pages), "-o", out, "--lang", "la").err
    )
    facts = json.loads(cli("kb", "info", out, "--format", "jsonl").out)
    assert (facts["wiki"], facts["lang"], facts["redirects"], facts["links"]) == ("enwiki", "la", 3, 9)
    assert "fingerprint" in cli("kb", "info", out).out
    assert json.loads(cli("kb", "info", out, "--phrase", "sol", "--format", "jsonl").out)["title"] == "Sun"
    assert "kb install" in cli("kb", "info", "nowhere").err
