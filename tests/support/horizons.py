"""What the files named test_horizon.py share."""

from pathlib import Path

from tests.support.data import csv_rows


def rows_of(folder):
    return csv_rows(Path(folder, "puzzles.csv"))
