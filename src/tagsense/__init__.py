"""tagsense tells you what hashtags mean, and carries them across languages.

Each name is imported on first use, so that a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagsense.analysis import Analysis, analyze
    from tagsense.base.errors import TagsenseError
    from tagsense.bilingual.alignment import align
    from tagsense.bilingual.glossary import Glossary
    from tagsense.bilingual.learning import audit_hashtags, learn_glossary
    from tagsense.bilingual.translation.engine import Engine, Hypothesis
    from tagsense.bilingual.translation.translator import Translator, translate
    from tagsense.evaluation.classification import evaluate_topics
    from tagsense.evaluation.relatedness import evaluate_relatedness
    from tagsense.evaluation.sampling import sample_pairs, sample_tags
    from tagsense.kb.store import KnowledgeBase
    from tagsense.kb.summary import list_kbs
    from tagsense.kb.wikipedia.build import build_kb
    from tagsense.kb.wikipedia.install import install_kb
    from tagsense.linking.linker import Annotation, Linker
    from tagsense.posts.options import ReadOptions
    from tagsense.posts.reading import read_posts
    from tagsense.posts.statistics import stats
    from tagsense.text.layout import layout
    from tagsense.text.segmentation.segmenter import Segmenter, segment
    from tagsense.text.segmentation.vocabulary import Vocabulary
    from tagsense.text.tokens import find_hashtags

_HOMES = {
    "analysis": "Analysis analyze",
    "base.errors": "TagsenseError",
    "bilingual.alignment": "align",
    "bilingual.glossary": "Glossary",
    "bilingual.learning": "audit_hashtags learn_glossary",
    "bilingual.translation.engine": "Engine Hypothesis",
    "bilingual.translation.translator": "Translator translate",
    "evaluation.classification": "evaluate_topics",
    "evaluation.relatedness": "evaluate_relatedness",
    "evaluation.sampling": "sample_pairs sample_tags",
    "kb.store": "KnowledgeBase",
    "kb.summary": "list_kbs",
    "kb.wikipedia.build": "build_kb",
    "kb.wikipedia.install": "install_kb",
    "linking.linker": "Annotation Linker",
    "posts.options": "ReadOptions",
    "posts.reading": "read_posts",
    "posts.statistics": "stats",
    "text.layout": "layout",
    "text.segmentation.segmenter": "Segmenter segment",
    "text.segmentation.vocabulary": "Vocabulary",
    "text.tokens": "find_hashtags",
}

__all__ = [
    "Analysis", "Annotation", "Engine", "Glossary", "Hypothesis", "KnowledgeBase", "Linker", "ReadOptions",
    "Segmenter", "TagsenseError", "Translator", "Vocabulary", "align", "analyze", "audit_hashtags",
    "build_kb", "evaluate_relatedness", "evaluate_topics", "find_hashtags", "install_kb", "layout",
    "learn_glossary", "list_kbs", "read_posts", "sample_pairs", "sample_tags", "segment", "stats",
    "translate",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"tagsense.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'tagsense' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
