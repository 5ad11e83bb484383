"""Do Ctrl-C, threads and forks leave the module whole?"""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from conftest import two_tenants

import roofshare

ENDLESS = two_tenants(policy="timeslice:quantum=1us")
for tenant in ENDLESS["tenants"]:
    tenant["kernels"][0]["repeat"] = 10**9


class Idle(roofshare.Policy, name="idle"):
    def decide(self, view, orders):
        pass


def children():
    return set(psutil.Process().children())


@pytest.mark.parametrize(
    "call",
    [
        roofshare.run,
        roofshare.compare,
        lambda scenario: scenario.run(policy=Idle),
        lambda scenario: roofshare.sweep(scenario, {"seed": "1:9:1"}, jobs=1),
        lambda scenario: roofshare.sweep(scenario, {"seed": "1:9:1"}, jobs=2),
        lambda scenario: roofshare.search(scenario, {"seed": "1:9"}, jobs=2),
        lambda _: roofshare.advise(roofshare.EXAMPLES / "serving.yaml", effort=1000),
        lambda _: roofshare.tune(command="sleep 1000 {x}"),
    ],
)
def test_ctrl_c_interrupts_a_call_that_would_take_hours(call):
    scenario, before = roofshare.load(ENDLESS), children()
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call(scenario)
    assert children() <= before
    once = {"tenants.a.kernels.0.repeat": 1, "tenants.b.kernels.0.repeat": 1}
    assert scenario.run(once, policy="serial").makespan_s == pytest.approx(4e-3)


def late_start(milliseconds, scenario=None):
    scenario = scenario or roofshare.load(two_tenants())
    return scenario.run({"tenants.b.start": f"{milliseconds}ms"}, policy=Idle).makespan_s


def test_threads_and_forks_each_get_their_own_answer():
    shared = roofshare.load(two_tenants())
    starts = range(3, 403)

    def work(start):
        if start % 50 == 0:
            return roofshare.sweep(shared, {"tenants.b.start": [f"{start}ms"] * 4}, policy=Idle, jobs=2)[3].makespan_s
        return late_start(start, shared if start % 2 else None)

    expected = pytest.approx([(start + 1) / 1e3 for start in starts])
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(work, starts)
        with multiprocessing.get_context("fork").Pool(2) as forks:
            assert forks.map_async(late_start, starts).get(60) == expected
        assert list(answers) == expected


def test_python_exits_cleanly_while_a_daemon_thread_simulates():
    script = f"""
import roofshare, threading, time
threading.Thread(target=roofshare.run, args=({ENDLESS},), daemon=True).start()
time.sleep(0.2)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
