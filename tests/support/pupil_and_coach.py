"""The pupil is a model that loses each flaw that its prompt names. The coach writes the prompt."""

import json
import re
from random import Random

from tests.support.flawed_players import FLAWED, good
from tests.support.provider import Reply

# Each flaw, the words of a grade that betray it, and the advice that cures it.
FLAWS = {
    "dropped_entry": ("dropped", "Name the direction dir."),
    "fatal_dead_square": ("lost the level", "Mind the dead squares."),
    "waiting": ("moves were waits", "Use every move."),
}


def is_coachs(call):
    return "You coach" in call.system


def strategy_of(call):
    guidance = re.search(r"come first\.\n(.*)\n\n# The observation", task_of(call), re.DOTALL)
    return guidance[1] if guidance else call.system.partition("# Your strategy\n")[2]


def task_of(call):
    return call.messages[0]["content"]


def fenced(text):
    return Reply(f"<think>```a draft```</think>Here it is.\n```text\n{text}\n```")


def coach(call):
    """It knows nothing of the pupil: it answers one complaint that it finds among the grades."""
    _, prompt, feedback = task_of(call).split("```", 2)
    grades = " ".join(re.findall(r"## Grade\n(.*?)\n## ", feedback, re.DOTALL))
    advice = [cure for words, cure in FLAWS.values() if words in grades and cure not in prompt]
    return fenced("\n".join([prompt.strip(), *advice[:1]]))


def pupil(call):
    seen = call.observation
    flaw = Random(str(seen["board"])).choice(list(FLAWS))
    play = good if FLAWS[flaw][1] in strategy_of(call) else FLAWED[flaw]
    return Reply(json.dumps(play(seen)))


def classroom(player=pupil, teacher=coach):
    return lambda call: (teacher if is_coachs(call) else player)(call)
