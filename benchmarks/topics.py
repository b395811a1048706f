"""Topics of hashtags and of posts, and clusters. `training/topics.py` says which labels were learnt from."""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score, f1_score
from sklearn.svm import LinearSVC

from benchmarks.harness import Bench
from benchmarks.meaning import is_tuning, labels
from tagsense.analysis import Analysis, analyze
from tagsense.base.kmeans import kmeans
from tagsense.base.linalg import unit
from tagsense.embedding.encoders import MULTILINGUAL, STATIC, load_encoder
from tagsense.evaluation import metrics
from tagsense.evaluation.classification import learner
from tagsense.graph.graph import Graph
from tagsense.meaning.query import Query
from tagsense.posts.reader import read_posts

POLICY_TOPICS = {
    "en": "health,climate and energy,economy and jobs,immigration,war and foreign affairs,education,sport,"
    "police and justice,women's and LGBT rights",
    "fr": "santé,climat et énergie,économie et emploi,immigration,guerre et affaires étrangères,éducation,"
    "sport,police et justice,droits des femmes et LGBT",
    "es": "salud,clima y energía,economía y empleo,inmigración,guerra y asuntos exteriores,educación,deporte,"
    "policía y justicia,derechos de las mujeres y LGBT",
}
POST_TOPICS = (
    *("food and dining", "gaming", "fitness and health", "music", "sports", "news and social concern"),
    *("science and technology", "film tv and video"),
)
TUNING_POSTS, OTHER_POSTS = ("en", "es"), ("el", "ja")
CONFIDENCE_BANDS = (0.5, 0.7, 0.9)
SAMPLE_SIZES = {
    "congress": 20_000,
    "films": 15_000,
    "mixed": 10_000,
    "mixed-small": 2000,
    "congress-small": 2500,
}
# Model-labelled: everyday tags that belong to none of the paper's eight topics.
EVERYDAY_TAGS = """
tbt london love happy summer beach sunset travel nature selfie friends family fashion style
beauty wedding birthday christmas halloween thanksgiving mothersday fathersday valentinesday newyear paris
nyc chicago losangeles california florida toronto sydney tokyo vegas weekend friday monday sunday tgif ff
fbf mondaymotivation wednesdaywisdom thursdaythoughts blessed grateful inspiration motivation quote smile
cute fun lol goals mood life art photography flowers dog dogs cat cats puppy snow winter spring autumn
rain weather vacation roadtrip hiking camping home hair makeup ootd tattoo nofilter photooftheday instagood
repost icymi giveaway sale shopping books reading poetry architecture garden ocean sky goodmorning
throwback memories college graduation realestate""".split()  # noqa: SIM905


def accuracy(bench: Bench) -> None:
    policy_topics(bench)
    post_topics(bench)
    for name, folder in (("pocketwiki", bench.analysis_wiki), ("no Wikipedia", bench.analysis_plain)):
        paper_topics(bench, name, Analysis(folder))
    corrections(bench)
    stability(bench)
    languages(bench)


def speed(bench: Bench) -> None:
    analysis = Analysis(bench.analysis_wiki)
    bench.call("classify, every tag", analysis.classify, repeat=3)
    bench.call("cluster, every tag", analysis.cluster, "<= 60 s", repeat=3)
    bench.command(
        "classify French posts' tags, whole command", "classify", corpus(bench, "fr").path, repeat=3
    )


