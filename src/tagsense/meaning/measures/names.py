"""The paper's measures by name. Each is imported on first use, since some need Numba."""

from importlib import import_module

from tagsense.base.errors import TagsenseError
from tagsense.graph.graph import Graph
from tagsense.meaning.measures.measure import Measure

FUSED = "fused"
PAPER_MEASURES = {
    "exp-cos-entity": ("cosines", "ExpCosEntity"),
    "topk-pairs": ("topk_pairs", "TopkPairs"),
    "cos-ppr": ("pagerank", "CosPPR"),
    "cos-entity": ("cosines", "CosEntity"),
    "cos-text": ("cosines", "CosText"),
    "cos-llda": ("cosines", "CosLLDA"),
}
MEASURES = (FUSED, *PAPER_MEASURES)


def paper_measure(name: str, graph: Graph) -> Measure:
    if name not in PAPER_MEASURES:
        raise TagsenseError(f"there is no measure {name!r}: use one of {', '.join(MEASURES)}")
    module, measure = PAPER_MEASURES[name]
    return getattr(import_module(f"{__package__}.{module}"), measure)(graph)
