"""Take new posts into an analysis: each once, and less those that were deleted or edited since."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.outputs import check_output
from tagsense.base.progress import counted, inform, warn
from tagsense.graph.manifest import Manifest
from tagsense.graph.shards import COLUMNS, Shard, StoredPosts
from tagsense.pipeline.run import Run
from tagsense.pipeline.survey import Survey, cut_shards, post_languages, survey
from tagsense.posts.cleaning import SCHEMA
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reader import PostReader
from tagsense.posts.revisions import Revisions
from tagsense.studies.filters import Filter, Selection
from tagsense.studies.groups import column_named
from tagsense.text.tokens import tokenize

_UNSTORED = [name for name in SCHEMA if name not in COLUMNS]


def ingest(run: Run, manifest: Manifest, reader: PostReader) -> tuple[Survey, int]:
    """Store and survey the reader's new posts. Also returns how many stored ones its notices removed."""
    found = _store(run, manifest, reader)
    shards = StoredPosts(run.files, manifest.segments).shards if reader.revisions.notices else []
    removed = sum(int(reader.revisions.is_outdated(it.read(run.files, COLUMNS)).sum()) for it in shards)
    return _rebuild(run, manifest) if removed or manifest.emptied else found, removed


def _store(run: Run, manifest: Manifest, reader: PostReader) -> Survey:
    earlier = run.earlier
    unique = Deduplicator(earlier.files.array("seen") if earlier else None)
    if earlier:
        if not earlier.files.has("revisions"):  # format 1, which told posts apart by id alone
            for shard in earlier.posts.shards:
                unique.remember(shard.read(earlier.files, ["id", "created_at", "author", "text"]))
        if manifest.site_named and not reader.options.site:
            reader.options = replace(reader.options, site=manifest.site)  # type: ignore[arg-type]
        reader.resume(manifest.inputs, manifest.site, _revisions(earlier.files))

    batches = reader.batches(other_columns=True)
    frames: Iterable[pl.DataFrame] = (
        posts.drop(_UNSTORED)
        for posts in (batches if run.settings.keep_repeats else map(unique.keep_first, batches))
    )
    if manifest.filter:
        frames = _chosen(frames, Filter.from_json(manifest.filter), must_match=not earlier)
    found = survey(run, cut_shards(frames, len(manifest.segments), sum(manifest.segments)))
    run.files.write_array("seen", unique.seen)
    run.files.write_table("revisions", reader.revisions.table)
    if not earlier and reader.sites:
        manifest.site, manifest.site_named = reader.sites.most_common(1)[0][0], bool(reader.options.site)
    manifest.inputs += reader.inputs
    manifest.only_files &= bool(reader.inputs)
    manifest.segments += [shard.size for shard in found.shards]
    manifest.repeats += unique.repeats
    manifest.reposts += unique.reposts
    manifest.skipped += reader.skipped.notes()
    return found


def _chosen(frames: Iterable[pl.DataFrame], filter: Filter, must_match: bool) -> Iterator[pl.DataFrame]:
    """The posts that pass the filter, with their authors' columns."""
    selection = Selection(filter)
    for posts in frames:
        if any(column_named(each.column, posts.columns) == "lang" for each in filter.where):
            posts = posts.with_columns(
                lang=post_languages(posts["lang"], tokenize(posts["text"], posts["site"]))
            )
        posts = filter.with_columns(posts.lazy()).collect()
        yield posts.filter(selection.matches(posts.lazy()))
    if must_match and selection.read:
        selection.check()
    selection.warn_of_gaps()
    if selection.chosen < selection.read:
        inform(f"Kept {selection.chosen:,} of {counted(selection.read, 'post')}: {filter}.")


def carry_over(before: Files, after: Files) -> None:
    """Keep what `ingest` knows of the posts when all else is built again."""
    after.write_array("seen", before.array("seen"))
    if before.has("revisions"):
        after.write_table("revisions", before.table("revisions"))


def remove_pages(folder: Path) -> None:
    """Remove the pages that tagsense wrote in an analysis's folder, as they may quote a deleted post."""
    for page in folder.glob("*.html"):
        try:
            check_output(page)
        except TagsenseError:
            warn(f"{page} is not as tagsense wrote it, so it stays: it may quote a deleted post")
        else:
            page.unlink()
            inform(f"Removed {page.name}, which may have quoted such a post: write the report again.")


def _rebuild(run: Run, manifest: Manifest) -> Survey:
    """Store again the posts that were not deleted or edited, and detach `run` from the earlier analysis.

    Counts cannot be subtracted, and a post's words lie in several files, so all is built again.
    """
    posts, revisions = StoredPosts(run.files, manifest.segments), _revisions(run.files)
    unique = Deduplicator(run.files.array("seen").copy())
    # The shards that this run wrote make way for the new ones.
    aside = Files(run.scratch.root / "aside", run.files.elsewhere)
    aside.root.mkdir()
    for entry in run.files.root.iterdir():
        if entry != run.scratch.root:
            entry.rename(aside.root / entry.name)
    run.files, run.earlier = Files(run.files.root), None

    found = survey(run, cut_shards(_current_posts(posts.shards, aside, revisions, unique), 0, 0))
    run.files.write_array("seen", unique.seen)
    run.files.write_table("revisions", revisions.table)
    manifest.segments = [shard.size for shard in found.shards]
    return found


def _current_posts(
    shards: Iterable[Shard], files: Files, revisions: Revisions, unique: Deduplicator
) -> Iterator[pl.DataFrame]:
    for shard in shards:
        posts = shard.read(files)
        outdated = revisions.is_outdated(posts)
        if outdated.any():
            unique.forget(posts.filter(outdated))
        yield posts.filter(~outdated)


def _revisions(files: Files) -> Revisions:
    return Revisions(files.table("revisions") if files.has("revisions") else None)
