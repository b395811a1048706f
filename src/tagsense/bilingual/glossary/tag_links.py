"""Aligning the hashtags within each pair of posts (Gotti, Langlais and Farzindar 2014, section 4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.alignment.by_content import best_first
from tagsense.bilingual.alignment.by_time import Matches
from tagsense.bilingual.stems import MOST_PAIRS, Bags, learn_lexicon, stems
from tagsense.bilingual.wording import FUNCTION_WORD_ZIPF, plain_all
from tagsense.text.frequencies import zipf
from tagsense.text.layout import Region, regions
from tagsense.text.segmentation.segmenter import Segmenter
from tagsense.text.tokens import Kind, Tokens, tokenize

MOST_TAGS = 100  # in one post; every tag is compared with every tag of the translation
_NEAR = 4  # tokens

# Log odds that two tags of a pair are counterparts, for features that run from 0 to 1.
# Set by reading the links in English and French pairs.
_BASE = 0.1
_WEIGHTS = {
    "same": 20.0,
    "words": 5.0,
    "letters": 4.0,
    "together": 5.0,
    "same_region": 1.5,
    "distance": -2.0,
    "apart": -2.0,
    "written_out": -1.0,
}
_ROUNDS = 3


@dataclass(frozen=True)
class Side:
    """The posts of one language."""

    texts: pl.Series
    lang: str

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenize(self.texts)

    def _of_kind(self, kind: Kind, **by_form: pl.Series) -> pl.DataFrame:
        at = np.flatnonzero(self._tokens.kind == kind)
        columns = {name: column.gather(self._tokens.form[at]) for name, column in by_form.items()}
        return pl.DataFrame({"pair": self._tokens.post[at], "token": at, **columns})

    @cached_property
    def tags(self) -> pl.DataFrame:
        """One row for each use of a tag, with the stems of its words other than function words."""
        tokens = self._tokens
        tags = self._of_kind(
            Kind.HASHTAG, hashtag=tokens.form_keys, spelling=tokens.form_bodies.str.normalize("NFC")
        )
        pair, at = tags["pair"].to_numpy(), tags["token"].to_numpy()
        place = (at - tokens.offsets[pair] + 0.5) / np.diff(tokens.offsets)[pair]
        tags = tags.with_columns(region=regions(tokens, self.texts)[at], place=place)
        if tags.height and tags["pair"].unique_counts().max() > MOST_TAGS:  # type: ignore[operator]
            raise TagsenseError(f"a post has more than the limit of {MOST_TAGS} hashtags")
        # Of a tag's spellings, the one with most capitals inside it shows its words best.
        spellings = tags.group_by("hashtag").agg(
            pl.col("spelling")
            .sort_by(pl.col("spelling").str.count_matches(r"\p{Lu}\p{Ll}"), "spelling")
            .last()
        )
        words = spellings.select(
            "hashtag", word=Segmenter(self.lang).segment_many(spellings["spelling"])
        ).explode("word")
        word = words["word"].fill_null("")
        words = words.with_columns(
            stem=stems(word), full=zipf(word.str.to_lowercase(), self.lang) < FUNCTION_WORD_ZIPF
        )
        described = words.group_by("hashtag").agg(
            words=pl.col("word").str.contains(r"\p{L}").sum(),
            stems=pl.col("stem").filter(pl.col("full") | ~pl.col("full").any()),
        )
        tags = tags.join(described, on="hashtag", maintain_order="left")
        return tags.with_columns(plain=plain_all(tags["hashtag"])).with_row_index("use")

    @cached_property
    def words(self) -> pl.DataFrame:
        """The untagged words."""
        return self._of_kind(Kind.WORD, stem=stems(self._tokens.form_keys))


@dataclass(frozen=True)
class TagLinks:
    """Every hashtag of some pairs of posts, and the one that it became, if any."""

    pairs: pl.DataFrame
    source: Side
    target: Side

    @classmethod
    def of(cls, pairs: pl.DataFrame, source_lang: str, target_lang: str) -> "TagLinks":
        return cls(pairs, Side(pairs["source"], source_lang), Side(pairs["target"], target_lang))

    @cached_property
    def uses(self) -> pl.DataFrame:
        """Each use of a source tag, its counterpart (columns `*_target`, or nulls) and its `kind`."""
        uses = self.source.tags.join(self._links, on="use", how="left", maintain_order="left").join(
            self.target.tags.rename(lambda name: f"{name}_target"),
            on="use_target",
            how="left",
            maintain_order="left",
        )
        kind = (
            pl.when(pl.col("use_target").is_null())
            .then(pl.lit("nil"))
            .when(pl.col("plain") == pl.col("plain_target"))
            .then(pl.lit("as-is"))
            .when(self._half_tagged(uses))
            .then(pl.lit("part"))
            .otherwise(pl.lit("good"))
        )
        return uses.with_columns(kind=kind)

    @cached_property
    def added(self) -> pl.DataFrame:
        """The uses of target tags that stand for no source tag."""
        return self.target.tags.join(
            self._links, left_on="use", right_on="use_target", how="anti", maintain_order="left"
        )

    def _half_tagged(self, uses: pl.DataFrame) -> pl.Expr:
        """The counterpart has fewer words, and is one short word or has a missing one beside it."""
        fewer = pl.col("stems_target").list.len() < pl.col("stems").list.len()
        translations = (
            uses.filter(fewer).explode("stems").join(self.lexicon, left_on="stems", right_on="stem")
        )
        missing = translations.filter(
            ~pl.col("stems_target").list.contains(pl.col("other")).any().over("use", "stems")
        )
        beside = missing.join(self.target.words, left_on=["pair", "other"], right_on=["pair", "stem"]).filter(
            (pl.col("token_right") - pl.col("token_target")).abs() <= _NEAR
        )
        one_word = (pl.col("words_target") == 1) & pl.col("spelling_target").str.contains(
            r"^\p{L}\p{Ll}{3,}$"
        )
        length = pl.col("plain_target").str.len_chars() / pl.col("plain").str.len_chars()
        has_rest_beside = pl.col("use").is_in(beside["use"].implode())
        inline = pl.col("region_target") == Region.INLINE.value
        return fewer & inline & ((one_word & (length < 0.75)) | (has_rest_beside & (length <= 1)))

    @cached_property
    def lexicon(self) -> pl.DataFrame:
        """Stems that translate each other."""
        step = self.pairs.height // MOST_PAIRS + 1
        bags = Bags.of(self.source.texts[::step], self.target.texts[::step])
        rows, columns = learn_lexicon(bags.source, bags.target).tocoo().coords
        learned = pl.DataFrame(
            {"stem": bags.vocabulary.gather(rows), "other": bags.vocabulary.gather(columns)}
        )
        tags = pl.concat([self.source.tags, self.target.tags])
        own = tags.select(stem=pl.col("stems").explode()).with_columns(other="stem")
        return pl.concat([learned, own]).unique()

    @cached_property
    def _links(self) -> pl.DataFrame:
        """The `use` of a source tag, the `use_target` of its counterpart, and the link's `score`."""
        options = self._options()
        support = pl.lit(1.0) / pl.max_horizontal(pl.len().over("use"), pl.len().over("use_target"))
        for _ in range(_ROUNDS):
            options = options.with_columns(support=support).with_columns(_usage())
            odds = options.select(
                _BASE + pl.sum_horizontal(pl.col(name) * weight for name, weight in _WEIGHTS.items())
            )
            score = odds.to_series().to_numpy()
            chosen = best_first(Matches(options["use"].to_numpy(), options["use_target"].to_numpy(), score))
            options = options.with_columns(score=expit(score), linked=chosen & (score > 0))
            support = pl.col("score") * pl.col("linked")
        return options.filter("linked").select("use", "use_target", "score")

    def _options(self) -> pl.DataFrame:
        """Each source tag beside each tag of its translation, with what the two have in common."""
        forward, backward = self.lexicon, self.lexicon.select(stem="other", other="stem")
        source = _with_translations(self.source, self.target, forward)
        target = _with_translations(self.target, self.source, backward)
        options = source.join(target, on="pair", suffix="_target", maintain_order="left_right")
        return options.with_columns(
            same=pl.col("plain") == pl.col("plain_target"),
            words=pl.mean_horizontal(
                _share("stems", "translations_target"), _share("stems_target", "translations")
            ),
            letters=(
                pl.mean_horizontal(_share("pieces", "pieces_target"), _share("pieces_target", "pieces"))
            ),
            same_region=pl.col("region") == pl.col("region_target"),
            distance=(pl.col("place") - pl.col("place_target")).abs(),
            written_out=pl.mean_horizontal("written_out", "written_out_target"),
        )


