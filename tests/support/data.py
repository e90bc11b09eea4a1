"""This module finds the test data, and reads JSON and CSV files.

The league's recordings are all there if ../shared is. Otherwise tests/data has a sample.
"""

import csv
import gzip
import json
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
SHARED = ROOT.parent / "shared"
LEAGUE = (SHARED if (SHARED / "league").is_dir() else DATA) / "league"
LEAGUE_REPLAY = DATA / "league" / "replays" / "deadline-1.replay"
GOOD_LEVELS = DATA / "level-files" / "good" / "plain.xsb"

needs_boxoban = pytest.mark.skipif(not (SHARED / "boxoban").is_dir(), reason="reads ../shared")


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@cache
def league_episodes():
    return json_lines(gzip.decompress((LEAGUE / "episodes.jsonl.gz").read_bytes()).decode())


def league_levels():
    return json_lines((LEAGUE / "levels.jsonl").read_text())


def csv_rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def rows_of(folder):
    """Return the rows of a folder's `puzzles.csv`."""
    return csv_rows(Path(folder, "puzzles.csv"))
