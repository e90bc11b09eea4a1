"""Mapping a function over threads."""

from threading import Event

from sokoban_ladder.common import blocking
from sokoban_ladder.common.blocking import map_on_threads


def test_results_keep_their_order_when_a_later_one_is_done_first(monkeypatch):
    monkeypatch.setattr(blocking, "cores", lambda: 2)
    last_is_done = Event()

    def work(number):
        if number == 9:
            last_is_done.set()
        return number if number else last_is_done.wait(10)

    assert list(map_on_threads(work, range(10))) == [True, *range(1, 10)]


def test_closing_drops_the_calls_that_have_not_begun(monkeypatch):
    monkeypatch.setattr(blocking, "cores", lambda: 1)
    is_closed = Event()
    begun = []

    def work(number):
        begun.append(number)
        return number and is_closed.wait(10)

    results = map_on_threads(work, range(10))
    next(results)
    results.close()
    is_closed.set()
    assert begun in ([0], [0, 1])
