"""The same work by this tree and by an earlier commit (CPU, one core)"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from bench.measure import IS_TINY, command, one_core, show, size
from sokoban_ladder import Board, generate_level
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.rules.level import LEAGUE_LADDERS
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.tasks.puzzle_series import puzzle_of
from tests.support.data import DATA, json_lines
from tests.support.processes import environment

ROOT = Path(__file__).parents[1]
EPISODES = size(200, 1)
LADDERS = size(100, 1)
# Open rooms near the limit of placements, with every crate far from its mark.
LARGEST = {
    "8 crates": "10#|#@7-#|#-$-$-$2-#|#2-$-$-#-#|#-$-$4-#|#2-$2-2.-#|#4-3.-#|#-#2-3.-#|#8-#|10#",
    "6 crates": "11#|#@8-#|#-$-$-$3-#|#2-$-$4-#|#-$7-#|#9-#|#7-2.#|#5-.-3.#|11#",
}
# Each prints the seconds that its work took, once the search is loaded.
_TIMED = """
import json, time
from sokoban_ladder import Board, generate_level, grade, puzzle_reward
level = generate_level(1 << 50, 0, "unfiltered")
board = Board.from_xsb(level.rows)
plans = [json.dumps({{"actions": [push.entry] * 2}}) for push in board.legal_pushes()] * 9
puzzle_reward(plans, [board] * len(plans))
[str(grade(board, plan)) for plan in plans]
given = json.load(open("given.json"))
turns = [(Board.from_xsb(rows), reply) for rows, reply in given["turns"]]
start = time.process_time()
{work}
print(time.process_time() - start)
"""


def new_rooms():
    turns = json_lines((DATA / "graded-turns.jsonl").read_text())
    by_room = {"".join(it["rows"]).translate(str.maketrans("$@*+", "  ..")): it for it in turns}
    return [(it["rows"], it["reply"]) for it in by_room.values()][: size(None, 2)]


def interleaved():
    levels = [puzzle_of(0, number) for number in range(size(256, 2))]
    seen = [puzzle_episode(0, level, PlayerInfo()).observation() for level in levels]
    players = pusher, *(partial(random_pushes, it) for it in range(3))
    replies = [json.dumps(player(it).as_dict()) for player in players for it in seen]
    return replies, ["\n".join(it["board"]) for it in seen] * len(players)


def timed(work, tree):
    script = [sys.executable, "-c", _TIMED.format(work=work)]
    return float(subprocess.check_output(script, env=environment(**tree)))


def source_of(commit):
    """Return the folder of a commit's source. A tiny run takes this tree's, which is compiled."""
    if IS_TINY:
        return ROOT / "src"
    archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "src"], check=True)
    return Path("src").resolve()


@one_core()
def measure(options):
    trees = {"PYTHONPATH": ROOT / "src"}, {"PYTHONPATH": source_of(options.commit)}
    Path("wide.xsb").write_text("14#|#@11-#|#-$-$-$-$4-#|#12-#|#7-4.-#|#12-#|14#")
    for tree in trees:  # compiles the search, in both its forms
        command("run", env=tree)
        command("run", "--levels", "wide.xsb", env=tree)
    turns, rewards = new_rooms(), interleaved()
    Path("given.json").write_text(json.dumps({"turns": turns, "rewards": rewards}))

    def race(name, unit, ours, theirs, more=""):
        note = f"{theirs / ours:.2f}× the speed of {options.commit}, {unit.format(theirs)}"
        show(name, unit.format(ours), f"{note}{more}")

    rungs = [*enumerate(map(str, LEAGUE_LADDERS["ladder"]))]
    ladders = f"[generate_level(seed, *it) for seed in range({LADDERS}) for it in {rungs}]"
    for name, work, count in (
        ("a ladder, mean of 100", ladders, LADDERS),
        (
            f"a grade on a new room, mean of {len(turns)}",
            "[grade(*it).points for it in turns]",
            len(turns),
        ),
        (
            "a reward, of 1,024 interleaved over 256 new boards",
            "puzzle_reward(*given['rewards'])",
            1024,
        ),
    ):
        times = (1000 * min(timed(work, it) for _ in range(size(3, 1))) / count for it in trees)
        race(name, "{:.2f} ms", *times)

    flags = "--seeds", f"0..{EPISODES - 1}", "--concurrency", 1
    costs = [command("eval", *flags, "--out", f"race-{n}", env=it) for n, it in enumerate(trees)]
    each = (1000 * it.cpu / EPISODES for it in costs)
    race(f"a pusher episode in eval, mean of {EPISODES}", "{:.0f} ms", *each)

    files = {"small.xsb": [generate_level(1, index, "medium") for index in range(6)]}
    if options.microban.exists() and not IS_TINY:
        drawn = (it for it in read_collection(options.microban) if can_search(it.room))
        files["microban.xsb"] = [Board(it.room, it.start) for it in drawn]
    for file, levels in files.items():
        Path(file).write_text("\n\n".join(map(str, levels)))
        times = (command("solve", file, runs=5, env=it).cpu for it in trees)
        race(f"sokoban solve {file}", "{:.2f} s", *times)
    if not IS_TINY:
        race_the_costliest(race, trees)


def race_the_costliest(race, trees):
    """Race the first run and the largest rooms, which have no tiny size."""
    fresh = (it | {"NUMBA_CACHE_DIR": f"cache-{n}"} for n, it in enumerate(trees))
    times = (command("run", "--seed", 42, env=it).cpu for it in fresh)
    race("the first sokoban run, which compiles", "{:.1f} s", *times)

    for name, drawing in LARGEST.items():
        Path("large.xsb").write_text(drawing)
        ours, theirs = (command("run", "--levels", "large.xsb", env=it) for it in trees)
        memory = f"{ours.megabytes:,.0f} MB against {theirs.megabytes:,.0f}"
        race(
            f"sokoban run, an open room of {name}",
            "{:.1f} s",
            ours.cpu,
            theirs.cpu,
            f"; {memory}",
        )
