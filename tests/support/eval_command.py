"""These helpers run `sokoban eval`, and read the scores that it stores."""

import json

from tests.support.data import csv_rows
from tests.support.processes import sokoban

SCORES = {1: 1_150_149, 42: 2_170_275}  # the league's, for pusher


def scores(folder):
    return {
        int(it["seed"]): int(it["score"])
        for it in csv_rows(f"{folder}/episodes.csv")
        if it["score"]
    }


def summary(*arguments, **options):
    return json.loads(sokoban("eval", *arguments, "--json", **options).out)


def of_model(provider, *more):
    return "--seeds", "1,42", "--out", "e", *provider.flags(), *more
