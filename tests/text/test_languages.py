import polars as pl
import pytest

import tagsense
from tagsense.text.languages import known_language, main_languages, wiki_code, word_list_code
from tagsense.text.normalize import strip_accents, strip_accents_all
from tests.corpus import PAGES
from tests.dumps import write_dump


@pytest.mark.parametrize(
    ("tag", "language", "word_list", "wiki"),
    [
        ("EN", "en", "en", "en"),
        ("pt_BR", "pt", "pt", "pt"),
        ("zh-Hant", "zh", "zh", "zh"),
        ("hr", "hr", "sh", "hr"),
        ("sh", "sh", "sh", "sh"),
        ("no", "no", "nb", "no"),
        ("nb", "nb", "nb", "no"),
        ("tl", "fil", "fil", "tl"),
        ("iw", "he", "he", "he"),
        ("ger", "de", "de", "de"),
        ("th", "th", None, "th"),
    ],
)
def test_a_language_its_word_list_and_its_wiki(tag, language, word_list, wiki):
    assert (known_language(tag), word_list_code(tag), wiki_code(tag)) == (language, word_list, wiki)


@pytest.mark.parametrize("tag", ["und", "zxx", "qme", "xx", "english", ""])
def test_these_name_no_language(tag):
    assert known_language(tag) is None


def test_a_few_stray_posts_are_no_main_language():
    assert main_languages({"und": 500, "fr": 10, "en": 481, "es": 9}) == ["en", "fr"]


@pytest.mark.parametrize(
    ("text", "given", "advice"),
    [
        ("danas je bio lijep dan i svi smo bili na moru #more", "hr", "kb install hr and"),
        ("danas je bio lijep dan i svi smo bili na moru #more", None, "kb install hr (or sr or bs)"),
        ("jeg har ikke vært på fjellet siden i fjor, men nå skal vi dit #tur", None, "kb install no and"),
    ],
)
def test_the_advice_names_a_real_wikipedia(text, given, advice):
    assert advice in tagsense.analyze([text], lang=given).summary()


def test_accents_go_and_other_scripts_marks_stay():
    words, plain = ["Été", "ёлка", "पढ़ाई", "한글"], ["Ete", "елка", "पढ़ाई", "한글"]
    assert list(map(strip_accents, words)) == strip_accents_all(pl.Series(words)).to_list() == plain


@pytest.mark.parametrize(
    ("wiki", "wiki_lang", "text"),
    [
        ("hr", "hr", "danas je bio lijep dan i svi smo bili na moru #more"),
        ("no", "nb", "jeg har ikke vært på fjellet siden i fjor, men nå skal vi dit #tur"),
    ],
)
def test_an_installed_wikipedia_serves_its_language(tmp_path, monkeypatch, wiki, wiki_lang, text):
    monkeypatch.setenv("TAGSENSE_HOME", str(tmp_path))
    tagsense.build_kb(write_dump(tmp_path / "dump.xml", PAGES, lang=wiki_lang), tmp_path / "kb" / wiki)
    summary = tagsense.analyze([text]).summary()
    assert (f"Wikipedia ({wiki_lang})" in summary, "does not cover" in summary) == (True, False)
