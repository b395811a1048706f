import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from tagsense.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_installed_wikipedia(tmp_path_factory):
    os.environ["TAGSENSE_HOME"] = str(tmp_path_factory.mktemp("data"))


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
