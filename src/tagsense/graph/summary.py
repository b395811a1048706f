"""An analysis in a few sentences."""

from tagsense.base.progress import counted
from tagsense.graph.graph import UNKNOWN_LANGUAGE, Graph

NOTED_SHARE = 0.01


def summary(graph: Graph) -> str:
    about = graph.about
    entities = counted(len(graph.entities), "entity", "entities")
    lines = [f"{counted(len(graph.posts), 'post')}, {counted(len(graph.hashtags), 'hashtag')}, {entities}."]
    if about["repeats"] or about["reposts"]:
        repeats, reposts = counted(about["repeats"], "repeat"), counted(about["reposts"], "repost")
        lines.append(f"Folded, so counted once: {repeats} and {reposts}.")
    shares = _language_shares(about["languages"])
    if shares:
        lines.append(f"Languages: {', '.join(f'{lang} {share:.0%}' for lang, share in shares.items())}.")
    return "\n".join([*lines, *_knowledge(graph, list(shares))])


def _language_shares(languages: dict[str, int]) -> dict[str, float]:
    """Among the posts whose language could be told, commonest first."""
    known = {lang: posts for lang, posts in languages.items() if lang != UNKNOWN_LANGUAGE}
    shares = {
        lang: known[lang] / sum(known.values()) for lang in sorted(known, key=lambda lang: -known[lang])
    }
    return {lang: share for lang, share in shares.items() if share >= NOTED_SHARE}


def _knowledge(graph: Graph, languages: list[str]) -> list[str]:
    knowledge = graph.about["knowledge"]
    if knowledge["source"] == "posts":
        wiki = "simple" if graph.lang == "en" else graph.lang
        return [
            "Knowledge: phrases that recur in the posts themselves.",
            f"For Wikipedia's entities and categories, run tagsense kb install {wiki} and analyse again.",
        ]
    lines = [f"Knowledge: Wikipedia ({knowledge['lang'] or 'language unknown'}) at {knowledge['path']}."]
    uncovered = [lang for lang in languages if knowledge["lang"] not in (lang, None)]
    if uncovered:
        lines.append(
            f"It does not cover {', '.join(uncovered)}: only names will link in those posts. "
            f"See tagsense kb install {uncovered[0]}, or use --kb posts for any mix of languages."
        )
    return lines
