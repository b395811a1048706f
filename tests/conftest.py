import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tagsense
from tagsense.cli.main import run
from tests import corpus

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_configure(config):
    """Numba misses an edit to a kernel that another file's kernel calls, so each edit gets a new cache."""
    sources = [file.read_bytes() for file in sorted(Path(tagsense.__file__).parent.rglob("*.py"))]
    kernels = zlib.crc32(b"".join(source for source in sources if b"base.compiled" in source))
    os.environ.setdefault("NUMBA_CACHE_DIR", str(config.rootpath / ".numba_cache" / f"{kernels:08x}"))


@pytest.fixture(scope="session", autouse=True)
def _no_installed_wikipedia(tmp_path_factory):
    os.environ["TAGSENSE_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session", autouse=True)
def _no_multilingual_encoder():
    """Posts in other languages get an encoder only where a test names one, so nothing is downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagsense.embedding.encoder_choice.MULTILINGUAL_SHARE", 2)
        patch.setattr("tagsense.meaning.topics.post_topics.DEFAULT_ENCODER", "static")
        yield


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run a command line in this process: `cli("segment", "#a").out`."""

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def tiny_kb(tmp_path_factory):
    return corpus.build_tiny_kb(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny(tiny_kb):
    """The analysis of `tests.corpus`. Do not change it."""
    return tagsense.analyze(corpus.POSTS, kb=tiny_kb, linker="tagme", lang="en")


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The analysis of the example posts, with no Wikipedia. Do not change it."""
    return tagsense.analyze(corpus.EXAMPLES / "posts.csv", tmp_path_factory.mktemp("example") / "analysis")
