"""How wikis write titles, and how they mark the pages and categories that are about no one subject.

The XML and the links are the same in every language; these words are not. They cover the largest wikis.
"""

from collections.abc import Mapping

import polars as pl

from tagsense.kb.wikipedia.dump import ARTICLE, CATEGORY, SiteInfo


def _any(words: str) -> str:
    return "(?:" + "|".join(word.strip() for word in words.split(",")) + ")"


def _template(names: str) -> str:
    """The name may follow that of its namespace."""
    return rf"\{{\{{\s*(?:(?:Template|Vorlage|Шаблон|قالب):)?(?i:{names})\s*(?:\||\}}\}})"


# A dump lists only its own name for the namespace, but other names work too.
_CATEGORY_ALIASES = (
    "Category, Catégorie, Categoria, Categoría, Kategorie, Категория, К, Категорія, 分类, 分類, カテゴリ"
)

_DISAMBIGUATION_TEMPLATE = _template(
    _any(
        r"""[a-z0-9 -]*disambig(?:uation)?(?: cleanup)?, disamb, dab, hndis, geodis, numberdis,
        set index(?: article)?, surname, given name, homonymie, patronymie, toponymie, begriffsklärung,
        desambiguación, desambiguação, desambiguació, disambigua, dp, dpintro, ujednoznacznienie, förgrening,
        rozcestník, täsmennyssivu, anlam ayrımı, неоднозначность, многозначность, неоднозначність, aimai,
        список (?:однофамильцев|тёзок|полных тёзок), однофамильцы-тёзки, НПы, одноимённые (?:НП|фильмы|реки),
        (?:人名|地名|山|学校名)の曖昧さ回避, صفحة توضيح,
        曖昧さ回避, 消歧义, 消歧義, 동음이의, توضيح, ابهام.زدایی, פירושונים, बहुविकल्पी शब्द, định hướng"""
    )
)
# These only format a title, or ask editors to repair a link.
_NOT_DISAMBIGUATION = r"(?i)italic|needs?\b|link|about|project"
_DISAMBIGUATION_OPENING = r"^[^.]* (?:(?:may|can) (?:refer to|mean|stand for)|steht für|может означать) ?:"
_DISAMBIGUATION_TITLE = (
    r"\("
    + _any(
        """disambiguation, homonymie, Begriffsklärung, desambiguación, desambiguação, disambigua,
        doorverwijspagina, ujednoznacznienie, olika betydelser, значения, значення, 曖昧さ回避, 消歧义,
        消歧義, توضيح, 동음이의"""
    )
    + r"\)$"
)
_LIST_TITLE = (
    "^"
    + _any(
        """Lists? of, Index of .* articles, Outline of, Listes? (?:des?|du|d'.*), Liste [a-zäöü]+,
        Lista (?:de|di|dei|degli|delle|över), Elenco (?:di|dei|degli|delle), Lijst van, Seznam, Список,
        Списки, Daftar, Danh sách, قائمة, قوائم, فهرست"""
    )
    + "(?: |$)|(?:一覧|列表| 목록)(?: ?[(（].*|/.*)?$"
)
_MONTH = _any(
    """january, february, march, april, may, june, july, august, september, october, november, december,
    janvier, février, mars, avril, mai, juin, juillet, août, septembre, octobre, novembre, décembre, januar,
    februar, märz, juni, juli, oktober, dezember, januari, februari, maart, mei, augustus, maj, augusti,
    enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre,
    janeiro, fevereiro, março, maio, junho, julho, setembro, outubro, novembro, dezembro, gennaio, febbraio,
    aprile, maggio, giugno, luglio, settembre, ottobre, dicembre, января, февраля, марта, апреля, мая, июня,
    июля, августа, сентября, октября, ноября, декабря, январь, февраль, март, апрель, май, июнь, июль,
    август, сентябрь, октябрь, ноябрь, декабрь,
    يناير, فبراير, مارس, أبريل, مايو, يونيو, يوليو, أغسطس, سبتمبر, أكتوبر, نوفمبر, ديسمبر"""
)
_YEAR = _any(r"s, er, er.Jahre, 年代?, 世[紀纪], 년대?, \sгод, -е(?:\sгоды)?, \.\sJahr(?:hundert|tausend)")
_ERA = _any(r"BCE?, av\. J\.-C\., a\. ?C\., v\. Chr\., до н\. э\., ق\.? ?م, هـ")
_DATES_AND_NUMBERS = (
    rf"(?:AD |Années |Anni |Años |Década de |عقد |القرن |紀元前|前)?\d+{_YEAR}?(?: {_ERA})?",
    rf"[IVX]+ век(?: {_ERA})?",
    r"\d+ \((?:number|nombre|numero|número|Zahl|число|عدد)\)",
    r"\d+(?:st|nd|rd|th) century(?: BC)?",
    rf"{_MONTH} \d+(?: года)?",
    rf"\d\d?(?:er|\.|º)? (?:de )?{_MONTH}",
    r"(?:\d+[年년] ?)?\d\d?[月월](?: ?\d\d?[日일])?",
)

