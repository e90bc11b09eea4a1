"""This module holds `tune.json`, the file with a tuning's settings and its progress so far."""

from pathlib import Path
from typing import Literal, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import TUNING_VERSION, current_tuning, reading
from sokoban_ladder.experiments.claiming import refuse_foreign, refuse_other_settings
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import transcripts_under
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tuning.sizes import Sizes

# The names in a tuning's folder.
STATE = "tune.json"
CANDIDATES = "candidates"
COACH = "coach"
FINAL = "final"
BEST = "best.txt"

# Two of the reasons why a search ends. They are stored and compared, so their words must stay.
OUT_OF_BUDGET = "the budget had no room for another step beside a final test"
EVERY_POINT = "a prompt earned every point on the choosing puzzles"


class Candidate(Record):
    """A `Candidate` is one prompt tried during prompt tuning. Number 0 is the starting prompt.

    It has `points` once it is scored on the fixed set of puzzles used to choose the best prompt. A
    rewritten prompt is scored there only if it first beat its `parent`, the prompt that it was
    rewritten from, on a few training puzzles.
    """

    number: int
    step: int  # in which the coach wrote it
    parent: int | None  # the number of the candidate that it was rewritten from
    prompt: str
    points: Estimate | None = None

    @property
    def file(self) -> str:
        """Return the path of this prompt's file, relative to the prompt-tuning run's folder."""
        return f"{CANDIDATES}/{self.number}.txt"


class CoachSettings(Record):
    """A `CoachSettings` says which model rewrites the prompts, and on which server."""

    model: str
    base_url: str | None


class TuningState(Record):
    """A `TuningState` holds a prompt-tuning run's settings and progress, as saved in `tune.json`.

    A run searches for a better prompt, and then tests the best one against the starting prompt.
    `finalist` is the number of that best prompt, and `pairs` is how many puzzles both prompts
    answered in the test. Each is None until its phase is over.
    """

    format: Literal["sokoban-ladder/tuning"] = "sokoban-ladder/tuning"
    version: int = TUNING_VERSION
    player: Settings
    coach: CoachSettings
    price: Price | None = None
    coach_price: Price | None = None
    sizes: Sizes | None = None
    candidates: tuple[Candidate, ...] = ()
    rejected: tuple[str, ...] = ()  # the ids of the puzzles that spares have replaced
    shortened: tuple[int, ...] = ()  # the steps in which the coach got fewer or shorter examples
    steps: int = 0
    ending: str = ""  # why the search ended
    finalist: int | None = None  # the number of the candidate in the final test
    pairs: int | None = None  # how many puzzles both prompts answered in the final test

    @property
    def leader(self) -> Candidate | None:
        """Return the rewritten prompt with the highest mean score, or None if none is scored.

        The starting prompt is not considered. The earliest prompt wins a tie.
        """
        judged = (candidate for candidate in self.candidates[1:] if candidate.points)
        return max(judged, key=mean_points, default=None)

    def write(self, folder: Path) -> None:
        write_whole(folder / STATE, self.model_dump_json(indent=2) + "\n", replace=True)

    def resumed_in(self, folder: Path) -> Self:
        """Return the prompt-tuning state that an earlier run saved in `folder`, to resume from.

        If the folder holds no answers from a model, there is nothing to resume and `self` is
        returned. Raises InputError if the earlier run had other settings. One setting may differ:
        the model that rewrites prompts can be replaced, as long as it has not answered yet.
        """
        refuse_foreign(folder, STATE)
        if not holds_answers(folder / CANDIDATES):
            return self
        with reading(folder / STATE, TUNING_VERSION) as fields:
            stored = self.model_validate(current_tuning(fields))
        refuse_other_settings(folder, stored.player, self.player, is_done=bool(stored.pairs))
        if stored.coach == self.coach:
            return stored
        if holds_answers(folder / COACH):
            raise InputError(
                f"{folder} holds a tuning with another coach, {stored.coach.model}."
                " Give `out=` a new folder."
            )
        return stored.model_copy(update={"coach": self.coach, "coach_price": None})


def mean_points(candidate: Candidate) -> float:
    """Return a prompt's mean points on the puzzles that are used to choose the best prompt.

    The candidate must have been scored on them already.
    """
    assert candidate.points
    return candidate.points.mean or 0


def holds_answers(folder: Path) -> bool:
    """Return whether any transcript under `folder` has a model's answer that can be reused.

    A resumed run reuses such answers instead of requesting them again.
    """
    return any(transcript.reusable_exchanges for transcript in transcripts_under(folder))


def spent_under(*folders: Path) -> Usage:
    """Return the total requests, tokens and dollars in the request logs under `folders`."""
    return Usage.total(
        transcript.usage for folder in folders for transcript in transcripts_under(folder)
    )
