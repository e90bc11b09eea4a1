"""Worker processes, which are not waited for once nobody wants their work."""

import multiprocessing
import time
from concurrent.futures import Future
from threading import Timer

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
