"""Work that the suite would do thousands of times. A command started from nothing still does it."""

import os

from sokoban_ladder.reports import drawing


def skip_costly_finishing():
    os.fsync = lambda _: None  # no test cuts the power
    drawing._SETTINGS["pdf.fonttype"] = 3  # to embed TrueType is half of a chart's cost
