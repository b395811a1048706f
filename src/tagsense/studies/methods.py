"""A methods paragraph for a paper, written from what an analysis records."""

import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tagsense.base.folders import MANIFEST
from tagsense.base.progress import counted
from tagsense.embedding.encoders import STATIC
from tagsense.graph.graph import Graph
from tagsense.graph.summary import language_shares, reading_notes, selection
from tagsense.studies import bursts, contrast, drift
from tagsense.studies.periods import plausible
from tagsense.text.languages import language_name

_REFERENCES = {
    "Arlot et al. 2019": "Arlot, S., Celisse, A. and Harchaoui, Z. (2019). A kernel multiple change-point "
    "algorithm via model selection. Journal of Machine Learning Research 20(162), 1-56.",
    "Benjamini and Hochberg 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery "
    "rate. Journal of the Royal Statistical Society B 57(1), 289-300.",
    "Ferragina and Scaiella 2010": "Ferragina, P. and Scaiella, U. (2010). TAGME: on-the-fly annotation of "
    "short text fragments (by Wikipedia entities). CIKM.",
    "Ferragina et al. 2015": "Ferragina, P., Piccinno, F. and Santoro, R. (2015). On analyzing hashtags in "
    "Twitter. ICWSM.",
    "Gotti et al. 2014": "Gotti, F., Langlais, P. and Farzindar, A. (2014). Hashtag occurrences, layout and "
    "translation: a corpus-driven analysis of tweets published by the Canadian government. LREC.",
    "Gretton et al. 2012": "Gretton, A., Borgwardt, K., Rasch, M., Schölkopf, B. and Smola, A. (2012). A "
    "kernel two-sample test. Journal of Machine Learning Research 13, 723-773.",
    "Kulldorff 1997": "Kulldorff, M. (1997). A spatial scan statistic. Communications in Statistics: Theory "
    "and Methods 26, 1481-1496.",
    "Mantel and Haenszel 1959": "Mantel, N. and Haenszel, W. (1959). Statistical aspects of the analysis of "
    "data from retrospective studies of disease. Journal of the National Cancer Institute 22(4), 719-748.",
    "Milne and Witten 2008": "Milne, D. and Witten, I. H. (2008). An effective, low-cost measure of semantic "
    "relatedness obtained from Wikipedia links. AAAI Workshop on Wikipedia and Artificial Intelligence.",
    "Robins et al. 1986": "Robins, J., Breslow, N. and Greenland, S. (1986). Estimators of the "
    "Mantel-Haenszel variance consistent in both sparse data and large-strata limiting models. Biometrics "
    "42(2), 311-323.",
}


def methods(graph: Graph, folder: Path) -> str:
    """The data and its analysis, a sentence for each study, and the references."""
    libraries = json.loads((folder / MANIFEST).read_bytes())["libraries"]
    paragraph = " ".join([*_data(graph), *_analysis(graph, libraries)])
    text = "\n\n".join(
        [paragraph, "[Keep those that you used, and note any setting that you changed.]", *_studies()]
    )
    cited = [reference for name, reference in _REFERENCES.items() if name in text]
    return "\n\n".join([text, "References", "\n".join(cited)])


def _data(graph: Graph) -> Iterator[str]:
    manifest, times = graph.manifest, graph.post_times
    authors = pl.Series(graph.post_authors[graph.post_authors != 0]).n_unique()
    dated = times[plausible(times)].astype("datetime64[D]")
    yield (
        f"The corpus holds {counted(len(graph.posts), 'post')}"
        + (f" by {counted(authors, 'author')}" if authors else "")
        + (f", dated from {dated.min()} to {dated.max()} (UTC)" if len(dated) else "")
        + f", with {counted(len(graph.hashtags), 'distinct hashtag')} "
        f"used {counted(graph.tag_post.nnz, 'time')}."
    )
    if chosen := selection(graph):
        yield f"The posts were selected from a larger set ({chosen})."
    gaps = {"usable date": len(times) - len(dated), "author": int((graph.post_authors == 0).sum())}
    yield from (f"For {counted(posts, 'post')} there is no {what}." for what, posts in gaps.items() if posts)
    if languages := language_shares(manifest):
        shares = (f"{share:.0%} are in {language_name(lang)}" for lang, share in languages.items())
        yield f"Of the posts whose language is known, {' and '.join(shares)}."
    if manifest.settings.keep_repeats:
        yield "Repeated records and reposts were all counted."
    elif manifest.repeats or manifest.reposts:
        folded = f"{counted(manifest.repeats, 'repeat')} and {counted(manifest.reposts, 'repost')}"
        yield f"Each post was counted once ({folded} in the input were set aside)."
    yield from reading_notes(manifest)


