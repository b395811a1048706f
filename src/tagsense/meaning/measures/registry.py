"""The measures by name. The paper's are imported on first use, since some need Numba."""

from collections.abc import Callable
from importlib import import_module

from tagsense.base.errors import TagsenseError
from tagsense.embedding.space import Space
from tagsense.meaning.measures.fused import Fused
from tagsense.meaning.measures.measure import Measure


def _on_graph(module: str, name: str) -> Callable[[Space], Measure]:
    return lambda space: getattr(import_module(f"{__package__}.{module}"), name)(space.graph)


FUSED = "fused"
MEASURES: dict[str, Callable[[Space], Measure]] = {
    FUSED: Fused,
    "exp-cos-entity": _on_graph("cosines", "ExpCosEntity"),
    "topk-pairs": _on_graph("topk_pairs", "TopkPairs"),
    "cos-ppr": _on_graph("pagerank", "CosPPR"),
    "cos-entity": _on_graph("cosines", "CosEntity"),
    "cos-text": _on_graph("cosines", "CosText"),
    "cos-llda": _on_graph("cosines", "CosLLDA"),
}


def measure_named(name: str, space: Space) -> Measure:
    if name not in MEASURES:
        raise TagsenseError(f"there is no measure {name!r}: use one of {', '.join(MEASURES)}")
    return MEASURES[name](space)
