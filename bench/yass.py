"""`sokoban solve` against YASS, as whole commands (wall time, all cores)"""

import json
import statistics
from pathlib import Path

from bench.measure import IS_TINY, boxoban, command, show, size
from sokoban_ladder import Board
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.rules.solver_limits import can_search
from tests.support.boards_to_solve import corridor
from tests.support.processes import sokoban

FILE = Path("levels.sok")
YASS_FLAGS = ("-prompt", "no", "-maxtime", 3)  # seconds for each level


def race(name, boards, yass, runs):
    """Time both programs on the boards, and return YASS's median seconds, or None without it.

    They take turns, so that a busy moment slows both.
    """
    FILE.write_text("".join(f"{board}\n\n" for board in boards))
    ours = []
    theirs = []
    for _ in range(size(runs, 1)):
        ours.append(command("solve", FILE).wall)
        if yass:
            theirs.append(command(FILE, *YASS_FLAGS, program=yass).wall)
    our_seconds = statistics.median(ours)
    their_seconds = statistics.median(theirs) if yass else None
    show(name, f"{our_seconds:.2f} s", compared(our_seconds, their_seconds))
    return their_seconds


def compared(ours, theirs):
    return f"YASS takes {theirs:.2f} s, {theirs / ours:.2f}× as long" if theirs else ""


def large_boards(options):
    """Race on boards of any size, once `solve` has found the fewest pushes of each."""
    if options.large_boards.exists() and not IS_TINY:
        lines = [json.loads(line) for line in options.large_boards.read_text().splitlines()]
        fewest_pushes = [(line["board"], line["fewestPushes"]) for line in lines]
    else:
        print(f"  These figures are for corridors, not {options.large_boards} (LARGE_BOARDS=FILE).")
        fewest_pushes = [(corridor(pushes), pushes) for pushes in range(30, size(45, 32))]
    boards = [board for board, _ in fewest_pushes]
    solved = sokoban("solve", "-", "--json", stdin="\n\n".join(boards), program="sokoban").out
    found = [json.loads(line)["pushes"] for line in solved.splitlines()]
    assert found == [pushes for _, pushes in fewest_pushes]
    race(f"{len(boards)} large boards", boards, options.yass, runs=3)


def microban(options):
    if not options.microban.exists() or IS_TINY:
        print(f"  No race on {options.microban} (MICROBAN=FILE).")
        return
    levels = [level for level in read_collection(options.microban) if can_search(level.room)]
    boards = [Board(level.room, level.start) for level in levels]
    race(f"Microban's {len(boards)} small levels", boards, options.yass, runs=9)


def many_boxoban(options):
    path = boxoban(options, "hard-000.txt")
    text = path.read_text().strip()
    count = len(list(read_collection(path)))
    yass_seconds = race(f"Boxoban's hard {count:,}", [text], options.yass, runs=9)

    costs = {}
    for copies in (10, 100):
        FILE.write_text(f"{text}\n\n" * copies)
        costs[copies] = cost = command("solve", FILE, runs=3)
        note = compared(cost.wall, yass_seconds and copies * yass_seconds)
        show(f"the same {copies} times over", f"{cost.wall:.2f} s", note)
        show("  CPU time; the largest process", f"{cost.cpu:.2f} s", f"{cost.megabytes:.0f} MB")
    if yass_seconds:
        print(
            f"  YASS was timed on {count:,} and scaled up. It is slower than that on a long file."
        )


def measure(options):
    if not options.yass:
        print("  Only our times are shown (YASS=PATH).")
    large_boards(options)
    many_boxoban(options)
    microban(options)
    race("one level of one push", [corridor(1)], options.yass, runs=9)
