"""`tune.json`: what a tuning is of, and what it has settled."""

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

STATE, CANDIDATES, COACH, FINAL = "tune.json", "candidates", "coach", "final"
OUT_OF_BUDGET = "the budget had no room for another step beside a final test"
EVERY_POINT = "a prompt earned every point on the choosing puzzles"


class Candidate(Record):
    """A prompt, and its `points` on the choosing puzzles if it beat its parent in training."""

    number: int
    step: int
    parent: int | None
    prompt: str
    points: Estimate | None = None

    @property
    def file(self) -> str:
        return f"{CANDIDATES}/{self.number}.txt"


class CoachSettings(Record):
    model: str
    base_url: str | None


class TuningState(Record):
    """Once the `finalist` is named the search is over, and once `pairs` is set so is the test."""

    format: Literal["sokoban-ladder/tuning"] = "sokoban-ladder/tuning"
    version: int = TUNING_VERSION
    player: Settings
    coach: CoachSettings
    price: Price | None = None
    coach_price: Price | None = None
    sizes: Sizes | None = None
    candidates: tuple[Candidate, ...] = ()
    rejected: tuple[str, ...] = ()  # the keys of the puzzles that others stand in for
    shortened: tuple[int, ...] = ()  # the steps in which the coach was shown less
    steps: int = 0
    ending: str = ""  # why the search ended
    finalist: int | None = None
    pairs: int | None = None

    @property
    def leader(self) -> Candidate | None:
        """The best of the coach's candidates on the choosing puzzles; of equals, the first."""
        judged = (it for it in self.candidates[1:] if it.points)
        return max(judged, key=lambda it: (it.points and it.points.mean) or 0, default=None)

    def write(self, folder: Path) -> None:
        write_whole(folder / STATE, self.model_dump_json(indent=2) + "\n", replace=True)

    def joined(self, folder: Path) -> Self:
        """The folder's state if these settings may go on from it, or this one if it is new."""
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


def holds_answers(folder: Path) -> bool:
    return any(it.kept for it in transcripts_under(folder))


def spent_under(*folders: Path) -> Usage:
    return Usage.total(it.usage for folder in folders for it in transcripts_under(folder))
