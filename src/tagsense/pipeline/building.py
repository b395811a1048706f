"""`analyze`, `add` and `refit`: the same passes, over all posts or only the new ones."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.folders import POSTS_PREFIX, Draft, write_folder
from tagsense.base.progress import collecting_warnings, counted, inform
from tagsense.base.workers import Workers
from tagsense.embedding.encoded import read_encoded, write_encoded
from tagsense.embedding.fitting import write_space
from tagsense.graph.graph import KIND, Graph
from tagsense.graph.manifest import FROM_POSTS, Manifest, Settings
from tagsense.graph.shards import StoredPosts
from tagsense.kb.installed import find_kb, installed_for
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker
from tagsense.pipeline.corpus_phrases import knowledge_from_posts
from tagsense.pipeline.counting import count_words, write_counts, write_hashtags
from tagsense.pipeline.entities import Linkers, write_entities
from tagsense.pipeline.ingest import carry_over, ingest, remove_pages
from tagsense.pipeline.replacing import check_nothing_lost
from tagsense.pipeline.run import Numbering, Run
from tagsense.pipeline.spellings import SpellingWords, split_spellings
from tagsense.pipeline.survey import Survey, survey
from tagsense.posts.reader import PostReader
from tagsense.studies.filters import Filter
from tagsense.text.languages import main_languages

Knowledge = KnowledgeBase | str | Path | None
"""A knowledge base, its name or folder, "posts", or None for the installed Wikipedia if there is one."""


def analyze(
    reader: PostReader,
    out: str | Path,
    kb: Knowledge,
    settings: Settings,
    workers: Workers,
    replace: bool = False,
    filter: Filter | None = None,
) -> None:
    wikipedias, manifest = _opened(kb), Manifest(settings.check(), only_files=True)
    manifest.filter = filter.to_json() if filter else {}
    with write_folder(out, KIND) as draft, _running(draft, manifest, workers, None) as run:
        found, _ = ingest(run, manifest, reader)
        if not replace:
            check_nothing_lost(out, manifest, StoredPosts(run.files, manifest.segments))
        _build(run, manifest, found, wikipedias)


def add(folder: str | Path, reader: PostReader, workers: Workers) -> None:
    stored = Graph.open(folder)
    if not (stored.manifest.emptied or SpellingWords(stored.files).exists()):  # format 1 did not keep these
        inform("Bringing this analysis up to the current format first.")
        refit(folder, None, workers)
    del stored  # Windows cannot remove a file that is mapped
    with write_folder(folder, KIND, extend=True) as draft:
        earlier, manifest = _graph_before(draft), Manifest.from_json(draft.about)
        kb = earlier.wikipedias
        with _running(draft, manifest, workers, earlier) as run:
            found, removed = ingest(run, manifest, reader)
            encoded = {} if removed else read_encoded(earlier)  # a deleted post's vector must go too
            # Having nothing left to analyse must not keep a deleted post.
            manifest.emptied = run.earlier is None and found.spellings["mention"].all()
            if manifest.emptied:
                run.files.write_table("spellings", found.spellings)
            elif found.shards:
                _build(run, manifest, found, kb)
    if encoded:
        write_encoded(Graph.open(folder), encoded)
    inform(f"Added {counted(sum(manifest.segments) + removed - len(earlier.posts), 'new post')}.")
    if removed:
        inform(f"Removed {counted(removed, 'post')} that had been deleted or edited.")
        remove_pages(Path(folder).expanduser())


def refit(folder: str | Path, kb: Knowledge, workers: Workers, encoder: str | None = None) -> None:
    """Analyse the stored posts afresh, with the same knowledge and encoder unless others are named."""
    with write_folder(folder, KIND, extend=True) as draft:
        before, manifest = _graph_before(draft), Manifest.from_json(draft.about)
        manifest.settings = dataclasses.replace(
            manifest.settings, encoder=encoder or manifest.settings.encoder
        )
        wikipedias = before.wikipedias if kb is None else _opened(kb)
        kept = {name: path for name, path in draft.files.elsewhere.items() if name.startswith(POSTS_PREFIX)}
        draft.files = Files(draft.files.root, kept)
        carry_over(before.files, draft.files)
        with _running(draft, manifest, workers, None) as run:
            _build(run, manifest, survey(run, [(shard, None) for shard in before.posts.shards]), wikipedias)


@contextmanager
def _running(draft: Draft, manifest: Manifest, workers: Workers, earlier: Graph | None) -> Iterator[Run]:
    """The manifest, as the passes leave it, goes into the draft."""
    with workers:
        workers.check_reach(draft.scratch)
        run = Run(draft.files, Files(draft.scratch), manifest.settings, workers, earlier)
        yield run
    draft.about, draft.files = manifest.to_json(), run.files


def _graph_before(draft: Draft) -> Graph:
    assert draft.previous is not None
    return Graph.of(draft.previous)


def _opened(kb: Knowledge) -> list[KnowledgeBase] | None:
    """The Wikipedias to use, or None for the installed ones."""
    return None if kb is None else [] if kb == FROM_POSTS else [find_kb(kb)]


def _build(run: Run, manifest: Manifest, found: Survey, knowledge: list[KnowledgeBase] | None) -> None:
    run.shards = found.shards
    if found.spellings["mention"].all():
        posts = counted(sum(manifest.segments), "post")
        raise TagsenseError(f"found no hashtag in {posts}, so there is nothing to analyse")
    languages = main_languages(found.languages)
    manifest.lang = lang = run.earlier.lang if run.earlier else languages[0]
    manifest.languages = dict(sorted(found.languages.items()))
    wikipedias = _installed(lang, languages, run.settings) if knowledge is None else knowledge
    main, *others = _write_graph(run, found, languages, manifest, wikipedias)
    manifest.knowledge, manifest.other_wikipedias = main, others
    with collecting_warnings() as manifest.warnings:
        graph = Graph(run.files, manifest, run.scratch.root / "cache")
        write_space(graph, run.earlier, run.workers.threads)


def _installed(lang: str, languages: list[str], settings: Settings) -> list[KnowledgeBase]:
    """The Wikipedia of the main language and, unless TagMe is to run as published, those of the others."""
    found = [installed_for(each) for each in ([lang] if settings.linker == "tagme" else [lang, *languages])]
    return (
        list({kb.fingerprint: kb for kb in found if kb is not None}.values()) if found[0] is not None else []
    )


def _write_graph(
    run: Run, found: Survey, languages: list[str], manifest: Manifest, wikipedias: list[KnowledgeBase]
) -> list[dict[str, Any]]:
    """Returns what the manifest says of each Wikipedia, or else of the phrases."""
    files, scratch, settings = run.files, run.scratch, run.settings
    files.write_table("spellings", found.spellings)
    split = split_spellings(run, found.spellings, languages, next(iter(wikipedias), None))
    hashtags = run.workers.start(write_hashtags, run, split)
    spelling_words = SpellingWords(files)
    spelling_words.write(split)
    with_phrases = not wikipedias or settings.linker != "tagme"
    vocabulary, capitalised = count_words(run, spelling_words, phrases=with_phrases)
    words = Numbering(scratch / "words")
    words.write(vocabulary["word"])
    tags = hashtags.result()
    counts = run.workers.start(write_counts, run, tags, words, vocabulary)

    linker = partial(Linker, method=settings.linker, read_tags=settings.read_tags, rho=settings.rho)
    phrases = None
    if with_phrases:
        files.write_table("capitalised", capitalised)
        marking = split if settings.read_tags else split.clear()
        phrases = linker(knowledge_from_posts(run, marking, capitalised, manifest.lang, not wikipedias))
    del split, vocabulary, capitalised
    counts.result()

    pages = [linker(kb, lang=None if number else manifest.lang) for number, kb in enumerate(wikipedias)]
    shards = StoredPosts(files, manifest.segments).shards
    linkers = Linkers(pages, phrases)
    write_entities(run, linkers, shards, words)
    described = [each.about | {"path": str(each.files.root.parent)} for each in wikipedias]
    return described or [linkers.kbs[0].about]