def peer(bench: Bench) -> None:
    """A sentence encoder's centred vectors; a tag's is the mean of up to 30 of its posts."""
    encoder = load_encoder(MULTILINGUAL)
    for lang in POLICY_TOPICS:
        analysis, tags = policy_tags(bench, lang)
        topics = POLICY_TOPICS["en"].split(",")
        cosines = peer_vectors(analysis.graph, tags["hashtag"], MULTILINGUAL) @ encoder.encode(topics).T
        best, truth = np.array(topics)[cosines.argmax(axis=1)], tags["topic"].fill_null("").to_numpy()
        right = max(
            np.mean(np.where(cosines.max(axis=1) >= cut, best, "") == truth) for cut in cosines.max(axis=1)
        )
        bench.figure(f"policy topics right, {lang}, at the best threshold for these very rows", right)

    cosines, truth = [], []
    for lang in TUNING_POSTS + OTHER_POSTS:
        analysis, right = labelled_posts(bench, lang)
        vectors = encoder.encode(analysis.graph.posts.scan().select("text").collect()["text"].to_list())
        cosines.append(unit(vectors - vectors.mean(axis=0)) @ encoder.encode(POST_TOPICS).T)
        truth += right
    cosines = np.concatenate(cosines)
    best = np.array(POST_TOPICS)[cosines.argmax(axis=1)]
    scores = [
        posts_f1(truth, np.where(cosines.max(axis=1) >= cut, best, "")) for cut in np.arange(0, 0.4, 0.01)
    ]
    bench.figure("posts' topics, macro F1, at the best threshold for these very posts", max(scores))

    tags = held_out_labels(bench)
    topics = tags["topic"].to_numpy()
    vectors = peer_vectors(
        Graph.open(bench.analysis_plain), tags["hashtag"], "sentence-transformers/all-MiniLM-L6-v2"
    )
    found = metrics.classification_f1(
        lambda a, b: LinearSVC().fit(vectors[a], topics[a]).predict(vectors[b]), topics
    )
    bench.figure("all-MiniLM-L6-v2: F1, 10 labels a topic", found.macro)
    bench.figure(
        "all-MiniLM-L6-v2: ARI", balanced_ari(lambda rows, k: kmeans(vectors[rows], k).labels, topics)
    )


def policy_topics(bench: Bench) -> None:
    for lang, own_names in POLICY_TOPICS.items():
        analysis, tags = policy_tags(bench, lang)
        for names, typed in {"English": POLICY_TOPICS["en"], lang: own_names}.items():
            if names == "en":
                continue
            found = analysis.classify(topics=typed, tags=tags["hashtag"])
            truth = tags["topic"].replace(POLICY_TOPICS["en"].split(","), typed.split(","))
            found = found.with_columns(right=found["topic"].eq_missing(truth))
            label, target = (
                f"policy topics, {lang}, names in {names}",
                ">= 0.88" if lang == "en" else ">= 0.82",
            )
            bench.figure(f"{label}: right, of {len(found)}", found["right"].mean(), target)
            bench.figure(f"{label}: right where given", found.drop_nulls("topic")["right"].mean(), ">= 0.90")
            if names == "English":
                reliability(bench, label, found)


def post_topics(bench: Bench) -> None:
    frames = []
    for lang in TUNING_POSTS + OTHER_POSTS:
        analysis, truth = labelled_posts(bench, lang)
        found = analysis.classify(topics=POST_TOPICS, posts=True)
        asked = [sorted(right.intersection(POST_TOPICS)) for right in truth]
        frames.append(found.with_columns(lang=pl.lit(lang), truth=pl.Series(asked, dtype=pl.List(pl.String))))
    right = pl.col("truth").list.contains(pl.col("topic")) | pl.col("topic").is_null() & (
        pl.col("truth").list.len() == 0
    )
    found = pl.concat(frames).with_columns(right=right.fill_null(False))
    for langs in (TUNING_POSTS + OTHER_POSTS, TUNING_POSTS, OTHER_POSTS):
        rows, label = found.filter(pl.col("lang").is_in(langs)), f"posts' topics, {' '.join(langs)}"
        bench.figure(
            f"{label}: macro F1", posts_f1(rows["truth"].to_list(), rows["topic"].to_list()), ">= 0.45"
        )
        bench.figure(f"{label}: right where given", rows.drop_nulls("topic")["right"].mean())
    reliability(bench, label, rows.drop_nulls("confidence"))


