"""`analyze`, `add` and `refit`: the same passes, over all posts or only the new ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.folders import LASTING_PREFIX, Draft, write_folder
from tagsense.base.progress import collecting_warnings, counted, inform
from tagsense.base.workers import Workers
from tagsense.embedding.fitting import fit_space
from tagsense.graph.entity_edges import entity_edges
from tagsense.graph.graph import KIND, Graph
from tagsense.graph.manifest import FROM_POSTS, InputFile, Manifest, Settings
from tagsense.graph.shards import StoredPosts
from tagsense.kb.installed import find_kb, installed_for
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker
from tagsense.pipeline.counting import write_counts
from tagsense.pipeline.knowledge import EDGES_PER_ENTITY, knowledge_from_posts
from tagsense.pipeline.replacing import check_nothing_lost
from tagsense.pipeline.run import Numbering, Run
from tagsense.pipeline.spellings import SpellingWords, split_spellings, usual_spellings
from tagsense.pipeline.survey import Survey, cut_shards, survey
from tagsense.pipeline.tags import write_hashtags
from tagsense.pipeline.vocabulary import count_words
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reading import PostReader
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
) -> None:
    kb, manifest = _opened(kb), Manifest(settings.check(), only_files=True)
    with write_folder(out, KIND) as draft, _running(draft, manifest, workers, None) as run:
        found = _read(run, manifest, reader)
        if not replace:
            check_nothing_lost(out, manifest, StoredPosts(run.files, manifest.segments))
        _build(run, manifest, found, kb)


def add(folder: str | Path, reader: PostReader, workers: Workers) -> None:
    with write_folder(folder, KIND, extend=True) as draft:
        earlier, manifest = _graph_before(draft), Manifest.from_json(draft.about)
        kb = _knowledge_of(earlier)
        with _running(draft, manifest, workers, earlier) as run:
            found = _read(run, manifest, reader)
            if found.shards:
                _build(run, manifest, found, kb)
    inform(f"Added {counted(sum(shard.size for shard in found.shards), 'new post')}.")


def refit(folder: str | Path, kb: Knowledge, workers: Workers) -> None:
    """Analyse the stored posts afresh, with the same knowledge unless `kb` names another."""
    with write_folder(folder, KIND, extend=True) as draft:
        before, manifest = _graph_before(draft), Manifest.from_json(draft.about)
        if kb is None:
            kb = _knowledge_of(before)
        kept = {name: path for name, path in draft.files.elsewhere.items() if name.startswith(LASTING_PREFIX)}
        draft.files = Files(draft.files.root, kept)
        draft.files.write_array("seen", before.files.array("seen"))
        with _running(draft, manifest, workers, None) as run:
            _build(run, manifest, survey(run, [(shard, None) for shard in before.posts.shards]), _opened(kb))


@contextmanager
def _running(draft: Draft, manifest: Manifest, workers: Workers, earlier: Graph | None) -> Iterator[Run]:
    """The manifest, as the passes leave it, goes into the draft."""
    with workers:
        workers.check_reach(draft.scratch)
        yield Run(draft.files, Files(draft.scratch), manifest.settings, workers, earlier)
    draft.about = manifest.to_json()


def _graph_before(draft: Draft) -> Graph:
    assert draft.previous is not None
    return Graph.of(draft.previous)


def _knowledge_of(graph: Graph) -> KnowledgeBase | str:
    return graph.kb if graph.manifest.has_wikipedia else FROM_POSTS


def _opened(kb: Knowledge) -> KnowledgeBase | str | None:
    return kb if kb is None or kb == FROM_POSTS else find_kb(kb)


def _read(run: Run, manifest: Manifest, reader: PostReader) -> Survey:
    unique = Deduplicator(run.earlier.files.array("seen") if run.earlier else None)
    frames = reader if run.settings.keep_repeats else map(unique.fold, reader)
    found = survey(run, cut_shards(frames, len(manifest.segments), sum(manifest.segments)))
    run.files.write_array("seen", unique.seen)
    manifest.inputs += [
        InputFile(each.name, each.bytes, each.fingerprint, str(Path(each.name).absolute()))
        for each in reader.inputs
    ]
    manifest.only_files &= bool(reader.inputs)
    manifest.segments += [shard.size for shard in found.shards]
    manifest.repeats += unique.repeats
    manifest.reposts += unique.reposts
    manifest.skipped += reader.skipped.notes()
    return found


def _build(run: Run, manifest: Manifest, found: Survey, knowledge: KnowledgeBase | str | None) -> None:
    run.shards = found.shards
    if found.spellings["mention"].all():
        posts = counted(sum(manifest.segments), "post")
        raise TagsenseError(f"found no hashtag in {posts}, so there is nothing to analyse")
    languages = main_languages(found.languages)
    manifest.lang = lang = run.earlier.lang if run.earlier else languages[0]
    manifest.languages = dict(sorted(found.languages.items()))
    knowledge = installed_for(lang) if knowledge is None else knowledge
    kb = knowledge if isinstance(knowledge, KnowledgeBase) else None
    manifest.knowledge = _write_graph(run, found, languages, lang, kb)
    with collecting_warnings() as manifest.warnings:
        fit_space(
            Graph(run.files, manifest, run.scratch.root / "cache"), run.files / "fused", run.workers.threads
        )


def _write_graph(
    run: Run, found: Survey, languages: list[str], lang: str, wikipedia: KnowledgeBase | None
) -> dict[str, Any]:
    """Returns what the manifest says of the knowledge."""
    files, scratch, settings = run.files, run.scratch, run.settings
    files.write_table("spellings", found.spellings)
    split = split_spellings(found.spellings, languages, wikipedia, run.workers.threads)
    spelling_words = SpellingWords(scratch / "spellings")
    spelling_words.write(split)
    hashtags, tags = usual_spellings(split), Numbering(scratch / "tags")
    tags.write(hashtags["hashtag"])
    tag_post = write_hashtags(run, hashtags, tags)

    vocabulary, capitalised = count_words(run, spelling_words, phrases=wikipedia is None)
    files.write_table("words", vocabulary)
    words = Numbering(scratch / "words")
    words.write(vocabulary["word"])

    if wikipedia is None:
        files.write_table("capitalised", capitalised)
        marking = split if settings.read_tags else split.clear()
        kb, cap, place = knowledge_from_posts(run, marking, capitalised, tags, lang), EDGES_PER_ENTITY, {}
    else:
        kb, cap, place = wikipedia, None, {"path": str(wikipedia.files.root.parent)}
    del split, hashtags, vocabulary, capitalised

    linker = Linker(kb, method=settings.linker, read_tags=settings.read_tags, rho=settings.rho, lang=lang)
    in_links = kb.in_links[write_counts(run, linker, tags, words, tag_post)]
    edges = entity_edges(in_links, kb.pages, settings.min_relatedness, cap, run.workers, scratch / "edges")
    files.write_matrix("entity_entity", edges)
    return kb.about | place
