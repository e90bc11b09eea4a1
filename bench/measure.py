"""The timers, sizes and lines of output that the benchmark's parts share."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import BIN, environment, sokoban

# A tiny run only shows that each part still works. It is a variable so that workers see it too.
IS_TINY = bool(os.environ.get("BENCH_TINY"))
# A child inherits its parent's peak memory, so commands are started from a small process.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def size(full, tiny):
    """Return the size of a piece of work: `full` for a measurement, `tiny` for a tiny run."""
    return tiny if IS_TINY else full


def has_peer(module):
    """Return whether a peer can be raced. Only a tiny run may go without one."""
    return not IS_TINY or find_spec(module) is not None


def show(name, figure, note=""):
    print(f"  {name:<54}{figure:>16}  {note}".rstrip(), flush=True)


def cpu_seconds(work, runs=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return statistics.median(once() for _ in range(size(runs, 1)))


def command(*arguments, program=BIN / "sokoban", runs=1, env=None):
    launch = [sys.executable, "-c", _LAUNCHER, program, *map(str, arguments)]
    outputs = [
        subprocess.check_output(launch, env=environment(**env or {}), stdin=subprocess.DEVNULL)
        for _ in range(size(runs, 1))
    ]
    columns = zip(*(map(float, output.split()) for output in outputs), strict=True)
    return Cost(*map(statistics.median, columns))


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def boxoban(options, name):
    """Return the path of a Boxoban file, or of generated levels if it is not at hand."""
    path = options.boxoban / name
    if path.exists() and not IS_TINY:
        return path
    ladders = size(167, 1)
    print(f"  These figures are for {6 * ladders:,} generated levels, not {path} (BOXOBAN=DIR).")
    Path(name).write_text(sokoban("levels", "--seeds", f"0..{ladders - 1}").out)
    return Path(name)
