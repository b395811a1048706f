import threading

import psutil
import pytest
from distributed import LocalCluster

import tagsense
from tagsense.pipeline import survey
from tests import corpus
from tests.same import assert_same_analysis
from tests.waiting import wait_until

pytestmark = pytest.mark.slow

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


def test_a_cluster_equals_one_machine_whatever_its_size_and_if_a_worker_dies(example, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "SHARD_POSTS", 100)
    posts = corpus.EXAMPLES / "posts.csv"
    with LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        address = cluster.scheduler_address
        assert_same_analysis(tagsense.analyze(posts, tmp_path / "one", scheduler=address), example)

        cluster.scale(2)
        cluster.wait_for_workers(2)
        victim = psutil.Process(cluster.workers[0].pid)

        def kill_midway():
            wait_until(lambda: any(tmp_path.glob("*two*/**/*.parquet")))
            victim.kill()

        threading.Thread(target=kill_midway, daemon=True).start()
        assert_same_analysis(tagsense.analyze(posts, tmp_path / "two", scheduler=address), example)
        assert not victim.is_running()


def test_an_address_that_is_none_gets_one_line(tmp_path):
    with pytest.raises(tagsense.TagsenseError, match="no Dask scheduler answers at nonsense://x"):
        tagsense.analyze(["#a"], tmp_path / "a", scheduler="nonsense://x")
    assert not list(tmp_path.iterdir())