def _share(part: str, whole: str) -> pl.Expr:
    shared = pl.col(part).list.set_intersection(whole).list.len()
    return shared / pl.col(part).list.n_unique().clip(lower_bound=1)


def _with_translations(side: Side, other: Side, lexicon: pl.DataFrame) -> pl.DataFrame:
    """The tags, with their stems' translations and the share of them that the other post has untagged."""
    translated = side.tags.select("use", "pair", stem="stems").explode("stem").join(lexicon, on="stem")
    untagged = (
        other.words.join(side.tags, on="pair", how="semi")
        .select("pair", other="stem", untagged=True)
        .unique()
    )
    translations = (
        translated.join(untagged, on=["pair", "other"], how="left")
        .group_by("use")
        .agg(translations="other", written_out=pl.col("stem").filter("untagged").n_unique())
    )
    padded = "^" + pl.col("plain")
    return side.tags.join(translations, on="use", how="left", maintain_order="left").with_columns(
        pl.col("translations").fill_null([]),
        written_out=pl.col("written_out").fill_null(0) / pl.col("stems").list.len(),
        pieces=pl.concat_list(padded.str.extract_all(".."), padded.str.slice(1).str.extract_all("..")),
        uses=pl.len().over("hashtag"),
    )


def _usage() -> list[pl.Expr]:
    """The shares of their other uses in which the two tags go together, and with something else."""
    together = pl.col("support").sum().over("plain", "plain_target") - pl.col("support")
    others = [pl.col(uses) - 1 for uses in ("uses", "uses_target")]
    return [
        pl.mean_horizontal(together / (count + 1) for count in others).alias("together"),
        pl.sum_horizontal((count - together).clip(0) / (count + 3) for count in others)
        .truediv(2)
        .alias("apart"),
    ]
