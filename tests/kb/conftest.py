import pytest

from tagsense.kb.wikipedia.build import build_kb
from tests.dumps import write_dump


@pytest.fixture
def build(tmp_path):
    """Build a knowledge base from a mapping of titles to wikitext."""
    return lambda pages, **options: build_kb(
        write_dump(tmp_path / "dump.xml", pages, **options), tmp_path / "kb"
    )


@pytest.fixture(scope="session")
def pages():
    return {
        "Mercury (planet)": "'''Mercury''' (symbol ☿) is a planet. See the [[Sun]]. [[Category:Planets]]",
        "Mercury (element)": "Liquid '''mercury''' is a metal, unlike [[Mercury (planet)|Mercury]].",
        "Mercury": "[[Mercury (planet)]] or [[Mercury (element)]] {{disambiguation}}",
        "Sun": "The '''Sun''' lights [[Mercury (planet)|Mercury]] and [[venus]].\n[[Category:Stars]]",
        "Venus": "{{Infobox|star=[[Sol|the day star]]}}Venus is past [[mercury_(planet)#Orbit|Mercury]].",
        "Thermometer": "It holds [[quicksilver|mercury]] and warms in [[Sol|the day star]]. [[Nowhere]]",
        "Quicksilver": "#REDIRECT [[Mercury (element)]]",
        "Sol": "#REDIRECT [[Our sun]]",
        "Our sun": "#REDIRECT [[Sun]]",
        "List of planets": "* [[Venus]]\n* [[Venus|the morning star]]",
        "1969": "[[Venus]] was visited.",
        "Talk:Venus": "[[Venus]] [[Sun]] mercury",
        "Category:Planets": "[[Category:Astronomy]]",
        "Category:Stars": "[[Category:Astronomy]]",
    }


@pytest.fixture(scope="session")
def contents():
    """Every stored file's bytes, by name."""
    return lambda kb: {name: path.read_bytes() for name, path in kb.files.elsewhere.items()}
