"""Seeded simulations in which the truth is known."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from sokoban_ladder.stats.difference import conclusion_on
from sokoban_ladder.stats.intervals import mean_of, range_to_tell, samples_to_tell, share_of

TRIALS = 1000
WEIGHTS = np.array([1, 1, 2, 2, 3, 3])
LIKE_PUSHER = np.array([0.68, 0.68, 0.36, 0.36, 0.1, 0.1])
LIKE_A_MODEL = np.array([0.08, 0.08, 0.01, 0.01, 0, 0])


def solves(chance, rates, seeds):
    """Half the seeds are easier than the others, so a seed's levels are not independent."""
    ease = chance.choice([0.6, 1.4], (TRIALS, seeds, 1))
    return chance.random((TRIALS, seeds, 6)) < rates * ease


def coverage(estimates, truth):
    return np.mean([it.low <= truth <= it.high for it in estimates])


def assert_covered(solved, weights, rates, most=1):
    seeds, levels = solved.shape[1:]
    scores = [mean_of((it @ weights).tolist(), 0, sum(weights), max(weights)) for it in solved]
    shares = [share_of(trial.sum(axis=1).tolist(), [levels] * seeds) for trial in solved]
    assert 0.94 <= coverage(scores, rates @ weights) <= most
    assert coverage(shares, rates.mean()) >= 0.94


@pytest.mark.parametrize("seeds", [10, 30, 100])
@pytest.mark.parametrize("rates", [LIKE_PUSHER, LIKE_A_MODEL], ids=["pusher", "model"])
def test_intervals_cover_the_truth(rates, seeds):
    # With only a few solves to expect, no interval can be both safe and tight.
    most = 0.98 if seeds * rates.sum() > 50 else 1
    assert_covered(solves(np.random.default_rng(seeds), rates, seeds), WEIGHTS, rates, most)


@pytest.mark.parametrize("tasks", [10, 20, 30, 100])
@pytest.mark.parametrize("rate", [0.02, 0.05, 0.2, 0.5, 0.9, 0.97, 0.99])
def test_intervals_cover_the_truth_near_both_ends(rate, tasks):
    chance = np.random.default_rng(tasks)
    for weights, rates in ((WEIGHTS, [1, 1, 1, 1, rate, rate]), (np.array([3]), [rate])):
        assert_covered(chance.random((TRIALS, tasks, len(rates))) < rates, weights, np.array(rates))


@given(st.lists(st.integers(0, 6), min_size=2, max_size=40))
def test_no_record_has_a_higher_lower_bound_than_a_perfect_one(solved):
    found, perfect, none = (
        share_of(it, [6] * len(solved)) for it in (solved, [6] * len(solved), [0] * len(solved))
    )
    assert 0 <= found.low <= perfect.low < 1 and 0 < none.high <= found.high <= 1


@pytest.mark.parametrize("folders", [2, 6])
def test_equal_policies_are_told_apart_at_most_once_in_twenty(folders):
    chance, pairs = np.random.default_rng(0), list(combinations(range(folders), 2))
    scores = [solves(chance, LIKE_PUSHER, 30) @ WEIGHTS for _ in range(folders)]
    points = chance.choice([-1, 0, 1, 3, 7], (folders, TRIALS, 100), p=[0.2, 0.3, 0.3, 0.15, 0.05])
    for results in (scores, points):
        told_apart = sum(
            any(
                conclusion_on(
                    mean_of((results[a][n] - results[b][n]).tolist(), -12, 12, 3, 0.05 / len(pairs))
                )
                != "cannot tell"
                for a, b in pairs
            )
            for n in range(TRIALS)
        )
        assert 0.01 < told_apart / TRIALS <= 0.05


def test_no_success_still_has_an_interval():
    assert share_of([0] * 20, [1] * 20).high == pytest.approx(0.168, abs=0.001)
    assert share_of([6] * 20, [6] * 20).low == pytest.approx(0.916, abs=0.001)
    assert mean_of([0] * 20, step=1).high == pytest.approx(0.149, abs=0.001)
    assert share_of([0], [0]).mean is mean_of([]).mean is None


def test_the_episodes_that_would_tell_do_tell_four_times_in_five():
    needed = samples_to_tell([-1.7, 2.3] * 10, step=1)
    differences = np.random.default_rng(0).normal(0.3, 2, (TRIALS, needed))
    verdicts = [conclusion_on(mean_of(it.tolist(), -12, 12, step=1)) for it in differences]
    assert verdicts.count("better") / TRIALS == pytest.approx(0.8, abs=0.05)

    ranges = [range_to_tell(it[:10].tolist(), step=1) for it in differences]
    assert np.mean([least <= needed <= (most or needed) for least, most in ranges]) > 0.8
