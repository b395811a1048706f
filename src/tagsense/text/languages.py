"""Language codes. A language, the word list that serves it and its Wikipedia can have three different codes.

Norwegian, for one, is `no`, `nb` or `nn` in an export, `nb` in wordfreq and `no` at Wikimedia.
"""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tagsense.base.errors import TagsenseError

UNKNOWN_LANGUAGE = "und"
SERBO_CROATIAN = "sh"
"""What detection calls Croatian, Serbian and Bosnian, since they share one word list."""

# Guesses. Below either, a language is more likely an error of the detector than a part of the corpus.
MIN_SHARE = 0.01
MIN_POSTS = 3

# Languages that wordfreq files under a neighbour's code, and wikis whose name is not their language's code.
_WORD_LISTS = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "cmn": "zh"}
_WIKIS = {
    **{"nb": "no", "fil": "tl", "cmn": "zh", "gsw": "als"},
    **{"yue": "zh-yue", "nan": "zh-min-nan", "lzh": "zh-classical"},
}


def package_folder(package: str) -> Path:
    """Where an installed package keeps its files, found without importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent


WORDFREQ = package_folder("wordfreq") / "data"
WORD_LISTS = frozenset(path.name.split(".")[0].removeprefix("small_") for path in WORDFREQ.glob("small_*"))


@cache
def known_language(tag: str) -> str | None:
    """The language of a BCP 47 tag, or None if it names none: `pt` for `pt-BR`, `he` for the retired `iw`.

    Private-use codes name none. X has several (`qme`, `qht`) for posts of only links or hashtags.
    """
    tag = tag.strip().lower().replace("_", "-")
    if tag in WORD_LISTS:  # langcodes is slow to import, and would make Serbo-Croatian Serbian
        return tag
    import langcodes

    try:
        code = langcodes.Language.get(tag).language
    except ValueError:
        return None
    if code is None or code in ("zxx", "art", "mul", "mis") or (len(code) == 3 and "qaa" <= code <= "qtz"):
        return None
    return code if langcodes.tag_is_valid(code) else None


def language_code(tag: str) -> str:
    """`known_language` for a tag that a user gave, which must name a language."""
    code = known_language(tag)
    if code is None:
        raise TagsenseError(f"{tag!r} is not a language code such as en, fr or pt-BR")
    return code


def checked_language(tag: str) -> str:
    """The tag as it was given, region and all, if it names a language."""
    language_code(tag)
    return tag


def word_list_code(tag: str) -> str | None:
    """The wordfreq list that serves a language, or None if there is none."""
    code = known_language(tag) or UNKNOWN_LANGUAGE
    code = _WORD_LISTS.get(code, code)
    return code if code in WORD_LISTS else None


def same_language(first: str, second: str) -> bool:
    """Whether two tags name one language, or two as close as Croatian and Bosnian."""
    return (word_list_code(first) or known_language(first)) == (
        word_list_code(second) or known_language(second)
    )


def wiki_code(tag: str) -> str:
    """The name of a language's Wikipedia."""
    code = language_code(tag)
    return _WIKIS.get(code, code)


def wikis_for(tag: str) -> list[str]:
    """The Wikipedias to suggest for posts in a language. English's is `simple`, which is far smaller."""
    return {"en": ["simple"], SERBO_CROATIAN: ["hr", "sr", "bs"]}.get(language_code(tag)) or [wiki_code(tag)]


def language_name(tag: str, in_language: str = "en") -> str:
    """`French` for `fr`, or `français` with `in_language="fr"`."""
    from babel import Locale

    code = known_language(tag) or tag
    return Locale.parse(in_language).languages.get(code, code)


def main_languages(counts: Mapping[str, int]) -> list[str]:
    """From each language's posts, those that are a real part of the corpus, commonest first.

    English if no post's language is known.
    """
    ranked = sorted(counts.keys() - {UNKNOWN_LANGUAGE}, key=lambda lang: (-counts[lang], lang))
    floor = max(MIN_POSTS, MIN_SHARE * sum(counts.values()))
    return [lang for rank, lang in enumerate(ranked) if not rank or counts[lang] >= floor] or ["en"]