def paper_topics(bench: Bench, name: str, analysis: Analysis) -> None:
    """On the half of the labelled tags that nothing was fitted on."""
    tags = held_out_labels(bench)
    query, topics = Query.of(analysis.space, tags["hashtag"]), tags["topic"].to_numpy()
    wiki = name == "pocketwiki"
    forced, found = (analysis.classify(tags=tags["hashtag"], always=always) for always in (True, False))
    bench.figure(
        f"{name}: F1 from the names",
        metrics.f1(topics, forced["topic"]).macro,
        ">= 0.90" if wiki else ">= 0.88",
    )
    bench.figure(
        f"{name}: the same, where none may be given", metrics.f1(topics, found["topic"].fill_null("")).macro
    )
    everyday = [tag for tag, tuned in zip(EVERYDAY_TAGS, is_tuning(EVERYDAY_TAGS), strict=True) if not tuned]
    everyday = analysis.classify(tags=np.array(everyday)[analysis.graph.rows(everyday) >= 0].tolist())
    bench.figure(f"{name}: share given none, of tags that have a topic", found["topic"].is_null().mean())
    bench.figure(f"{name}: share given none, of everyday tags", everyday["topic"].is_null().mean())
    numbers = np.unique(topics, return_inverse=True)[1].astype(str)
    for kind, answers in (("numbered", numbers), ("named", topics)):
        score = metrics.classification_f1(learner(analysis, query, answers, "fused"), answers).macro
        bench.figure(f"{name}: F1, 10 labels for each {kind} topic", score, ">= 0.955" if wiki else ">= 0.94")
    ari = balanced_ari(
        lambda rows, k: analysis.cluster(k, tags=tags["hashtag"].gather(rows))["cluster"], topics
    )
    bench.figure(f"{name}: ARI", ari, ">= 0.87" if wiki else ">= 0.80")


def corrections(bench: Bench) -> None:
    """A user corrects half of the wrong answers. What becomes of the other hashtags?"""
    analysis, tags = Analysis(bench.analysis_plain), held_out_labels(bench)
    topics = tags["topic"].unique().sort().to_list()
    right = analysis.classify(topics=topics, tags=tags["hashtag"])["topic"].eq_missing(tags["topic"])
    corrected = tags.filter(~right).sample(fraction=0.5, seed=0)
    others = ~tags["hashtag"].is_in(corrected["hashtag"].implode())
    after = analysis.classify(topics=topics, labels=corrected, tags=tags["hashtag"])["topic"].eq_missing(
        tags["topic"]
    )
    bench.figure("other tags right, before corrections", right.filter(others).mean())
    bench.figure(f"other tags right, after {len(corrected)} corrections", after.filter(others).mean())


def stability(bench: Bench) -> None:
    analysis = corpus(bench, "bridgerton")
    by_seed = [analysis.cluster(seed=seed) for seed in range(5)]
    posts = corpus_posts(bench.data, "bridgerton")
    resampled = [analyze(posts.sample(fraction=0.8, seed=seed), kb="posts").cluster() for seed in range(5)]
    bench.figure("Bridgerton: clusters", by_seed[0]["cluster"].drop_nulls().n_unique())
    bench.figure("Bridgerton: ARI between seeds", agreement(by_seed, 1), ">= 0.8")
    bench.figure("Bridgerton: ARI between samples of 80% of the posts", agreement(resampled, 1))
    bench.figure("Bridgerton: the same, of tags with five posts or more", agreement(resampled, 5))


def languages(bench: Bench) -> None:
    analysis = corpus(bench, "bilingual")
    found = analysis.cluster().join(analysis.hashtags, "hashtag").drop_nulls(["cluster", "lang"])
    bench.figure(
        "English and French feeds: ARI of clusters with language",
        adjusted_rand_score(found["lang"], found["cluster"]),
    )


def agreement(runs: list[pl.DataFrame], least_posts: int) -> float:
    """The mean ARI of each two runs, over the hashtags that both have."""
    kept = [
        run.filter(pl.col("posts") >= least_posts).select("hashtag", pl.col("cluster").fill_null(-1))
        for run in runs
    ]
    joined = (first.join(second, "hashtag") for first, second in combinations(kept, 2))
    return float(np.mean([adjusted_rand_score(both["cluster"], both["cluster_right"]) for both in joined]))


