import json

import pytest

from tagsense.posts.reader import read_posts


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON Lines records to a file."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """Some columns of the posts in a file with this content, as tuples or plain values."""

    def rows(name, content, columns="text", **options):
        posts = read_posts(save(name, content), **options).select(columns.split())
        return posts.rows() if posts.width > 1 else posts.to_series().to_list()

    return rows
