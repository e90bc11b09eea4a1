"""What the files named test_horizon.py share."""

import csv
from pathlib import Path


def rows_of(folder):
    with Path(folder, "puzzles.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
