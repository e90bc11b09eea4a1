"""The diagnosis names a player's flaw first, and its advice gains when it is obeyed."""

from functools import cache

import pytest

from sokoban_ladder import Board, evaluate, exam, solve
from sokoban_ladder.analysis.advice import WORDINGS
from tests.support.flawed_players import FLAWED, MENDED, fatal, good, moves

MISREADINGS = ("renumbered", "off_by_one")


@cache
def evaluated(player):
    return evaluate(player, seeds=range(3)).summary


@cache
def summary_of(player, puzzles=30):
    return exam(player, puzzles=puzzles).summary


def test_every_advice_has_a_player_here():
    assert {kind for kind, it in WORDINGS.items() if it.advice} == set(FLAWED)


@pytest.mark.parametrize("flaw", FLAWED)
def test_a_flaw_comes_first_and_mending_it_gains(flaw):
    play = summary_of if flaw == "slow_push" else evaluated
    flawed, mended = play(FLAWED[flaw]), play(MENDED.get(flaw, good))
    first = flawed.diagnosis[0]
    assert first.kind == flaw and 0 < first.rate <= 1 and 1 <= len(first.examples) <= 3
    figure = "points" if flaw == "slow_push" else "score"
    assert getattr(mended, figure).mean > getattr(flawed, figure).mean


@pytest.mark.parametrize("flaw", MISREADINGS)
def test_a_misreading_is_charged_what_mending_it_gains(flaw):
    flawed, mended = summary_of(FLAWED[flaw]), summary_of(MENDED[flaw])
    first, gain = flawed.diagnosis[0], 30 * (mended.points.mean - flawed.points.mean)
    assert first.kind == flaw and 0.75 * gain <= first.points <= 1.1 * gain


@pytest.mark.parametrize("player", ["pusher", "random", "straight", *MENDED.values()])
def test_no_misreading_is_found_in_a_player_that_has_none(player):
    found = summary_of(player, 60).diagnosis
    assert not [it for it in found if it.kind in MISREADINGS]


def _whole_solution(observation):
    line = solve(Board.from_xsb(observation["board"]), "moves").lurd.upper()[:40]
    return moves(*filter(None, (line[:20], line[20:])))


def test_an_exact_planner_is_not_told_to_plan_less():
    found = {it.kind: it for it in summary_of(_whole_solution).diagnosis}
    assert found["cut_plan"].points == 0 and "needs no change" in found["cut_plan"].sentence


def test_a_mistake_that_cost_nothing_comes_last():
    player = fatal("in_the_way", "too_few_marks", "no_way_round", then=lambda _: {})
    found = evaluate(player, seeds=range(3)).summary.diagnosis
    assert found[0].kind.startswith("fatal") and "lost_board" in [it.kind for it in found]
    assert [it.points for it in found] == sorted((it.points for it in found), reverse=True)


def test_the_charges_and_the_unexplained_add_up_to_the_shortfall():
    summary = summary_of("pusher")
    shortfall = 30 * (summary.baselines["most"].mean - summary.points.mean)
    charged = sum(it.points for it in summary.diagnosis)
    assert 0 < charged < shortfall and summary.unexplained == pytest.approx(
        shortfall - charged, abs=0.01
    )


def test_turns_lost_to_unusable_replies_get_advice_though_the_others_earn_nothing():
    replies = iter(["{}", "No plan."] * 3)
    found = exam(lambda _: next(replies), puzzles=6).summary.diagnosis
    (unusable,) = (it for it in found if it.kind == "unusable_reply")
    assert unusable.points == 0 and "have each reply end with" in unusable.sentence
