"""The horizon's definition, its interval and its verdicts, on simulated players."""

from statistics import fmean, median

import pytest
from hypothesis import given, strategies as st

from sokoban_ladder.stats.difference import Difference, Gains
from sokoban_ladder.stats.horizon import LengthScale, Trial, horizon_of
from sokoban_ladder.tasks.horizon.horizon_puzzles import length_of
from tests.support.chance_players import (
    LENGTHS,
    covers,
    flat,
    logistic,
    share_told_apart,
    sharp_edge,
    simulated_horizons,
    true_horizon,
)

RUNS = 600
PLAYERS = {
    **{
        f"logistic at {middle}, {lapses:.0%} lapses": logistic(middle, 2, lapses)
        for middle in (1.5, 3, 8, 20, 50)
        for lapses in (0, 0.2, 0.4)
    },
    **{f"flat at {chance:.0%}": flat(chance) for chance in (0.1, 0.25, 0.4, 0.8, 0.9, 0.95)},
    **{f"an edge at {longest}": sharp_edge(longest) for longest in (1, 8, 64)},
}


@pytest.mark.parametrize("name", PLAYERS)
def test_the_interval_covers_the_truth(name):
    truth = true_horizon(PLAYERS[name])
    assert fmean(covers(found, truth) for found in simulated_horizons(PLAYERS[name], RUNS)) >= 0.93


@pytest.mark.parametrize("puzzles", [4, 8, 16, 256])
def test_the_interval_covers_the_truth_on_fewer_puzzles_and_on_more(puzzles):
    lengths, chance = sorted(map(length_of, range(puzzles))), logistic(8, 2, lapses=0.2)
    found = simulated_horizons(chance, RUNS, lengths)
    assert fmean(covers(horizon, true_horizon(chance, lengths)) for horizon in found) >= 0.93


@pytest.mark.parametrize("middle", [1.5, 3, 8, 20, 50])
def test_the_top_of_the_interval_is_about_twice_its_bottom(middle):
    found = simulated_horizons(logistic(middle, slope=2), 200)
    assert median(horizon.high / horizon.low for horizon in found) <= 2.1


@pytest.mark.parametrize("solved", range(65))
def test_on_our_set_it_is_about_64_to_the_share_solved(solved):
    assert LengthScale(LENGTHS).length_at(solved / 64) == pytest.approx(64 ** (solved / 64), 0.08)


def test_a_player_that_solves_two_in_five_at_every_length_gets_about_five():
    assert true_horizon(flat(0.4)) == pytest.approx(5.3, abs=0.2)


@given(st.lists(st.integers(1, 200), min_size=1, max_size=40).map(sorted), st.data())
def test_it_lies_where_the_shortest_end_and_rises_with_every_solution(lengths, data):
    solved = data.draw(st.integers(1, len(lengths)))
    fewer, found = (
        horizon_of([Trial(pushes, place < count) for place, pushes in enumerate(lengths)])
        for count in (solved - 1, solved)
    )
    following = lengths[min(solved, len(lengths) - 1)]
    assert lengths[solved - 1] - 0.5 <= found.mean <= following + 0.5
    assert lengths[0] <= found.low <= found.mean <= found.high <= lengths[-1]
    assert fewer.mean < found.mean or lengths[0] == lengths[-1]


@pytest.mark.parametrize("chance", [logistic(8, 2), logistic(50, 2), flat(0.5)])
def test_equal_players_are_seldom_told_apart(chance):
    assert share_told_apart(chance, chance, 1000) <= 0.05


def test_a_player_with_twice_the_horizon_is_mostly_told_apart():
    assert share_told_apart(logistic(8, 2), logistic(16, 2), 1000) >= 0.8


@given(st.lists(st.integers(-3, 15), min_size=2, max_size=20), st.data())
def test_gaining_less_on_a_puzzle_never_raises_the_bottom_of_a_difference(gains, data):
    """Student's interval alone fails this, as for gains of 3, 3, 3, 3 and 15."""
    lesser = [*gains]
    lesser[data.draw(st.integers(0, len(gains) - 1))] -= data.draw(st.integers(1, 12))
    before, after = (
        Difference.of(Gains(values, values, values), widest=30, step=3, alpha=0.05).estimate
        for values in (gains, lesser)
    )
    assert after.low <= before.low + 1e-6
