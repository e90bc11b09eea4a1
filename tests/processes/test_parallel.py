"""Worker processes, which are not waited for once nobody wants their work."""

import multiprocessing
import signal
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Timer

import pytest

from sokoban_ladder.common import parallel
from sokoban_ladder.common.parallel import map_in_order

HOUR = 3600


def test_workers_drop_their_work_when_it_is_closed_or_stopped():
    before = set(multiprocessing.active_children())
    results = map_in_order(time.sleep, [0, HOUR, HOUR, HOUR], 2)
    assert next(results) is None
    results.close()

    stop = Future()
    results = map_in_order(time.sleep, [0, HOUR, HOUR], 2, stop=stop)
    assert next(results) is None
    Timer(0.1, stop.set_result, [None]).start()
    assert list(results) == [] and set(multiprocessing.active_children()) <= before


def test_ctrl_c_while_a_worker_starts_leaves_no_worker(monkeypatch):
    before = set(multiprocessing.active_children())
    start = multiprocessing.process.BaseProcess.start

    def interrupted_start(process):
        start(process)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", interrupted_start)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            next(map_in_order(time.sleep, [HOUR, HOUR], 2))
    finally:
        signal.signal(signal.SIGINT, previous)
    left = set(multiprocessing.active_children()) - before
    for process in left:
        process.kill()
    assert not left


@pytest.mark.parametrize(("platform", "expected"), [("win32", 61), ("linux", 100)])
def test_a_pool_is_no_larger_than_the_system_allows(monkeypatch, platform, expected):
    sizes = []

    def pool_of_one_thread(workers, *_):
        sizes.append(workers)
        return ThreadPoolExecutor(1)

    with monkeypatch.context() as patch:
        patch.setattr(parallel, "ProcessPoolExecutor", pool_of_one_thread)
        patch.setattr(parallel, "_work", lambda work, item: work(item))
        patch.setattr(sys, "platform", platform)
        results = list(map_in_order(abs, range(200), 100))
    assert (results, sizes) == (list(range(200)), [expected])
