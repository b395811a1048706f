import json

import openpyxl
import pytest

from tagsense.bilingual.checking.checks import check

GLOSSARY = {
    "#EarthDay": "#JourDeLaTerre",
    "@CityHealth": "@VilleSante",
    "https://example.org/flu": "https://example.org/grippe",
    "flu shot": "vaccin antigrippal",
}
EN_FR = ("--from", "en", "--to", "fr")

FAITHFUL = [
    ("Win $1,500 by 2 p.m.", "Gagnez 1 500 $ avant 14 h"),
    ("From 9 to 5:30, or at noon", "De 9 h à 17 h 30, ou à 12 h"),
    ("We invest $4.5M and $2 billion", "Nous versons 4,5 millions de dollars et 2 G$"),
    ("Up 3.5% in 2019-20", "En hausse de 3,5 % en 2019-2020"),
    ("Two of the first 10 may come on March 1", "2 des dix premiers viendront le 1er mars"),
    ("Call 1-800-555-0199 or (613) 555-0100", "Composez le 1 800 555-0199 ou le 613-555-0100"),
    ("By March 5, 2027 (1/2)", "Avant le 2027-03-05 (1/3)"),
    ("Happy #Canada150", "Bon 150e! #Canada150"),
    ("Go! #EarthDay #BuyLocal", "Allez! #AchatLocal #jourdelaterre"),
    ("Get a flu shot: @CityHealth", "Les vaccins antigrippaux : @VilleSante"),
    ("See example.org/en/a https://t.co/abc", "Voir example.org/fr/b https://t.co/xyz"),
    ("Thanks to Blue River Books", "Merci à Blue River Books"),
    ("", ""),
]
SLIPS = [
    ("Win $500", "Gagnez 900 $", "amount_differs", "Gagnez 500 $"),
    ("Win $1,500", "Gagnez 1 500 €", "amount_differs", "Gagnez 1\u202f500 $"),
    ("Win $2 million", "Gagnez 2 milliards $", "amount_differs", None),
    ("In 2027", "En 2026", "number_differs", "En 2027"),
    ("All 12 parks", "Tous les parcs", "number_differs", None),
    ("Two parks", "Trois parcs", "number_differs", None),
    ("At 2:30 p.m.", "À 2 h 30", "time_differs", "À 14 h 30"),
    ("On March 5", "Le 5 mai", "date_differs", "Le 5 mars"),
    ("On Monday", "Ce mardi", "date_differs", "Ce lundi"),
    ("Call 613-555-0142", "Au 613-555-0124", "phone_differs", "Au 613-555-0142"),
    ("Go! #EarthDay", "Allez!", "tag_lost", "Allez! #JourDeLaTerre"),
    ("Go!", "Allez! #Montréal", "tag_added", None),
    ("Go! #EarthDay", "Allez! #EarthDay", "tag_differs", "Allez! #JourDeLaTerre"),
    ("Ask @ana", "Demandez", "handle_lost", None),
    ("Ask @ana", "Demandez à @anna", "handle_differs", None),
    ("Ask @CityHealth", "Voir @CityHealth", "handle_differs", "Voir @VilleSante"),
    ("See example.org/a", "Voir", "link_lost", "Voir example.org/a"),
    ("See example.org/flu", "Voir example.org/flu", "link_differs", "Voir https://example.org/grippe"),
    ("See example.org/en/a", "Voir example.org/en/a", "link_differs", None),
    ("See example.org/parks", "Voir example.org/par", "link_differs", "Voir example.org/parks"),
    ("Get a flu shot", "Recevez une piqûre", "term_differs", None),
    ("It opens today. Bring your friends!", "Il ouvre ce jour. Bring your friends!", "untranslated", None),
    ("Thank you!", "Thank you!", "untranslated", None),
    ("Hello", "", "untranslated", None),
    ("Hello", "Bonjour " * 36, "too_long", None),
]


def test_faithful_translations_have_no_findings():
    rows = check(FAITHFUL, "en", "fr", glossary=GLOSSARY)
    assert rows["findings"].to_list() == [[]] * len(FAITHFUL)


def test_each_slip_is_found_alone_with_its_fix():
    rows = check([slip[:2] for slip in SLIPS], "en", "fr", glossary=GLOSSARY)
    found = [([it["kind"] for it in findings], fixed) for *_, findings, fixed in rows.rows()]
    assert found == [([kind], fixed) for *_, kind, fixed in SLIPS]


@pytest.mark.parametrize(
    ("lang", "right", "wrong"),
    [
        ("de", "Am 3. Mai um 14 Uhr: 1.500.000 €", "Am 3. Mai um 14 Uhr: 1.500 €"),
        ("uk", "3 травня о 14:00: 1,5 млн €", "3 березня о 14:00: 1,5 млн €"),
        ("ja", "5月3日14:00に150万€", "5月3日14:00に15万€"),
    ],
)
@pytest.mark.slow
def test_other_languages_write_figures_their_own_way(lang, right, wrong):
    source = "On May 3 at 2 pm: €1.5 million"
    findings = check([(source, right), (source, wrong)], "en", lang)["findings"]
    assert findings.list.len().to_list() == [0, 1]


def test_the_limit_is_the_named_sites_or_the_strictest_that_the_post_fits():
    pairs = [("Hello " * 60, "Bonjour " * 60)]
    assert [len(check(pairs, "en", "fr", site=site)["findings"][0]) for site in (None, "x")] == [0, 1]


