"""How related two entities are, judged by the pages that link to both."""

import math

from tagsense.base.compiled import kernel

MIN_SHARED = 2


@kernel
def milne_witten(size_a: int, size_b: int, shared: int, pages: int) -> float:
    """rel(a, b) of two different entities, from the sizes of their in-link sets and of the overlap."""
    if shared < MIN_SHARED:
        return 0.0
    smaller, larger = min(size_a, size_b), max(size_a, size_b)
    if smaller >= pages:
        return 1.0
    distance = (math.log(larger) - math.log(shared)) / (math.log(pages) - math.log(smaller))
    return max(0.0, 1.0 - distance)
