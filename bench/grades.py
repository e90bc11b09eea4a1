"""Grading a turn, and the solutions' moves (CPU, one core)"""

import statistics

from bench.measure import cpu_seconds, one_core, show, size
from sokoban_ladder import Board, generate_level, grade, solution_reward, solve
from sokoban_ladder.analysis.stuck import stuck_crates
from sokoban_ladder.search import tablebase
from tests.support.data import DATA, json_lines


@one_core()
def measure(_):
    turns = json_lines((DATA / "graded-turns.jsonl").read_text())
    turns = [(Board.from_xsb(it["rows"]), it["reply"]) for it in turns[: size(None, 20)]]
    again = 0
    for turn in turns:
        assert tablebase.Tablebase(turn[0].room).winnable_positions
        again += cpu_seconds(lambda turn=turn: [grade(*turn).points for _ in range(20)], 1) / 20
    show("grades a second, on rooms already searched", f"{len(turns) / again:,.0f}")

    def explain(turn):
        tablebase.forget_rooms()
        stuck_crates.cache_clear()
        found = grade(*turn)
        return found.losing_push and cpu_seconds(lambda: str(found.fatal), 1)

    times = list(filter(None, map(explain, turns)))
    show(
        f"explaining a fatal push, median of {len(times)}",
        f"{1000 * statistics.median(times):.1f} ms",
        f"slowest {1000 * max(times):.1f} ms",
    )

    seeds = range(size(100, 1))
    levels = [generate_level(seed, index, "hard") for seed in seeds for index in range(6)]
    boards = [*map(str, levels)]
    replies = [f"<answer>{(2 * solve(board).lurd)[:40]}</answer>" for board in boards]
    seconds = cpu_seconds(lambda: solution_reward(replies, boards))
    show("solution_reward a second, 40 moves on new boards", f"{len(boards) / seconds:,.0f}")
    moves = [solve(Board(it.room, it.start)).moves for it in levels]
    show(
        "moves in the fewest pushes, mean of 600 hard levels",
        f"{statistics.fmean(moves):.1f}",
        f"most {max(moves)}",
    )
