"""These players solve a puzzle with a chance that is a known function of its length."""

from math import exp, log2
from random import Random
from statistics import fmean

from sokoban_ladder import Board, pushes_left, solve
from sokoban_ladder.stats.difference import Difference, Gains
from sokoban_ladder.stats.horizon import LengthScale, Trial, horizon_of
from sokoban_ladder.stats.intervals import ALPHA
from sokoban_ladder.tasks.horizon.horizon_puzzles import length_of

LENGTHS = sorted(map(length_of, range(64)))


def logistic(middle, slope=2.5, lapses=0):
    """The chance falls by half at `middle`, from the height that lapses leave it."""
    return lambda pushes: (1 - lapses) / (1 + exp(slope * log2(pushes / middle)))


def flat(chance):
    return lambda _: chance


def sharp_edge(longest):
    return lambda pushes: pushes <= longest


def true_horizon(chance, lengths=LENGTHS):
    return LengthScale(lengths).length_at(fmean(map(chance, lengths)))


def simulated_run(chance, seed, lengths=LENGTHS):
    """A run with no boards: only the lengths, and luck."""
    luck = Random(seed)
    return [Trial(pushes, luck.random() < chance(pushes)) for pushes in lengths]


def simulated_horizons(chance, runs, lengths=LENGTHS):
    return [horizon_of(simulated_run(chance, run, lengths)) for run in range(runs)]


def share_told_apart(chance, other_chance, runs):
    def verdict(run):
        olds, news = simulated_run(chance, f"{run} a"), simulated_run(other_chance, f"{run} b")
        gains = [new.solved - old.solved for old, new in zip(olds, news, strict=True)]
        return Difference.of(Gains(gains, gains, gains), widest=1, step=1, alpha=ALPHA).verdict

    return fmean(verdict(run) != "cannot tell" for run in range(runs))


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def player(chance, salt=""):
    def play(observation):
        board = Board.from_xsb(observation["board"])
        is_solved = Random(f"{salt} {board}").random() < chance(pushes_left(board))
        moves = solve(board).lurd.upper()
        return {"actions": [{"do": "moves", "seq": moves if is_solved else moves[:-1] or "x"}]}

    return play
