"""Solving Boxoban hard-000, solutions included, and analysing (CPU, one core)"""

import shutil
import statistics

from bench.measure import boxoban, command, cpu_seconds, one_core, show, size
from sokoban_ladder.analysis.episode_analysis import summarize
from sokoban_ladder.analysis.review import review_episode
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.search.solver import fewest_moves, fewest_pushes
from tests.support.games import scripted_episode
from tests.support.reference import plain_fewest_pushes


@one_core()
def measure(options):
    path = boxoban(options, "hard-000.txt")
    puzzles = [(it.room, it.start) for it in read_collection(path)]
    if options.yass:
        shutil.copyfile(path, "levels.sok")
        peer, each = (
            "YASS",
            command("levels.sok", "-prompt", "no", program=options.yass, runs=3).cpu / len(puzzles),
        )
    else:
        few = puzzles[: size(10, 1)]
        peer, each = (
            "plain Python",
            cpu_seconds(lambda: [plain_fewest_pushes(*it) for it in few], 1) / len(few),
        )
    show(f"{peer}, a level", f"{1000 * each:.3f} ms")
    reading = cpu_seconds(lambda: list(read_collection(path))) / len(puzzles)
    for name, search in (("pushes", fewest_pushes), ("moves", fewest_moves)):
        ours = cpu_seconds(lambda search=search: [search(*it) for it in puzzles], 5) / len(puzzles)
        ratios = f"{each / ours:.1f}× faster, {each / (ours + reading):.1f}× with reading the file"
        show(f"ours, fewest {name}", f"{1000 * ours:.3f} ms", ratios)

    episodes = [scripted_episode("pusher", seed) for seed in range(size(50, 1))]
    times = [cpu_seconds(lambda it=it: summarize(review_episode(it)), 1) for it in episodes]
    show(
        "analysing a pusher episode, median of 50",
        f"{1000 * statistics.median(times):.0f} ms",
        f"slowest {1000 * max(times):.0f} ms",
    )
