"""Grading a turn, and the solutions' moves (CPU, one core)"""

import json
import statistics
from functools import partial

from bench.measure import cpu_seconds, one_core, show
from sokoban_ladder import Board, generate_level, grade, puzzle_reward, solve
from sokoban_ladder.analysis.stuck import stuck_crates
from sokoban_ladder.game.config import Player
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.search import tablebase
from sokoban_ladder.tasks.puzzles import puzzle_of
from tests.support.data import DATA, json_lines


def with_table(board, reply):
    """As 0.2.0 graded a turn."""
    assert tablebase.Tablebase(board.room).winnable_positions
    return grade(board, reply).points


def interleaved():
    seen = [puzzle_episode(0, puzzle_of(0, it), Player()).observation() for it in range(256)]
    players = pusher, *(partial(random_pushes, it) for it in range(3))
    replies = [json.dumps(player(it).as_dict()) for player in players for it in seen]
    boards = ["\n".join(it["board"]) for it in seen] * len(players)
    tablebase.forget_rooms()
    ours = cpu_seconds(lambda: puzzle_reward(replies, boards), 1)
    tablebase.forget_rooms()
    theirs = cpu_seconds(lambda: [*map(with_table, map(Board.from_xsb, boards), replies)], 1)
    ratio = f"{theirs / ours:.1f}× whole tables, one reply at a time; target 8×"
    show("replies a second, over 256 new boards", f"{len(replies) / ours:,.0f}", ratio)


@one_core()
def measure(_):
    turns = json_lines((DATA / "graded-turns.jsonl").read_text())
    turns = [(Board.from_xsb(it["rows"]), it["reply"]) for it in turns]
    first, by_table, again = [], [], 0
    for turn in turns:
        tablebase.forget_rooms()
        first.append(cpu_seconds(lambda turn=turn: grade(*turn).points, 1))
        tablebase.forget_rooms()
        by_table.append(cpu_seconds(lambda turn=turn: with_table(*turn), 1))
        again += cpu_seconds(lambda turn=turn: [grade(*turn).points for _ in range(20)], 1) / 20
    show("grades a second, on rooms already searched", f"{len(turns) / again:,.0f}", "target 5,000")
    show(
        f"a grade on a new room, mean of {len(turns)}",
        f"{1000 * statistics.fmean(first):.1f} ms",
        f"{sum(by_table) / sum(first):.1f}× the whole table's speed; target 4×",
    )
    interleaved()

    def explain(turn):
        tablebase.forget_rooms()
        stuck_crates.cache_clear()
        found = grade(*turn)
        return found.losing_push and cpu_seconds(lambda: str(found.fatal), 1)

    times = list(filter(None, map(explain, turns)))
    show(
        f"explaining a fatal push, median of {len(times)}",
        f"{1000 * statistics.median(times):.1f} ms",
        f"slowest {1000 * max(times):.1f} ms; target under 20",
    )

    levels = [generate_level(seed, index, "hard") for seed in range(100) for index in range(6)]
    moves = [solve(Board(it.room, it.start)).moves for it in levels]
    show(
        "moves in the fewest pushes, mean of 600 hard levels",
        f"{statistics.fmean(moves):.1f}",
        f"most {max(moves)}; target 65 or less",
    )
