import threading

import psutil
import pytest

from tagsense.kb.wikipedia import dump
from tagsense.kb.wikipedia.build import build_kb
from tests.dumps import write_dump

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_builds_what_one_machine_does(pages, contents, tmp_path, monkeypatch):
    path = write_dump(tmp_path / "dump.xml.bz2", pages)
    local = build_kb(path, tmp_path / "local")
    monkeypatch.setattr(dump, "PIECE_BYTES", 500)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim, finished = psutil.Process(cluster.workers[0].pid), threading.Event()

        def kill_once_work_has_begun():
            while not finished.wait(0.01):
                if any(tmp_path.glob(".cluster.partial/*/scratch/prose-*")):
                    return victim.kill()

        killer = threading.Thread(target=kill_once_work_has_begun)
        killer.start()
        try:
            built = build_kb(path, tmp_path / "cluster", scheduler=cluster.scheduler_address)
        finally:
            finished.set()
            killer.join()
        assert not victim.is_running()
    assert contents(built) == contents(local)
