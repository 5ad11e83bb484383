"""Deals a sweep's points to an executor, in runs of neighbours, and takes the rows back in order."""

from __future__ import annotations

import json
import math
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import NamedTuple

from ._engine import core, turn
from ._luggage import Luggage, pack
from .scenario import Recipe

TASK_SECONDS = 0.25  # Long beside a scheduler's overhead, and little to lose with a worker.
MOST_POINTS_IN_TASK = 1000
LEAST_TASKS = 64
USUAL_TASKS_IN_FLIGHT = 256
FIRST_BYTES_IN_FLIGHT = 256 << 20
JOBS_KEPT_BY_WORKER = 4


class Job(NamedTuple):
    """All that a worker needs."""

    recipe: Recipe
    arguments: list[str]
    record: str
    luggage: Luggage


class _Loaded:
    def __init__(self, job: Job) -> None:
        self.policies = job.luggage._replace(files={})
        self.policies.register_policies()
        self.maker = core.RowMaker(job.arguments, job.recipe.read(job.luggage.unpack_files(self)), job.record)


_loaded: OrderedDict[str, _Loaded] = OrderedDict()


def sweep_points(key: str, begin: int, end: int, job: Job | None) -> tuple[bytes, float] | None:
    """Runs on a worker. Gives the rows and their seconds, or None to ask for the job, which it then keeps."""
    with turn:
        if key not in _loaded:
            if job is None:
                return None
            _loaded[key] = _Loaded(job)
        _loaded.move_to_end(key)
        if len(_loaded) > JOBS_KEPT_BY_WORKER:
            _loaded.popitem(last=False)
        _loaded[key].policies.register_policies()
        start = time.perf_counter()
        return _loaded[key].maker.rows(begin, end), time.perf_counter() - start


class Dealer(NamedTuple):
    executor: Executor
    most_tasks: int
    recipe: Recipe
    document: core.Document
    arguments: list[str]

    def __call__(
        self, record: str, files: dict[str, str], first: int, points: int, take: Callable[[bytes], None]
    ) -> None:
        """Called by the compiled module, in this thread's turn."""
        policies = json.loads(record).get("policy_revisions", {})
        job = Job(self.recipe, self.arguments, record, pack(self.document.files | files, policies))
        running: dict[Future[tuple[bytes, float] | None], tuple[int, int]] = {}
        # The executor's threads, and its forks, need turns of their own.
        turn.release()
        try:
            self._deal(job, first, points, take, running)
        finally:
            for future in running:
                future.cancel()
            _take_turn_back()

    def _deal(
        self,
        job: Job,
        first: int,
        points: int,
        take: Callable[[bytes], None],
        running: dict[Future[tuple[bytes, float] | None], tuple[int, int]],
    ) -> None:
        key = uuid.uuid4().hex
        job_bytes = 1 + sum(map(len, job.luggage.files.values()))
        # Large profiles go out a few at a time, and after that only to the workers that ask.
        window = min(self.most_tasks, max(2, FIRST_BYTES_IN_FLIGHT // job_bytes))
        largest = min(MOST_POINTS_IN_TASK, math.ceil((points - first) / LEAST_TASKS))
        finished: dict[int, tuple[int, bytes]] = {}
        dealt = taken = first
        size, seconds = 1, 0.0
        points_timed = 0
        while taken < points:
            while dealt < points and len(running) < window and len(finished) < 2 * self.most_tasks:
                span = dealt, min(points, dealt + size)
                running[self.executor.submit(sweep_points, key, *span, None if points_timed else job)] = span
                dealt = span[1]
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                begin, end = span = running.pop(future)
                if (answer := future.result()) is None:
                    running[self.executor.submit(sweep_points, key, *span, job)] = span
                    continue
                finished[begin] = end, answer[0]
                seconds += answer[1]
                points_timed += end - begin
                window = min(self.most_tasks, window + 1)
                size = max(1, min(largest, int(TASK_SECONDS * points_timed / seconds)))
            while taken in finished:
                taken, rows = finished.pop(taken)
                take(rows)


def _take_turn_back() -> None:
    """Even if Ctrl-C comes while it waits, since the caller is to release it."""
    try:
        turn.acquire()
    except KeyboardInterrupt:
        _take_turn_back()
        raise
