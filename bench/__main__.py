"""The benchmark. Each comparison is measured in one run, so its ratio holds on a noisy machine."""

import argparse
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from bench.measure import IS_TINY, command

PARTS = (
    "generator",
    "solver",
    "yass",
    "rooms",
    "grades",
    "puzzles",
    "race",
    "commands",
    "viewer",
    "server",
    "evals",
    "exam",
    "horizon",
    "studies",
    "references",
    "agents",
    "tuning",
    "envs",
)


def absolute(path):
    return Path(path).resolve()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--boxoban", type=absolute, default="../shared/boxoban")
parser.add_argument("--microban", type=absolute, default="../shared/microban/microban.txt")
parser.add_argument("--large-boards", type=absolute, default="../shared/large-boards.jsonl")
parser.add_argument("--yass", type=absolute, help="a YASS console binary")
parser.add_argument("--commit", default="43b630d", help="what the part `race` is run against")
options = parser.parse_args()
if unknown := set(options.parts).difference(PARTS):
    parser.error(f"unknown part {unknown.pop()}")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
if IS_TINY:
    print("This is a tiny run, which checks that each part works. Its figures mean nothing.")
with tempfile.TemporaryDirectory() as scratch:
    modules = [import_module(f"bench.{part}") for part in options.parts or PARTS]
    # In another process, so that no figure holds the compiler's memory.
    compiling = "from tests.support.kernels import compile_search; compile_search()"
    command("-c", compiling, program=sys.executable)
    os.chdir(scratch)
    for module in modules:
        print(f"\n{module.__doc__}")
        module.measure(options)
