"""The second paper's corpus statistics on the bilingual feeds, and their speed on all the posts."""

from benchmarks.harness import Bench
from tagsense.posts.stats import stats


def accuracy(bench: Bench) -> None:
    both = [stats(sorted((bench.data / "bilingual").glob(f"*.{lang}.jsonl.gz"))) for lang in ("en", "fr")]
    english, french = (found.usage | found.layout | found.vocabulary for found in both)
    for name in english:
        bench.figure(f"{name.replace('_', ' ')}: English, French", f"{english[name]:,}; {french[name]:,}")
    for lang, found in zip(("English", "French"), both, strict=True):
        shares = found.tags_per_post.select("hashtags", "percent").rows()
        bench.figure(
            f"{lang}: percent of posts by hashtags", ", ".join(f"{n}: {share}" for n, share in shares)
        )
        bench.figure(f"{lang}: most used", "{} ({})".format(*found.hashtags.row(0)))


def speed(bench: Bench) -> None:
    bench.command("stats, an example feed", "stats", bench.examples / "feed.en.csv", repeat=3)
    seconds = bench.command("stats, all posts", "stats", bench.data / "posts", repeat=3).seconds
    bench.figure("stats, time against TF-IDF's", seconds / bench.tfidf_seconds(), "<= 1")
