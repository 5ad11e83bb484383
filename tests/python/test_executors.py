"""Does a sweep on other processes give the bytes of a local one?"""

import multiprocessing
import os
import shutil
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from dask.distributed import Client, LocalCluster

import roofshare

AXES = {"tenants.chat.profile": ["study/short.csv", "study/long.csv"], "device.sms": "0:99:1"}


def rows_in(path):
    return Path(path).read_bytes().count(b"\n") - 1 if Path(path).exists() else 0


class Vanishing(ProcessPoolExecutor):
    """Its workers are fresh processes, and the inputs are gone before any of them starts."""

    with_job = 0

    def submit(self, function, *arguments):
        shutil.rmtree("study", ignore_errors=True)
        self.with_job += arguments[-1] is not None
        return super().submit(function, *arguments)


def test_files_and_policies_travel_with_the_work_but_not_with_every_task(study):
    class LastFirst(roofshare.Policy, name="last-first"):
        def start(self, scenario, orders):
            orders.kernels[-1].rank = -1

    axes = AXES | {"policy": ["mps", LastFirst]}
    roofshare.sweep(study, axes, output="local.csv")
    with Vanishing(2, multiprocessing.get_context("spawn")) as pool:
        rows = roofshare.sweep(study, axes, output="far.csv", executor=pool, jobs=4)
    assert Path("far.csv").read_bytes() == Path("local.csv").read_bytes()
    assert sum(row.status != "ok" for row in rows) == 4
    assert pool.with_job <= 8


def test_a_failed_executor_leaves_rows_to_go_on_from(study):
    class Failing(ThreadPoolExecutor):
        def submit(self, function, key, begin, *rest):
            if begin > 100:
                raise ConnectionError
            return super().submit(function, key, begin, *rest)

    with Failing(2) as pool, pytest.raises(ConnectionError):
        roofshare.sweep(study, AXES, output="far.csv", executor=pool, jobs=1)
    assert 100 < rows_in("far.csv.partial") < 200
    with ThreadPoolExecutor(2) as pool:
        assert roofshare.sweep(study, AXES, output="far.csv", executor=pool) == roofshare.sweep(study, AXES)


def test_a_dask_cluster_loses_a_worker_halfway_and_no_row(study, tmp_path):
    axes = AXES | {"tenants.batch.share": "5%:100%:5%"}
    points = len(roofshare.sweep(study, axes, output="local.csv"))
    killed_at = []

    def kill_halfway(process):
        while rows_in("far.csv.partial") < points / 2 and not Path("far.csv").exists():
            time.sleep(0.01)
        os.kill(process, signal.SIGKILL)
        killed_at.append(rows_in("far.csv.partial"))

    settings = {"host": "127.0.0.1", "dashboard_address": None, "env": {"TMPDIR": str(tmp_path)}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        client.run(os.chdir, "/")
        killer = threading.Thread(target=kill_halfway, args=(min(client.run(os.getpid).values()),), daemon=True)
        killer.start()
        roofshare.sweep(study, axes, output="far.csv", executor=client)
        killer.join()
    assert points / 2 <= killed_at[0] < points
    assert Path("far.csv").read_bytes() == Path("local.csv").read_bytes()
