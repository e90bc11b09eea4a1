"""These helpers tune a prompt on the scripted provider, and read what the tuning leaves."""

import json
from collections import Counter
from pathlib import Path
from random import Random

from sokoban_ladder import ModelSpec
from sokoban_ladder.options import TuningOptions
from sokoban_ladder.tuning.tuning import Tuning
from tests.support.flawed_players import good
from tests.support.provider import Reply

START = "Solve it."


def tune(provider, requests=300, out="t", dollars=None, prompt=START, **options):
    player, ended = ModelSpec("openai/fake", prompt, base_url=provider.url), []
    options = TuningOptions(out=out, max_requests=requests, max_dollars=dollars, **options)
    Tuning(player, options).run(ended.append)
    return ended[0]


def repeated(calls):
    return sum(times - 1 for times in Counter(json.dumps(it.body) for it in calls).values())


def by_luck(salt):
    def play(call):
        is_lucky = Random(f"{salt} {call.body}").random() < 0.5
        return Reply(json.dumps(good(call.observation))) if is_lucky else Reply()

    return play


def page_text():
    return Path("t/report.html").read_text()