def _analysis(graph: Graph, libraries: dict[str, str]) -> Iterator[str]:
    settings, knowledge = graph.settings, graph.manifest.knowledge
    others = ", ".join(f"{name} {version}" for name, version in libraries.items() if name != "tagsense")
    yield f"The posts were analysed with tagsense {libraries['tagsense']} ({others}), with all seeds fixed."
    split = ", and split into words (after Gotti et al. 2014)" if settings.read_tags else ""
    yield f"Hashtags were compared without regard to case{split}."
    source = "phrases that recur in the posts"
    if graph.manifest.has_wikipedia:
        date = f", dump of {knowledge['dump_date']}" if knowledge.get("dump_date") else ""
        source = f"Wikipedia articles ({knowledge.get('wiki') or knowledge['lang']}{date})"
    linker = "TagMe" if settings.linker == "tagme" else "a variant of TagMe for short posts"
    yield f"Posts were linked to {source} by {linker} (Ferragina and Scaiella 2010; rho >= {settings.rho})."
    cap = f" of the hashtag's first {settings.posts_per_tag:,}" if settings.posts_per_tag else ""
    yield (
        "In the resulting Hashtag-Entity graph (Ferragina et al. 2015), a hashtag is joined to an entity "
        f"that is in at least {counted(settings.min_weight, 'post')}{cap} with it, and two entities "
        f"are joined at a relatedness of {settings.min_relatedness} or more (Milne and Witten 2008)."
    )
    encoder = graph.manifest.encoder
    name = encoder and ("WordLlama's word vectors" if encoder.name == STATIC else Path(encoder.name).name)
    encoded = f" and their encoding by {name}" if name else ""
    yield f"Hashtags were related and clustered by the words and entities of their posts{encoded}."


def _studies() -> Iterator[str]:
    yield (
        "A hashtag was defined by the phrase that it abbreviates in the posts, by a Wikipedia page that "
        "fits its posts, or else by its own words. Where the evidence was thin it was left undefined."
    )
    yield (
        "Topics were given by the similarity of a hashtag's posts and words to each topic's name [list "
        "them, and say how many hashtags you labelled]. A hashtag that fitted none was given none."
    )
    yield "Trends are the share of all posts in a period, or of a group's, that hold the hashtag."
    yield (
        "Bursts were found by a Poisson scan statistic (Kulldorff 1997) over windows of 1 to "
        f"{bursts.LONGEST} days (hours, for posts spanning under two weeks), each compared with the "
        f"{bursts.SURROUNDINGS} before it, alone and with as many after, given the volume of all posts. "
        "An author counted once a "
        f"day (or hour). A burst needed three authors, {bursts.LEAST_RATIO} times the usual share and, "
        f"without its most active author, a log-likelihood ratio above "
        f"ln(periods with posts / {bursts.FALSE_ALARMS})."
    )
    yield (
        "Changes of meaning were found by kernel change-point detection (Arlot et al. 2019) on up to "
        f"{drift.MOST_POSTS} posts of each hashtag. The kernel was the cosine of the posts' vectors plus "
        "the square root of their TF-IDF cosine, "
        "and the statistic the maximum mean discrepancy (Gretton et al. 2012) between the posts "
        f"before and after a date, with at least {drift.FEWEST_A_SIDE} on each side. A change is reported at "
        f"{drift.SIGNIFICANT} standard errors."
    )
    yield (
        "Each group was contrasted with the rest by the authors who used a hashtag at least once, in up to "
        f"{contrast.MOST_STRATA} strata of activity (Mantel and Haenszel 1959). Odds ratios have a "
        "continuity correction of 0.5 and 95% intervals (Robins et al. 1986), and q-values control the "
        "false discovery rate (Benjamini and Hochberg 1995)."
    )
