"""A whole task from outside the package: say how many crates are parked."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from sokoban_ladder import ReplyError, generate_level
from sokoban_ladder.options import ExamOptions
from sokoban_ladder.tasks.metrics import Mean, PassAtK
from sokoban_ladder.tasks.sample_records import TaskRecord
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet, Task


@dataclass(frozen=True)
class HowMany:
    seed: int
    reply_form, closing = "a digit", ""

    def rules(self, league):
        return 'Say how many "*" the board has, as one digit.'

    def shown(self, observation):
        return observation

    def read(self, text, league=False):
        if text.strip() not in [*"01234"]:
            raise ReplyError("it is no digit")
        return int(text)


class CountRow(NamedTuple):
    parked: Annotated[int, "Parked"]
    said: int | None
    right: bool


class Count(TaskRecord):
    parked: int
    said: int | None

    def row(self) -> CountRow:
        return CountRow(self.parked, self.said, self.said == self.parked)


def samples(options: ExamOptions):
    seed = options.seed
    conditions = Conditions(kind="counting", variant="counting", seed=seed, puzzle_set="count v1")
    numbers = range(options.puzzles)
    asked = [Sample(f"puzzle-{n}", HowMany(seed), n) for n in numbers]
    return SampleSet(conditions, asked, typical=asked[0])


def dialogue(sample, player):
    rows = generate_level(sample.question.seed, sample.input, "unfiltered").rows
    said, _ = yield {"board": rows}
    return {"parked": "".join(rows).count("*"), "said": said}


RIGHT = Mean("right", "Right", lambda row: row.right, "share of right counts")
COUNTING = Task("counting", samples, dialogue, Count, (RIGHT, PassAtK("pass_at_k", RIGHT.value)))
