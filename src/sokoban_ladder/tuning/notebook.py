"""`tune.json`: what a tuning is of, and what it has settled."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole
from sokoban_ladder.common.records import Record, first_problem
from sokoban_ladder.evals.intervals import Estimate
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.tuning.sizes import Sizes

NOTEBOOK, CANDIDATES, COACH, FINAL = "tune.json", "candidates", "coach", "final"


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


class Notebook(Record):
    """Once the `finalist` is named the search is over, and once `pairs` is set so is the test."""

    format: Literal["sokoban-ladder/tuning"] = "sokoban-ladder/tuning"
    version: Literal[1] = 1
    player: Settings
    coach: Settings
    price: Price | None = None
    coach_price: Price | None = None
    sizes: Sizes | None = None
    candidates: tuple[Candidate, ...] = ()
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
        write_whole(folder / NOTEBOOK, self.model_dump_json(indent=2) + "\n", replace=True)

    def joined(self, folder: Path) -> Self:
        """The folder's notebook if these settings may go on from it, or this one if it is new."""
        file = folder / NOTEBOOK
        if not file.exists():
            if any(not it.name.startswith(".") for it in folder.glob("*")):
                raise InputError(f"{folder} holds other files; give `out=` a new folder")
            return self
        try:
            stored = self.model_validate_json(read_bytes(file, 64 * MB))
        except ValidationError as error:
            problem = first_problem(error)
            raise InputError(f"{file}: damaged, or a newer release's ({problem})") from None
        if not holds_answers(folder / CANDIDATES):
            return self
        differences = stored.player.differences(self.player)
        if holds_answers(folder / COACH):
            differences += [f"the coach's {it}" for it in stored.coach.differences(self.coach)]
        if differences:
            raise InputError(
                f"{folder} holds a tuning with other settings: {'; '.join(differences)}."
                " Give `out=` a new folder."
            )
        if stored.coach == self.coach:
            return stored
        return stored.model_copy(update={"coach": self.coach, "coach_price": None})


def _transcripts(folder: Path) -> Iterable[Transcript]:
    return map(Transcript, folder.rglob(TRANSCRIPT))


def holds_answers(folder: Path) -> bool:
    return any(it.kept for it in _transcripts(folder))


def spent_under(*folders: Path) -> Usage:
    return Usage.total(it.usage for folder in folders for it in _transcripts(folder))
