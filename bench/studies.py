"""A study with instant answers, and reading its results (wall time)"""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from bench.measure import command, show, size
from tests.support.processes import environment
from tests.support.provider import Provider, Reply

ANSWER = Reply("<answer>UULLDDRR</answer>", reasoning="Push the upper crate left first. " * 60)
MODELS = size(5, 1)
EFFORTS = size(("low", "medium", "high"), ("low",))
BOARDS = ("game", "rows")
# Each run is a new process, so that it finds nothing in a cache of ours.
_LOADING = """
from time import perf_counter
start = perf_counter()
from sokoban_ladder import load_results
imported = perf_counter()
results = load_results("copies")
loaded = perf_counter()
results.summaries
print(imported - start, loaded - imported, perf_counter() - loaded)
"""


def study(provider, puzzles, out):
    """Return the cost of one command that plays every combination, and writes the reports."""
    flags = ["--base-url", provider.url, "--puzzles", puzzles, "--out", out]
    for number in range(MODELS):
        flags += ["--model", f"openai/fake-{number}"]
    for effort in EFFORTS:
        flags += ["--effort", effort]
    for board in BOARDS:
        flags += ["--board", board]
    return command("horizon", *flags)


def measure_playing(provider):
    folders = MODELS * len(EFFORTS) * len(BOARDS)
    puzzles = size(64, 1)
    more_puzzles = size(640, 2)
    small = study(provider, puzzles, "study-small")
    show(
        f"{folders} folders of {puzzles} puzzles, reports included",
        f"{small.wall:.1f} s",
        f"{small.cpu:.1f} s of CPU, {small.megabytes:.0f} MB",
    )
    large = study(provider, more_puzzles, "study-large")
    show(
        f"{folders} folders of {more_puzzles} puzzles",
        f"{large.wall:.1f} s",
        f"{large.wall / small.wall:.1f}× as long, {large.megabytes:.0f} MB",
    )


def measure_loading(provider):
    """Time `load_results` on copies of one folder, each of whose answers has some thinking."""
    folders = size(40, 2)
    puzzles = size(500, 1)
    first = Path("copies", "0")
    command("horizon", *provider.flags(), "--puzzles", puzzles, "--out", first)
    for number in range(1, folders):
        shutil.copytree(first, first.with_name(str(number)))
    runs = [
        subprocess.check_output([sys.executable, "-c", _LOADING], env=environment()).split()
        for _ in range(size(3, 1))
    ]
    importing, loading, summing = (median(map(float, times)) for times in zip(*runs, strict=True))
    show(
        f"load_results, {folders * puzzles:,} rows",
        f"{loading:.1f} s",
        f"after {importing:.1f} s of imports; the summaries take {summing:.1f} s more",
    )


def measure(_):
    with Provider(lambda _: ANSWER) as provider:
        measure_loading(provider)
        measure_playing(provider)
