import numpy as np


def assert_same_analysis(found, expected):
    for table in ("hashtags", "entities", "words"):
        assert getattr(found.graph, table).equals(getattr(expected.graph, table)), table
    for matrix in ("tag_entity", "tag_word", "tag_tag", "tag_post", "post_entity", "entity_entity"):
        assert (getattr(found.graph, matrix) != getattr(expected.graph, matrix)).nnz == 0, matrix
    assert np.array_equal(found.space.vectors, expected.space.vectors)