_MAINTENANCE_TEXT = r"__(?:HIDDENCAT|EXPECTUNUSEDCATEGORY)__|" + _template(
    _any(
        """hidden ?cat(?:egory)?,
        (?:wikipedia|tracking|maintenance|stub|template|monthly clean.?up) ?cat(?:egory)?,
        category redirect, catégorie cachée, catégorie de maintenance, wartungskategorie, categoria lavoro,
        categoria nascosta, categoría oculta, categoria oculta, скрытая категория, служебная категория"""
    )
)
_MAINTENANCE_NAME = (
    "^"
    + _any(
        r"""All .*(?:articles|pages|disputes), AC with,
        AC using, Accuracy disputes, Cite \w+ maint, Commons (?:category )?link,
        (?:Articles?|Pages?) (?:with|without|needing|lacking|containing|using|to be|that|which),
        Articles (?:including|about), CS1, Coordinates (?:not )?on Wikidata, Infobox(?:es)?,
        (?:Year|Date|Place) of (?:birth|death) (?:missing|unknown), Short description, Taxonbars?,
        Hidden categories, Tracking categories, Redirects, Use .* (?:dates|English), Webarchive, Wikipedians?,
        WikiProjects?, Disambiguation, Wikipédia, Ébauche,
        (?:Article|Page) (?:à|avec|sans|utilisant|contenant|manquant), Stub, Voci, Pagine, Utenti,
        Wikipediani, Artículos (?:con|sin|que), Esbozos?"""
    )
    + r"\b|(?: stubs| templates| disambiguation pages| no-target errors| articles by (?:quality|importance))$"
    + r"|-(?:Class|importance) |^!|(?i:\barticles? (?:with|needing)|\btracking category|with IMSLP links)"
    + r"|\btemplates? (?:of|using|with|linking|existing)\b|\busing .*parameter"
    + rf"| from (?i:{_MONTH}) 20\d\d$"
)
# The project and template namespaces, whose names start the names of their own categories.
_EDITOR_NAMESPACES = (4, 10)
_ENGLISH_NAMESPACES = {4: "Wikipedia", 10: "Template"}


def normalise_titles(titles: pl.Series, site: SiteInfo) -> pl.Series:
    """Titles as MediaWiki stores them, from however a link spells them."""
    odd = titles.str.contains(r"^[\s\p{Ll}:]|[_#\u200e\u200f]|\s\s|[^\S ]|\s$").arg_true()
    tidy = (
        titles.gather(odd)
        .str.replace_all(r"(?s)#.*|[\u200e\u200f]", "")
        .str.replace_all(r"[\s_]{2,}|[^\S ]|_", " ")
        .str.strip_chars_start(" :")
        .str.strip_chars_end()
    )
    if site.capitalises:
        first = tidy.str.head(1)
        upper = first.str.to_uppercase()
        # MediaWiki leaves ß and Georgian as they are.
        keeps = (upper.str.len_chars() > 1) | first.str.contains(r"\p{Georgian}")
        tidy = first.zip_with(keeps, upper) + tidy.str.slice(1)
    return titles.clone().scatter(odd, tidy)


def category_prefix(site: SiteInfo) -> str:
    """Matches the start of a link that puts its page in a category."""
    local = pl.escape_regex(site.namespaces.get(CATEGORY) or "Category").replace(" ", "[ _]")
    return rf"^\s*(?i:{local}|{_any(_CATEGORY_ALIASES)})[\s_]*:"


def is_disambiguation(title: pl.Expr, text: pl.Expr) -> pl.Expr:
    marks = text.str.extract_all(f"__DISAMBIG__|{_DISAMBIGUATION_TEMPLATE}")
    marked = marks.list.eval(~pl.element().str.contains(_NOT_DISAMBIGUATION)).list.any()
    opens_as_one = text.str.head(200).str.contains(_DISAMBIGUATION_OPENING)
    return marked | opens_as_one | title.str.contains(_DISAMBIGUATION_TITLE)


def is_list(title: pl.Expr) -> pl.Expr:
    return title.str.contains(_LIST_TITLE)


def is_date_or_number(title: pl.Expr) -> pl.Expr:
    return title.str.contains(f"(?i)^(?:{'|'.join(_DATES_AND_NUMBERS)})$")


def marks_maintenance(text: pl.Expr) -> pl.Expr:
    """Whether a category's page says that it is for editors."""
    return text.str.contains(_MAINTENANCE_TEXT)


def names_maintenance(name: pl.Expr, namespaces: Mapping[int, str] | None = None) -> pl.Expr:
    """Whether a category's name says that it is for editors."""
    namespaces = namespaces or _ENGLISH_NAMESPACES
    for_editors = [pl.escape_regex(namespaces[key]) for key in _EDITOR_NAMESPACES if namespaces.get(key)]
    others = [pl.escape_regex(name) for key, name in namespaces.items() if key != ARTICLE and name]
    starts = [f"{word} " for word in for_editors] + [f"{word}:" for word in others]
    return name.str.contains("|".join([_MAINTENANCE_NAME, *(f"^{start}" for start in starts)]))
