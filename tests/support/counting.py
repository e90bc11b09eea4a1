"""This is a whole task from outside the package: the player counts the parked crates."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, NamedTuple

from sokoban_ladder import ReplyError, generate_level
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.metrics import PassAtK, Ranking
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import TaskRecord
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import PuzzleChoice, Sample, SampleSet, Task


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


class CountingSummary(Summary):
    right: Estimate
    pass_at_k: dict[str, Share]


def samples(choice: PuzzleChoice):
    seed = choice.seed
    asked = [
        Sample(
            SampleId("puzzle", number),
            HowMany(seed),
            partial(generate_level, seed, number, "unfiltered"),
        )
        for number in range(choice.puzzles)
    ]
    conditions = Conditions(kind="counting", variant="counting", seed=seed, puzzle_set="count v1")
    return SampleSet(conditions, asked, typical=asked[0])


def dialogue(sample, player):
    rows = sample.input().rows
    said, _ = yield {"board": rows}
    return {"parked": "".join(rows).count("*"), "said": said}


RIGHT = Ranking("right", "Right", lambda row: row.right, words="share of right counts")
COUNTING = Task(
    name="counting",
    samples=samples,
    dialogue=dialogue,
    scorer=Count,
    metrics=(RIGHT, PassAtK("pass_at_k", RIGHT.value)),
    summary=CountingSummary,
)
