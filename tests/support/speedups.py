"""This module skips costly work that the suite would repeat thousands of times.

A command that is started from nothing still does that work.
"""

import os

from sokoban_ladder.reports import drawing


def skip_costly_finishing():
    os.fsync = lambda _: None  # no test cuts the power
    drawing._SETTINGS["pdf.fonttype"] = 3  # to embed TrueType is half of a chart's cost
