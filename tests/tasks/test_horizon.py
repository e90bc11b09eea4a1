"""The planning horizon: its puzzles, its rounds, its figure, and its pages."""

import json
import re
from pathlib import Path
from random import Random
from statistics import fmean, median

import pytest

from sokoban_ladder import AgentReply, Board, ModelSpec, horizon, pushes_left
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.stats.comparison import conclusion_on
from sokoban_ladder.tasks.horizon.puzzles import horizon_puzzle
from tests.support.curves import covers, fit_of, logistic, player
from tests.support.horizons import rows_of
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure


def asked(folder):
    return [(it["pushes"], it["board"], it["solved"]) for it in rows_of(folder)]


@pytest.mark.parametrize(
    ("truth", "slope", "slips"), [(1.5, 2, 0), (8, 1.5, 0), (35, 4, 0), (8, 2, 0.4)]
)
def test_the_interval_covers_the_truth_and_is_narrow(truth, slope, slips):
    found = [fit_of(logistic(truth, slope, slips), run).horizon for run in range(100)]
    assert fmean(covers(it, truth) for it in found) >= 0.9  # the benchmark has more runs
    assert slope < 2 or slips or median(it.high / it.low for it in found) <= 1.7


def test_a_bound_on_one_side_is_open_and_still_gives_verdicts():
    none, middling, every = (fit_of(it, 0) for it in (lambda _: 0, logistic(8), lambda _: 1))
    assert none.horizon.as_dict() == {"mean": None, "low": None, "high": 1}
    assert every.horizon.as_dict() == {"mean": None, "low": 64, "high": None}
    pairs = (every, middling), (none, middling), (every, none), (every, every), (none, none)
    verdicts = [conclusion_on(one.less(other, 0.05)) for one, other in pairs]
    assert every.less(middling, 0.05).low <= 64 - middling.horizon.high
    assert verdicts == ["better", "worse", "better", "cannot tell", "cannot tell"]


def test_the_result_is_the_same_however_it_is_come_to(provider):
    def answer(call):
        return Reply(json.dumps(player(logistic(6))(call.observation)), delay=call.number % 3 / 50)

    provider.script = answer
    model = ModelSpec("openai/x", base_url=provider.url)
    whole = horizon(model, puzzles=28, out="whole", concurrency=1).summary
    assert covers(whole.horizon.estimate, 6) and len(provider.calls) == 28
    told = json.dumps(provider.calls[0].messages) + provider.calls[0].system
    assert "10,000 moves" in told and not re.search("opt_pushes|turn|level|score|tier", told)

    assert horizon(model, puzzles=5, out="parts").summary.puzzles == 5
    provider.script = lambda it: failure(400) if it.number == 28 + 10 else answer(it)
    broken = horizon(model, puzzles=28, out="parts").summary
    assert (broken.puzzles, broken.errors, broken.unfinished) == (28, 1, 0)
    lengths = {row["puzzle"]: row["pushes"] for row in rows_of("parts") if row["pushes"]}
    # The late answer changes no length that was asked.
    assert horizon(model, puzzles=28, out="parts").summary.errors == 0
    assert asked("parts")[:8] == asked("whole")[:8] and len(provider.calls) == 2 * 28 + 2
    assert lengths.items() <= {row["puzzle"]: row["pushes"] for row in rows_of("parts")}.items()


def test_a_length_that_is_always_rejected_holds_up_no_other(provider):
    provider.script = lambda it: (
        failure(400) if pushes_left(it.observation["board"]) == 28 else Reply()
    )
    flags = "horizon", *provider.flags(), "--puzzles", 20, "--out", "h", "--json"
    found = [json.loads(sokoban(*flags, status=1).out) for _ in range(2)]
    assert [(it["puzzles"], it["errorsByPushes"]) for it in found] == [(19, {"28": 3})] * 2
    assert found[1]["horizon"]["pushes"] is found[1]["horizon"]["low"] is None
    assert "no puzzle of 28 pushes could be answered" in Path("h/report.html").read_text()


