"""This module skips costly work that the suite would repeat thousands of times.

A command that is started from nothing still does that work. So does a test with the mark
`real_charts` or `real_workers`. The marks reach the forked commands through the environment.
"""

import os
import pickle
from pathlib import Path

from numpy._core.multiarray import _set_madvise_hugepage

from sokoban_ladder.cli import folders
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.dataset import writing
from sokoban_ladder.reports import drawing
from sokoban_ladder.tasks.horizon import horizon_puzzles
from tests.support.kernels import compile_in_turn

# These are the names of environment variables.
BLANK_CHARTS = "TESTS_BLANK_CHARTS"
NO_WORKERS = "TESTS_NO_WORKERS"
PUZZLE_STORE = "TESTS_PUZZLE_STORE"

_BLANK_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>'
_really_drawn = drawing.drawn
_new_deep_puzzle = horizon_puzzles.deep_puzzle


def skip_costly_work():
    os.fsync = lambda _: None  # no test cuts the power
    # Each new thread touches a little of its large arrays, and a huge page is cleared whole.
    _set_madvise_hugepage(False)
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"
    drawing._SETTINGS["pdf.fonttype"] = 3  # to embed TrueType is half of a chart's cost
    drawing.drawn = _drawn
    folders.cores = _default_workers
    writing.cores = _default_workers
    horizon_puzzles.deep_puzzle = _stored_deep_puzzle
    compile_in_turn()


def _drawn(chart):
    if BLANK_CHARTS not in os.environ:
        return _really_drawn(chart)
    return drawing.DrawnChart({"svg": _BLANK_SVG, "pdf": b""}, titles={}, cells=[], lacking="")


def _default_workers():
    """Return the number of workers for a command that has no `--concurrency`.

    A worker takes longer to start than a test's few samples take to play.
    """
    return 1 if NO_WORKERS in os.environ else cores()


def _stored_deep_puzzle(key, length):
    """Return a horizon's puzzle, which is generated only once in a run of the suite."""
    if PUZZLE_STORE not in os.environ:
        return _new_deep_puzzle(key, length)
    path = Path(os.environ[PUZZLE_STORE], f"{key} {length}")
    if path.exists():
        return pickle.loads(path.read_bytes())
    puzzle = _new_deep_puzzle(key, length)
    draft = path.with_name(os.urandom(8).hex())
    draft.write_bytes(pickle.dumps(puzzle))
    draft.replace(path)
    return puzzle
