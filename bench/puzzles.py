"""Training on puzzles: the dense reward, the environment and the curriculum (CPU, one core)"""

import json
import resource
from pathlib import Path
from random import Random

from bench.measure import IS_TINY, command, cpu_seconds, one_core, show, size
from sokoban_ladder import Board, progress_reward, solve
from sokoban_ladder.gym.puzzle import PuzzleEnv
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.search.any_size import forget_searches
from sokoban_ladder.search.tablebase import forget_rooms
from tests.support.undecided import widened

BOARDS = size(500, 3)
GROUP = 8
MEMORY_CHECKS = size((10_000, 100_000), (1, 2))  # after how many puzzles memory is shown
PLANBENCH = Path("../shared/planbench-answers.jsonl").resolve()


def lessons(crates):
    """New boards, each with its solution."""
    curriculum = Curriculum.chosen(crates, (1, 2 + 2 * crates), False)
    levels = [curriculum.puzzle("bench", number) for number in range(BOARDS)]
    return [(str(level), solve(Board.from_xsb(level.rows)).lurd.upper()) for level in levels]


def going_astray(solution, chance):
    return solution[: chance.randint(0, len(solution))] + "".join(chance.choices("UDLR", k=3))


def play(env, boards):
    """Each solution in up to three turns. Returns the steps."""
    steps = 0
    for board, solution in boards:
        env.reset(options={"board": board})
        turn = -(-len(solution) // 3)
        for first in range(0, len(solution), turn):
            env.step(f"<answer>{solution[first : first + turn]}</answer>")
            steps += 1
    return steps


def rates(crates):
    chance, boards = Random(crates), lessons(crates)
    replies = [
        [{"role": "assistant", "content": f"<answer>{going_astray(solution, chance)}</answer>"}]
        for _, solution in boards
        for _ in range(GROUP)
    ]
    groups = [board for board, _ in boards for _ in range(GROUP)]
    env, steps = PuzzleEnv(crates=crates), []
    play(env, boards[:1])
    forget_rooms()
    seconds = cpu_seconds(lambda: progress_reward(replies, groups), 1)
    show(f"progress_reward a second, {crates} crates", f"{len(replies) / seconds:,.0f}")
    forget_rooms()
    seconds = cpu_seconds(lambda: steps.append(play(env, boards)), 1)
    show("  Puzzle-v0's steps a second, with their resets", f"{steps[0] / seconds:,.0f}")
    seconds = cpu_seconds(lambda: [env.reset(seed=seed) for seed in range(BOARDS)], 1)
    show("  resets a second that draw a new puzzle", f"{BOARDS / seconds:,.0f}")


def large_answers():
    """Return a name for some answers on large boards, then their replies and their boards."""
    if PLANBENCH.exists() and not IS_TINY:
        lines = [json.loads(line) for line in PLANBENCH.read_text().splitlines()]
        replies = [line["reply"] or "" for line in lines]
        return "PlanBench's answers", replies, [line["board"] for line in lines]
    chance = Random(0)
    puzzles = lessons(crates=3)
    replies = [going_astray(solution, chance) for _, solution in puzzles]
    return "large boards", replies, [widened(board.splitlines()) for board, _ in puzzles]


def rate_on_large_boards():
    name, replies, boards = large_answers()
    progress_reward(replies, boards)  # loads the kernels
    forget_rooms()
    forget_searches()
    seconds = cpu_seconds(lambda: progress_reward(replies, boards), 1)
    show(f"progress_reward a second, {name}", f"{len(replies) / seconds:,.0f}")


def measure(_):
    with one_core():
        rate_on_large_boards()
        for crates in range(1, 5):
            rates(crates)
        env = PuzzleEnv()
        for puzzle in range(1, MEMORY_CHECKS[-1] + 1):
            env.reset(seed=puzzle)
            env.step("<answer>RDLU</answer>")
            if puzzle in MEMORY_CHECKS:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                show(f"peak memory after {puzzle:,} puzzles", f"{peak:.0f} MB")
    for crates, pushes, *more in (("1", "1..6", "--shallow"), ("4", "1..12")):
        flags = "--solutions", size(10_000, 3), "--crates", crates, "--pushes", pushes, *more
        used = command("dataset", *flags, "--out", f"rows-{crates}.jsonl")
        show(f"10,000 rows, {crates} crates, {pushes} pushes, on all cores", f"{used.wall:.0f} s")
