"""An analysis in a few sentences."""

from tagsense.base.progress import counted
from tagsense.graph.graph import Graph
from tagsense.graph.manifest import Manifest
from tagsense.text.languages import UNKNOWN_LANGUAGE, language_name, main_languages, same_language, wikis_for


def summary(graph: Graph) -> str:
    manifest = graph.manifest
    entities = counted(len(graph.entities), "entity", "entities")
    lines = [f"{counted(len(graph.posts), 'post')}, {counted(len(graph.hashtags), 'hashtag')}, {entities}."]
    if manifest.repeats or manifest.reposts:
        repeats, reposts = counted(manifest.repeats, "repeat"), counted(manifest.reposts, "repost")
        lines.append(f"Counted once: {repeats} and {reposts}.")
    known = {lang: posts for lang, posts in manifest.languages.items() if lang != UNKNOWN_LANGUAGE}
    languages = main_languages(known) if known else []
    if languages:
        shares = (f"{language_name(lang)} {known[lang] / sum(known.values()):.0%}" for lang in languages)
        lines.append(f"Languages: {', '.join(shares)}.")
    return "\n".join([*lines, *_knowledge(manifest, languages)])


def _knowledge(manifest: Manifest, languages: list[str]) -> list[str]:
    if not manifest.has_wikipedia:
        return [
            "Knowledge: phrases that recur in the posts themselves.",
            f"For Wikipedia's entities and categories, run {_install(manifest.lang)} and analyse again.",
        ]
    wiki_lang = manifest.knowledge["lang"]
    lines = [f"Knowledge: Wikipedia ({wiki_lang or 'language unknown'}) at {manifest.knowledge['path']}."]
    uncovered = [lang for lang in languages if wiki_lang and not same_language(wiki_lang, lang)]
    if uncovered:
        lines.append(
            f"It does not cover {', '.join(map(language_name, uncovered))}: only names will link in those "
            f"posts. See {_install(uncovered[0])}."
        )
    return lines


def _install(lang: str) -> str:
    first, *others = wikis_for(lang)
    return f"tagsense kb install {first}" + (f" (or {' or '.join(others)})" if others else "")
