"""An analysis in a few sentences."""

from tagsense.base.progress import counted
from tagsense.graph.graph import EMPTIED, Graph
from tagsense.graph.manifest import Manifest
from tagsense.text.languages import UNKNOWN_LANGUAGE, language_name, main_languages, same_language, wikis_for


def summary(graph: Graph) -> str:
    manifest = graph.manifest
    if manifest.emptied:
        return f"{counted(len(graph.posts), 'post')}: {EMPTIED}."
    entities = counted(graph.entity_count, "entity", "entities")
    lines = [f"{counted(len(graph.posts), 'post')}, {counted(len(graph.hashtags), 'hashtag')}, {entities}."]
    if chosen := selection(graph):
        lines.append(f"Only: {chosen}.")
    if manifest.repeats or manifest.reposts:
        repeats, reposts = counted(manifest.repeats, "repeat"), counted(manifest.reposts, "repost")
        lines.append(f"Counted once: {repeats} and {reposts}.")
    if languages := language_shares(manifest):
        shares = (f"{language_name(lang)} {share:.0%}" for lang, share in languages.items())
        lines.append(f"Languages: {', '.join(shares)}.")
    if manifest.fitted_posts:
        name = manifest.encoder.name if manifest.encoder else "none, so only the posts' own words count"
        lines.append(f"Encoder: {'English word vectors (static)' if name == 'static' else name}.")
    return "\n".join([*lines, *_knowledge(manifest), *_uncovered(manifest)])


def selection(graph: Graph) -> str:
    """The filters that chose the posts, when they were analysed and afterwards. Empty if there was none."""
    return "; ".join(filter(None, [graph.manifest.filter.get("description"), graph.filter]))


def stored_warnings(manifest: Manifest) -> list[str]:
    """What a reader of the results should know of how they were made. No file is named."""
    return [*reading_notes(manifest), *_uncovered(manifest), *manifest.warnings]


def reading_notes(manifest: Manifest) -> list[str]:
    """What could not be read. Both formats store each note as a sentence, which ends by naming a file."""
    return [f"While reading, {note.partition(' (the first')[0]}." for note in manifest.skipped]


def language_shares(manifest: Manifest) -> dict[str, float]:
    """Each main language's share of the posts whose language could be told."""
    known = {lang: posts for lang, posts in manifest.languages.items() if lang != UNKNOWN_LANGUAGE}
    return {lang: known[lang] / sum(known.values()) for lang in main_languages(known)} if known else {}


def _knowledge(manifest: Manifest) -> list[str]:
    if not manifest.has_wikipedia:
        return [
            "Knowledge: phrases that recur in the posts themselves.",
            f"For Wikipedia's entities and categories, run {_install(manifest.lang)} and analyse again.",
        ]
    return [
        f"Knowledge: Wikipedia ({wiki['lang'] or 'language unknown'}) at {wiki['path']}."
        for wiki in (manifest.knowledge, *manifest.other_wikipedias)
    ]


def _uncovered(manifest: Manifest) -> list[str]:
    covered = [wiki["lang"] for wiki in (manifest.knowledge, *manifest.other_wikipedias)]
    if not manifest.has_wikipedia or None in covered:
        return []
    others = [lang for lang in language_shares(manifest) if not any(same_language(lang, c) for c in covered)]
    if not others:
        return []
    return [
        f"The Wikipedia does not cover {', '.join(map(language_name, others))}: only names will link in "
        f"those posts. See {_install(others[0])}."
    ]


def _install(lang: str) -> str:
    first, *others = wikis_for(lang)
    return f"tagsense kb install {first}" + (f" (or {' or '.join(others)})" if others else "")
