"""Players whose chance of solving a puzzle is a known function of its length."""

from math import exp, log2
from random import Random

from sokoban_ladder import Board, pushes_left, solve
from sokoban_ladder.stats.horizon import Fit, Trial
from sokoban_ladder.tasks.horizon import next_lengths


def logistic(horizon, slope=2.5, slips=0):
    """It crosses one half at the horizon, slips included."""
    return lambda pushes: (1 - slips) / (1 + (1 - 2 * slips) * exp(slope * log2(pushes / horizon)))


def fit_of(chance, seed, rounds=8):
    """A run with no boards: only the choice of lengths, and the fit."""
    luck, trials = Random(seed), []
    for _ in range(rounds):
        trials += [Trial(it, luck.random() < chance(it)) for it in next_lengths(trials)]
    return Fit(trials)


def covers(estimate, truth):
    return (estimate.low or 0) <= truth <= (estimate.high or truth)


def player(chance, salt=""):
    def play(observation):
        board = Board.from_xsb(observation["board"])
        is_solved = Random(f"{salt} {board}").random() < chance(pushes_left(board))
        moves = solve(board).lurd.upper()
        return {"actions": [{"do": "moves", "seq": moves if is_solved else moves[:-1] or "x"}]}

    return play


at_ten, at_thirty_five = player(logistic(10)), player(logistic(35))
