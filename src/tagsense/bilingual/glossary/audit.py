"""How translators carried their hashtags over: the paper's section 4, and the posts to look at."""

from dataclasses import dataclass

import polars as pl

from tagsense.bilingual.glossary.lookup import Glossary
from tagsense.bilingual.glossary.tag_links import TagLinks
from tagsense.text.layout import Region
from tagsense.text.normalize import keys

KINDS = ("good", "nil", "as-is", "part")


@dataclass(frozen=True)
class Audit:
    """How the hashtags of some pairs were carried over."""

    unaligned: pl.DataFrame
    """Table 5: the pairs with a hashtag, and each language's hashtags, that lack a counterpart."""
    regions: pl.DataFrame
    """Table 6: align-in, align-out and nil, by language and region."""
    kinds: pl.DataFrame
    """Section 4.2: what became of multiword hashtags."""
    findings: pl.DataFrame
    """Each tag that was lost, added, half-tagged or translated otherwise than in the glossary."""


def audit_of(found: TagLinks, glossary: Glossary) -> Audit:
    both = _all_uses(found)
    return Audit(_unaligned(found, both), _regions(found, both), _kinds(found), _findings(found, glossary))


def _all_uses(found: TagLinks) -> pl.DataFrame:
    """Every use of a tag in either language, with its region and its counterpart's."""
    source, target = pl.lit(found.source.lang), pl.lit(found.target.lang)
    return pl.concat(
        [
            found.uses.select("pair", "region", other="region_target", lang=source),
            found.uses.drop_nulls("use_target").select(
                "pair", region="region_target", other="region", lang=target
            ),
            found.added.select("pair", "region", other=None, lang=target),
        ],
        how="vertical_relaxed",
    )


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def _unaligned(found: TagLinks, both: pl.DataFrame) -> pl.DataFrame:
    nil = both.filter(pl.col("other").is_null())
    rows = [
        ("pairs", found.pairs.height, nil["pair"].n_unique()),
        ("pairs with hashtags", both["pair"].n_unique(), nil["pair"].n_unique()),
        *(
            (f"{lang} hashtags", both.filter(lang=lang).height, nil.filter(lang=lang).height)
            for lang in (found.source.lang, found.target.lang)
        ),
    ]
    return pl.DataFrame(
        [(*row, _percent(row[2], row[1])) for row in rows],
        ["of", "total", "unaligned", "percent"],
        orient="row",
    )


def _regions(found: TagLinks, both: pl.DataFrame) -> pl.DataFrame:
    groups = {region.name.lower(): [region.value] for region in Region} | {"all": [*map(int, Region)]}
    rows = []
    for lang in (found.source.lang, found.target.lang):
        for name, members in groups.items():
            uses = both.filter(pl.col("region").is_in(members), lang=lang)
            stayed = uses["region"] == uses["other"]
            counts = (int(stayed.sum()), int((~stayed).sum()), stayed.null_count())
            rows.append((lang, name, uses.height, *(_percent(count, uses.height) for count in counts)))
    return pl.DataFrame(rows, ["lang", "region", "hashtags", "align_in", "align_out", "nil"], orient="row")


def _kinds(found: TagLinks) -> pl.DataFrame:
    multiword = found.uses.filter(pl.max_horizontal("words", "words_target") > 1)
    counts = {kind: multiword.filter(kind=kind).height for kind in KINDS}
    rows = [(kind, count, _percent(count, multiword.height)) for kind, count in counts.items()]
    return pl.DataFrame(rows, ["kind", "hashtags", "percent"], orient="row")


def _findings(found: TagLinks, glossary: Glossary) -> pl.DataFrame:
    usual = {tag: glossary.get(tag) for tag in found.uses["hashtag"].unique()}
    uses = found.uses.with_columns(
        usual=pl.Series([usual[tag] for tag in found.uses["hashtag"]], dtype=pl.String)
    )
    finding = (
        pl.when(kind="nil")
        .then(pl.lit("lost"))
        .when(kind="part")
        .then(pl.lit("half-tagged"))
        .when(pl.col("hashtag_target") != keys(uses["usual"].fill_null(uses["hashtag_target"]).fill_null("")))
        .then(pl.lit("inconsistent"))
    )
    flagged = [
        uses.select("pair", finding=finding, hashtag="hashtag", became="spelling_target", usual="usual"),
        found.added.select("pair", finding=pl.lit("added"), became="spelling"),
    ]
    posts = found.pairs.drop("copy").with_columns(pair=pl.int_range(pl.len(), dtype=pl.Int32))
    findings = pl.concat(flagged, how="diagonal").drop_nulls("finding").sort("pair", maintain_order=True)
    return findings.join(posts, on="pair", maintain_order="left").drop("pair")