def balanced_ari(cluster: Callable[[np.ndarray, int], np.ndarray], topics: np.ndarray) -> float:
    return metrics.clustering_ari(cluster, topics, per_topic=min(40, np.unique_counts(topics).counts.min()))


def reliability(bench: Bench, label: str, found: pl.DataFrame) -> None:
    bands = found.group_by(band=pl.col("confidence").cut(CONFIDENCE_BANDS)).agg(
        pl.len(), pl.mean("confidence", "right")
    )
    for band, count, confidence, right in bands.sort("confidence").rows():
        bench.figure(f"{label}: right, of {count} in {band} with mean confidence {confidence:.2f}", right)


def posts_f1(truth: list, found: list | np.ndarray) -> float:
    wanted = [[topic in right for topic in POST_TOPICS] for right in truth]
    return f1_score(wanted, np.array(found, object)[:, None] == np.array(POST_TOPICS), average="macro")


def peer_vectors(graph: Graph, tags: pl.Series, encoder: str) -> np.ndarray:
    random, rows = np.random.default_rng(0), graph.rows(tags)
    posts = [random.permutation(graph.tag_post[[row]].indices)[:30] for row in rows]
    vectors = load_encoder(encoder).encode(
        graph.posts.take(np.concatenate(posts), ["text"])["text"].to_list()
    )
    means = np.array([part.mean(axis=0) for part in np.split(vectors, np.cumsum(list(map(len, posts)))[:-1])])
    return unit(means - means.mean(axis=0))


def held_out_labels(bench: Bench) -> pl.DataFrame:
    tags = labels(bench.data)[0]
    return tags.filter(~is_tuning(tags["hashtag"]))


def policy_tags(bench: Bench, lang: str) -> tuple[Analysis, pl.DataFrame]:
    analysis = corpus(bench, "congress" if lang == "en" else lang)
    tags = pl.read_csv(bench.data / "labels" / "policy_topics.csv").filter(lang=lang)
    return analysis, tags.filter(analysis.graph.rows(tags["hashtag"]) >= 0)


def labelled_posts(bench: Bench, lang: str) -> tuple[Analysis, list[set[str]]]:
    """An analysis of one file of `post_topics`, and each of its posts' topics."""
    posts = pl.read_ndjson(bench.data / "post_topics" / f"{lang}.jsonl.zst")
    folder = bench.work / f"topics-posts-{lang}"
    analysis = Analysis(folder) if folder.exists() else analyze(posts.drop("topics"), folder, kb="posts")
    kept = analysis.graph.posts.scan().select("id").collect().join(posts, "id", maintain_order="left")
    return analysis, [
        {name.replace("&", "and").replace("_", " ") for name in names} for names in kept["topics"]
    ]


def corpus(bench: Bench, name: str, encoder: str | None = None, seed: int = 0) -> Analysis:
    """With no Wikipedia, and with the default encoder unless one is named."""
    encoder = None if encoder == STATIC else encoder  # the default for English
    folder = bench.work / f"topics-{name}-{seed}{'-multilingual' if encoder else ''}"
    if folder.exists():
        return Analysis(folder)
    return analyze(corpus_posts(bench.data, name, seed), folder, kb="posts", encoder=encoder)


def corpus_posts(data: Path, name: str, seed: int = 0) -> pl.DataFrame:
    if name == "bridgerton":
        return read_posts(data / "posts" / "films.jsonl.zst").filter(
            pl.col("text").str.contains("(?i)#bridgerton")
        )
    if name == "bilingual":
        return read_posts(sorted((data / "bilingual").glob("*.??.jsonl.gz")))
    if name.startswith("mixed"):
        sources = [read_posts(path).select("text", "author") for path in sorted((data / "posts").iterdir())]
        return pl.concat(
            each.sample(min(len(each), SAMPLE_SIZES[name] // len(sources)), seed=seed) for each in sources
        )
    folder = "languages" if len(name) == 2 else "posts"
    posts = read_posts(data / folder / f"{name.removesuffix('-small')}.jsonl.zst")
    return posts.sample(SAMPLE_SIZES[name], seed=seed) if name in SAMPLE_SIZES else posts
