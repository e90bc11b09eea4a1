"""What the files named test_tuning_faults.py share."""

from pathlib import Path


def page_text():
    return Path("t/report.html").read_text()
