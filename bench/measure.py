"""Timers, and a line of the report."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import BIN, environment, sokoban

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


def show(name, figure, note=""):
    print(f"  {name:<54}{figure:>16}  {note}".rstrip(), flush=True)


def cpu_seconds(work, runs=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return statistics.median(once() for _ in range(runs))


def command(*arguments, program=BIN / "sokoban", runs=1, env=None):
    launch = [sys.executable, "-c", _LAUNCHER, program, *map(str, arguments)]
    outputs = [
        subprocess.check_output(launch, env=environment(**env or {}), stdin=subprocess.DEVNULL)
        for _ in range(runs)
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
    """Generated levels stand in where the Boxoban files are not at hand."""
    if (path := options.boxoban / name).exists():
        return path
    print(f"  No {path} (set BOXOBAN=DIR); these figures are for 1,002 generated levels.")
    Path(name).write_text(sokoban("levels", "--seeds", "0..166").out)
    return Path(name)