def test_a_post_past_the_limit_says_that_it_was_not_checked():
    assert [it["kind"] for it in check([("#a " * 201, "#b")], "en", "fr")["findings"][0]] == ["unchecked"]


def test_the_command_names_a_row_as_the_workbook_does(cli, tmp_path):
    book = openpyxl.Workbook()
    for title in ("May", "June"):
        sheet = book.create_sheet(title)
        for row in (["Drafts"], ["English", "French"], ["Thanks", "Merci"], [], ["In 2027", "En 2026"]):
            sheet.append(row)
    book.save(tmp_path / "week.xlsx")
    lines = cli("check", tmp_path / "week.xlsx", *EN_FR).out.splitlines()
    assert lines[::2] == ["sheet 'May', row 5: En 2026", "sheet 'June', row 5: En 2026"]


def test_the_command_tells_a_script_and_a_person(cli, tmp_path):
    sheet = tmp_path / "week.csv"
    sheet.write_text("Day,French,English\n1,Merci,Thanks\n2,En 2026,In 2027\n", encoding="utf-8")
    result = cli("check", sheet, *EN_FR)
    assert (result.status, result.out) == (3, "line 3: En 2026\n    2027 became 2026: write 2027\n")
    rows = list(map(json.loads, cli("check", sheet, *EN_FR, "--format", "jsonl").out.splitlines()))
    assert [(row["Day"], len(row["findings"])) for row in rows] == [("1", 0), ("2", 1)]
    assert "is an input" in cli("check", sheet, *EN_FR, "-o", sheet).err
    sheet.write_text("French,English\nMerci,Thanks\n", encoding="utf-8")
    assert cli("check", sheet, *EN_FR).status == 0


def test_a_second_check_of_a_workbook_replaces_the_findings_of_the_first(tmp_path):
    first, second, third = (tmp_path / f"{n}.xlsx" for n in range(3))
    book = openpyxl.Workbook()
    for row in (["Plan"], ["English", "French"], ["=In 2027", "=En 2026"]):
        book.active.append(row)
    book.active["A3"].data_type = book.active["B3"].data_type = "s"
    book.save(first)
    check(first, "en", "fr", output=second)
    book = openpyxl.load_workbook(second)
    assert [(cell.value, cell.data_type) for cell in book.active[3][2:]] == [
        ("2027 became 2026: write 2027", "s"),
        ("=En 2027", "s"),
    ]
    book.active["B3"] = "En 2027"
    book.save(second)
    check(second, "en", "fr", output=third)
    assert list(openpyxl.load_workbook(third).active.values)[1:] == [
        ("English", "French", "findings", "corrected"),
        ("=In 2027", "En 2027", None, None),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lang", "post", "right", "wrong", "fixed"),
    [
        ("fr", "At 8:30 p.m.", "À 20 heures 30", "À 21 heures 30", "À 20 h 30"),
        ("fr", "Call 8-1-1 or 911", "Le 811 ou le 9-1-1", "Le 812 ou le 911", "Le 811 ou le 911"),
        ("fr", "For $12.50", "Pour 12,50 $", "Pour 15,20 $", "Pour 12,50 $"),
        ("fr", "$3 for 4 Europeans", "3 $ pour 4 européens", "3 euros pour 4 personnes", None),
        ("es", "At 7 p.m.", "A las 7:00 p. m.", "A las 7 a. m.", "A las 19:00"),
        ("es", "At 7:30 p.m.", "A las 7:30 de la tarde", "A las 8:30 de la tarde", "A las 19:30"),
        ("es", "Win $1,500", "Gana $1,500", "Gana $1,600", "Gana $1.500"),
        ("es", "The sea, on 5 June", "El 5 de junio, junto al mar", "El 5 de mar", "El 5 de junio"),
        ("de", "On 14 March", "Am 14.03.", "Am 14.04.", None),
        ("de", "9:30 to 6 p.m.", "9.30 bis 18 Uhr", "9.30 bis 16 Uhr", "9.30 bis 18 Uhr"),
        ("de", "For $500", "Für 500 Dollar", "Für 500 EUR", None),
        ("de", "+49 30 1234567", "030/1234567", "030/1234576", "+49 30 1234567"),
    ],
)
def test_figures_as_people_write_them(lang, post, right, wrong, fixed):
    rows = check([(post, right), (post, wrong)], "en", lang)
    assert (rows["findings"].list.len().to_list(), rows["corrected"][1]) == ([0, 1], fixed)


def test_a_workbook_may_have_a_merged_title_and_merged_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Plan"], ["English", "French"], ["Week two"], ["In 2027", "En 2026"]):
        book.active.append(row)
    book.active.merge_cells("A1:F1")
    book.active.merge_cells("A3:F3")
    book.save(tmp_path / "a.xlsx")
    check(tmp_path / "a.xlsx", "en", "fr", output=tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    assert [it.coord for it in sheet.merged_cells.ranges] == ["A1:F1"]
    assert (sheet["C3"].value, sheet["D4"].value) == ("there is no translation", "En 2027")


def test_columns_that_were_guessed_are_named(cli, tmp_path):
    (tmp_path / "a.csv").write_text("1,Thank you all,Merci à tous\n2,Good night,Bonne nuit\n", "utf-8")
    assert "column 2 and column 3 were read" in cli("check", tmp_path / "a.csv", *EN_FR).err