def test_errors_that_grow_with_the_length_bias_nothing():
    def flaky(observation):
        board = Board.from_xsb(observation["board"])
        if Random(f"error {board}").random() < min(0.5, pushes_left(board) / 20):
            raise TimeoutError
        return player(logistic(6))(observation)

    summary = horizon(flaky).summary
    assert summary.errors > 10 and summary.puzzles > 58 and covers(summary.horizon.estimate, 6)


@pytest.fixture
def quick_puzzles(monkeypatch):
    """The longest take seconds to climb to, and are known to lie in the rooms in reserve."""
    monkeypatch.setattr("sokoban_ladder.levels.deep._WORK_FOR_A_START", 1)
    monkeypatch.setattr("sokoban_ladder.levels.deep._WORK", 300_000)
    yield
    horizon_puzzle.cache_clear()


def thinker(tokens_a_push, chance=lambda _: 1):
    def answer(observation):
        tokens = tokens_a_push * pushes_left(Board.from_xsb(observation["board"]))
        return AgentReply(player(chance)(observation), output_tokens=tokens)

    return answer


def test_players_above_the_top_are_ranked_by_the_tokens_that_they_need(quick_puzzles):
    quick = horizon(thinker(250), out="quick", seed=9).summary
    within = {budget.tokens: budget for budget in quick.horizon_by_tokens}
    assert list(within) == [1024, 2048, 4096, 8192, 16384] and quick.horizon.low == 64
    assert within[4096].pushes == pytest.approx(16.4, abs=1.5)
    assert quick.tokens_needed.mean == pytest.approx(4000)
    horizon(thinker(1000), out="slow", seed=9, puzzles=32)
    horizon(thinker(10), out="briefly", seed=9, puzzles=8)  # it is asked nothing above 28
    horizon(thinker(1, logistic(24, 4)), out="weaker", seed=9, puzzles=32)
    for name in ("uncounted", "too"):
        horizon(player(lambda _: 1), out=name, seed=9, puzzles=24)

    def compared(*folders):
        found = json.loads(sokoban("compare", *folders, "--json").out)
        return [row["folder"] for row in found["ranking"]], found["comparisons"][0]["verdict"]

    assert compared("slow", "quick") == (["quick", "slow"], "better")
    assert compared("weaker", "briefly")[0] == ["briefly", "weaker"]
    assert compared("uncounted", "too")[1] == "cannot tell"
    assert "model was not told" in Path("quick/report.html").read_text()


def test_a_tie_has_no_commonest_failure_and_analyze_shows_the_boards():
    replies = iter(["No.", {}] * 4)
    horizon(lambda _: next(replies), puzzles=8, out="h", concurrency=1)
    assert "commonest" not in Path("h/report.html").read_text()
    assert rows_of("h")[0]["board"].split("|")[4] in sokoban("analyze", "h").out


def test_cut_off_answers_are_in_the_headline(provider):
    provider.script = lambda it: Reply("Hm", stop="length") if it.number % 3 else Reply()
    flags = "horizon", *provider.flags(), "--max-tokens", 9, "--puzzles", 8, "--concurrency", 1
    said = sokoban(*flags, "--out", "h").out
    assert "Its horizon is below" in said and "so the figure measures that too" in said
    assert {it["failure"] for it in rows_of("h")} == {"cut_off", "stopped_short"}
    assert "cut off" in sokoban("analyze", "h").out
    with pytest.raises(InputError, match="league"):
        horizon(ModelSpec("openai/x", base_url=provider.url, league=True))


def test_scripted_players_lie_in_order():
    found = [horizon(it, puzzles=24).summary.horizon for it in ("random", "straight", "pusher")]
    assert found[0].estimate.place < found[1].estimate.place <= found[2].pushes < 6


def test_failing_to_answer_long_puzzles_earns_no_place():
    def only_short_ones(observation):
        if pushes_left(Board.from_xsb(observation["board"])) > 10:
            raise TimeoutError
        return player(lambda _: 1)(observation)

    assert horizon(only_short_ones, puzzles=16, out="short").summary.horizon.low == 10
    horizon(player(logistic(13)), puzzles=24, out="all")
    found = json.loads(sokoban("compare", "short", "all", "--json").out)
    assert found["ranking"][0]["folder"] == "all" and found["comparisons"][0]["verdict"] != "worse"
    assert {row["pushes"] for row in rows_of("short") if row["error"]} == {"14", "20", "28"}
