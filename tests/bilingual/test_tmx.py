import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.pairs import read_pairs
from tagsense.bilingual.tmx import read_tmx, write_tmx

MEMORY = """<?xml version="1.0" encoding="UTF-16"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="*all*"/><body>
<tu><note>n</note>
<tuv xml:lang="FR-ca"><seg>De l'<bpt i="1">&lt;b></bpt>#eau<ept i="1">&lt;/b></ept> <hi>pure</hi>!</seg></tuv>
<tuv lang="en-US"><seg>Pure <ph>{1}<sub>alt</sub></ph>#water &amp; more</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv><tuv xml:lang="de"><seg>Allein</seg></tuv></tu>
</body></tmx>"""


def test_reads_regions_inline_markup_and_utf16(tmp_path):
    path = tmp_path / "memory.tmx"
    path.write_text(MEMORY, encoding="utf-16")
    pairs = read_pairs(path, ("en", "fr"))
    assert pairs.select("source", "target").rows() == [("Pure #water & more", "De l'#eau pure!")]
    with pytest.raises(TagsenseError, match="no pair in en and es: it has de, en, en-us, fr-ca"):
        read_pairs(path, ("en", "es"))
    path.write_text(MEMORY[:200], encoding="utf-16")
    with pytest.raises(TagsenseError, match="not valid TMX"):
        read_pairs(path, ("en", "fr"))


texts = st.text('a<&]>é花🎉"\n ', min_size=1).map("x{}x".format)


@settings(max_examples=20)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
def test_what_is_written_reads_back(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("tmx") / "memory.tmx"
    write_tmx(pairs, path, "en-CA", "fr")
    assert read_tmx(path, ("en", "fr")).rows() == pairs
