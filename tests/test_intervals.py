"""Seeded simulations in which the truth is known."""

import numpy as np
import pytest

from sokoban_ladder.evals.comparison import verdict_on
from sokoban_ladder.evals.intervals import episodes_to_tell, mean_of, share_of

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


@pytest.mark.parametrize("seeds", [10, 30, 100])
@pytest.mark.parametrize("rates", [LIKE_PUSHER, LIKE_A_MODEL], ids=["pusher", "model"])
def test_intervals_cover_the_truth(rates, seeds):
    solved = solves(np.random.default_rng(seeds), rates, seeds)
    scores = [mean_of((trial @ WEIGHTS).tolist(), 0, 12, step=1) for trial in solved]
    shares = [share_of(trial.sum(axis=1).tolist(), [6] * seeds) for trial in solved]
    # With only a few solves to expect, no interval can be both safe and tight.
    most = 0.98 if seeds * rates.sum() > 15 and seeds > 10 else 1
    assert 0.93 <= coverage(scores, rates @ WEIGHTS) <= most
    assert 0.93 <= coverage(shares, rates.mean()) <= most


def test_a_policy_against_itself_is_rarely_told_apart():
    chance = np.random.default_rng(0)
    differences = (solves(chance, LIKE_PUSHER, 30) * 1 - solves(chance, LIKE_PUSHER, 30)) @ WEIGHTS
    verdicts = [verdict_on(mean_of(it.tolist(), -12, 12, step=1)) for it in differences]
    assert 0.93 <= verdicts.count("cannot tell") / TRIALS <= 0.98


def test_no_success_still_has_an_interval():
    assert share_of([0] * 20, [1] * 20).high == pytest.approx(0.161, abs=0.001)
    assert share_of([6] * 20, [6] * 20).low == pytest.approx(0.839, abs=0.001)
    assert mean_of([0] * 20, step=1).high == pytest.approx(0.159, abs=0.001)
    assert share_of([0], [0]).mean is mean_of([]).mean is None


def test_the_episodes_that_would_tell_do_tell_four_times_in_five():
    needed = episodes_to_tell([-1.7, 2.3] * 10, step=1)
    differences = np.random.default_rng(0).normal(0.3, 2, (TRIALS, needed))
    verdicts = [verdict_on(mean_of(it.tolist(), -12, 12, step=1)) for it in differences]
    assert verdicts.count("better") / TRIALS == pytest.approx(0.8, abs=0.05)
