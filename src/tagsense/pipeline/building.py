"""`analyze`, `add` and `refit`: the same passes, over all posts or only the new ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tagsense.base.errors import TagsenseError
from tagsense.base.files import Files
from tagsense.base.folders import LASTING_PREFIX, Draft, write_folder
from tagsense.base.progress import counted, inform
from tagsense.base.workers import Workers
from tagsense.embedding.fitting import fit_space
from tagsense.graph.entity_edges import entity_edges
from tagsense.graph.graph import KIND, Graph
from tagsense.graph.settings import Settings
from tagsense.kb.installed import find_kb, installed_for
from tagsense.kb.store import KnowledgeBase
from tagsense.linking.linker import Linker
from tagsense.pipeline.counting import write_counts
from tagsense.pipeline.knowledge import EDGES_PER_ENTITY, knowledge_from_posts
from tagsense.pipeline.numbering import Numbering
from tagsense.pipeline.run import Run
from tagsense.pipeline.spellings import SpellingWords, main_languages, split_spellings, usual_spellings
from tagsense.pipeline.survey import Survey, cut_shards, survey
from tagsense.pipeline.tags import write_hashtags
from tagsense.pipeline.vocabulary import count_words
from tagsense.posts.deduplicate import Deduplicator
from tagsense.posts.reading import PostReader

FROM_POSTS = "posts"
Knowledge = KnowledgeBase | str | Path | None
"""A knowledge base, its name or folder, "posts", or None for the installed Wikipedia if there is one."""


def analyze(reader: PostReader, out: str | Path, kb: Knowledge, settings: Settings, workers: Workers) -> None:
    kb = _opened(kb)
    with write_folder(out, KIND) as draft, _running(draft, settings, workers, None) as run:
        draft.about.update(
            settings=asdict(settings), inputs=[], segments=[], repeats=0, reposts=0, skipped=[]
        )
        _build(run, draft, _read(run, draft, reader), kb)


def add(folder: str | Path, reader: PostReader, workers: Workers) -> None:
    with write_folder(folder, KIND, extend=True) as draft:
        earlier = _graph_before(draft)
        kb = _knowledge_of(earlier)
        with _running(draft, earlier.settings, workers, earlier) as run:
            found = _read(run, draft, reader)
            if found.shards:
                _build(run, draft, found, kb)
    inform(f"Added {counted(sum(shard.size for shard in found.shards), 'new post')}.")


def refit(folder: str | Path, kb: Knowledge, workers: Workers) -> None:
    """Analyse the stored posts afresh, with the same knowledge unless `kb` names another."""
    with write_folder(folder, KIND, extend=True) as draft:
        before = _graph_before(draft)
        if kb is None:
            kb = _knowledge_of(before)
        kept = {name: path for name, path in draft.files.elsewhere.items() if name.startswith(LASTING_PREFIX)}
        draft.files = Files(draft.files.root, kept)
        draft.files.write_array("seen", before.files.array("seen"))
        with _running(draft, before.settings, workers, None) as run:
            _build(run, draft, survey(run, [(shard, None) for shard in before.posts.shards]), _opened(kb))


@contextmanager
def _running(draft: Draft, settings: Settings, workers: Workers, earlier: Graph | None) -> Iterator[Run]:
    with workers:
        workers.check_reach(draft.scratch)
        yield Run(draft.files, Files(draft.scratch), settings, workers, earlier)


def _graph_before(draft: Draft) -> Graph:
    assert draft.previous is not None
    return Graph.of(draft.previous)


def _knowledge_of(graph: Graph) -> KnowledgeBase | str:
    return FROM_POSTS if graph.about["knowledge"]["source"] == FROM_POSTS else graph.kb


def _opened(kb: Knowledge) -> KnowledgeBase | str | None:
    return kb if kb is None or kb == FROM_POSTS else find_kb(kb)


def _read(run: Run, draft: Draft, reader: PostReader) -> Survey:
    about = draft.about
    folder = Deduplicator(run.earlier.files.array("seen") if run.earlier else None)
    frames = reader if run.settings.keep_repeats else map(folder.fold, reader)
    found = survey(run, cut_shards(frames, len(about["segments"]), sum(about["segments"])))
    run.files.write_array("seen", folder.seen)
    about.update(
        inputs=about["inputs"] + [asdict(each) for each in reader.inputs],
        segments=about["segments"] + [shard.size for shard in found.shards],
        repeats=about["repeats"] + folder.repeats,
        reposts=about["reposts"] + folder.reposts,
        skipped=about["skipped"] + reader.skipped.notes(),
    )
    return found


def _build(run: Run, draft: Draft, found: Survey, knowledge: KnowledgeBase | str | None) -> None:
    run.shards = found.shards
    if found.spellings["mention"].all():
        posts = sum(draft.about["segments"])
        raise TagsenseError(f"found no hashtag in {counted(posts, 'post')}, so there is nothing to analyse")
    languages = main_languages(found.languages)
    lang = run.earlier.lang if run.earlier else languages[0]
    knowledge = installed_for(lang) if knowledge is None else knowledge
    kb = knowledge if isinstance(knowledge, KnowledgeBase) else None
    draft.about.update(lang=lang, languages=dict(sorted(found.languages.items())))
    draft.about["knowledge"] = _write_graph(run, found, languages, lang, kb)
    fit_space(
        Graph(run.files, draft.about, draft.scratch / "cache"), run.files / "fused", run.workers.threads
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
