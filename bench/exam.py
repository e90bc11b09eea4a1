"""The exam against the score, on simulated players, and its cost"""

from itertools import combinations

import numpy as np
from scipy.stats import spearmanr

from bench.measure import command, show, size
from bench.planners import PLAYERS, SHORTCUTS
from sokoban_ladder import Board, grade
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.game.config import TURN_MOVES, PlayerInfo, ladder_config, variant_tiers
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import LadderLevels, puzzle_episode
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.puzzle_series import puzzle_of

SEEDS = size(200, 2)
PUZZLES = size(2000, 4)
CLEAR = 3  # standard errors between two mean scores


def scores_and_turns(seed):
    config = ladder_config(seed, variant_tiers("ladder"))
    levels, played = LadderLevels(config), []
    for planner in PLAYERS:
        episode = Episode(config, levels, PlayerInfo())
        while not episode.done:
            episode.play(planner(episode.observation()))
        played.append((episode.score.total, len(episode.turns)))
    return played


def points(number):
    level = puzzle_of(0, number)
    seen = puzzle_episode(0, level, PlayerInfo()).observation()
    earned = [grade(Board(level.room, level.start), player(seen)).points for player in PLAYERS]
    return [*earned, Tablebase(level.room).most_progress(level.start, TURN_MOVES)]


def savings(scores, turns, earned):
    """For each clear pair, the requests of a paired test on scores over those of one on points."""
    for one, other in combinations(range(len(PLAYERS)), 2):
        by_score, by_points = (it[:, one] - it[:, other] for it in (scores, earned))
        if abs(by_score.mean()) > CLEAR * by_score.std() / len(by_score) ** 0.5:
            episodes, puzzles = (it.var() / it.mean() ** 2 for it in (by_score, by_points))
            in_order = by_score.mean() * by_points.mean() > 0
            yield in_order * episodes * turns[:, [one, other]].mean() / puzzles


def measure(_):
    played = np.array(list(map_in_order(scores_and_turns, range(SEEDS), cores())))
    earned = np.array(list(map_in_order(points, range(PUZZLES), cores())))
    earned, most = earned[:, :-1], earned[:, -1].mean()
    scores, turns = played[..., 0], played[..., 1]
    means, saved = scores.mean(0), np.array(list(savings(scores, turns, earned)))
    show(f"{len(PLAYERS)} players' mean scores", f"{means.min():,.0f}", f"to {means.max():,.0f}")
    agreement = spearmanr(means, earned.mean(0)).statistic
    show("rank correlation of points and score", f"{agreement:.3f}")
    show(
        f"requests saved, median of {len(saved)} clear pairs",
        f"{np.median(saved):.1f}×",
        f"{(saved > 0).mean():.0%} in the right order",
    )
    for name, shortcut in SHORTCUTS.items():
        share = earned[:, PLAYERS.index(shortcut)].mean() / most
        show(f"the shortcut {name!r}, of the most", f"{share:.0%}")

    small, large = (
        command("exam", "--puzzles", count, "--out", f"exam-{count}", "--concurrency", 1)
        for count in size((1000, 10_000), (2, 3))
    )
    show("pusher, CPU for 1,000 puzzles", f"{small.cpu:.1f} s")
    memory = f"{large.megabytes:.0f} MB against {small.megabytes:.0f}"
    show("10,000 puzzles against 1,000", f"{large.cpu / small.cpu:.1f}×", memory)
