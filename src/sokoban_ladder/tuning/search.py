"""This module connects a tuning to `gepa`, the library that searches for a better prompt."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.tasks.exam import ExamRecord
from sokoban_ladder.tasks.puzzle_series import Series
from sokoban_ladder.tuning.sizes import Sizes

TRAINING_PUZZLES = 10_000  # each is made only when it is drawn
_PART = "strategy"  # a candidate in `gepa` is a dict of named texts, and ours has only this one

PuzzleNumber = tuple[Series, int]


class Evaluator(Protocol):
    """An evaluator tries and rewrites prompts for the search, and ends the search by raising."""

    def play(self, prompt: str, series: Series, numbers: Sequence[int]) -> list[ExamRecord]:
        """Return a prompt's graded answers to the puzzles of a series with these numbers."""

    def feedback(self, prompt: str, record: ExamRecord) -> Mapping[str, str]:
        """Return what the coach is shown of one answered puzzle, as texts under headings."""

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str:
        """Return the coach's new version of a prompt, or "" if there is none."""


def score_of(record: ExamRecord) -> float:
    """Return a puzzle's points as a score from 0 to 1, which `gepa` needs.

    A point weighs the same on every puzzle, as it does in the verdict.
    """
    points_missed = record.analysis.most - record.analysis.points
    return 1 - points_missed / (TURN_MOVES + 1)


class _Escape(BaseException):
    """An `_Escape` carries an exception out through `gepa`.

    `gepa` would swallow an ordinary exception from the coach, and ask the coach again.
    """


@contextmanager
def _escaping() -> Iterator[None]:
    """Wrap any exception from the block in an `_Escape`."""
    try:
        yield
    except Exception as error:
        raise _Escape(error) from None


class _Adapter:
    """An `_Adapter` gives an evaluator the methods that `gepa` calls on an adapter and a logger."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def evaluate(
        self, batch: list[PuzzleNumber], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[ExamRecord, None]:
        with _escaping():
            series, _ = batch[0]  # a batch is all of one series
            numbers = [number for _, number in batch]
            records = self._evaluator.play(candidate[_PART], series, numbers)
        return EvaluationBatch(
            outputs=[None] * len(batch),
            scores=[score_of(record) for record in records],
            trajectories=records,
        )

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: EvaluationBatch[ExamRecord, None],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        records = eval_batch.trajectories or []
        with _escaping():
            examples = [self._evaluator.feedback(candidate[_PART], record) for record in records]
        return {_PART: examples}

    def propose_new_texts(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        with _escaping():
            proposal = self._evaluator.rewrite(candidate[_PART], reflective_dataset[_PART])
        return {_PART: proposal} if proposal else {}

    def log(self, message: str) -> None:
        """Drop a message that `gepa` would otherwise print to stdout."""


def search(evaluator: Evaluator, starting_prompt: str, sizes: Sizes, seed: int) -> None:
    """Search for a better prompt, until the evaluator raises or the training puzzles run out.

    The same answers lead to the same steps, so a resume repeats the saved steps at no cost.
    """
    adapter: Any = _Adapter(evaluator)
    most_steps = TRAINING_PUZZLES // sizes.training
    try:
        optimize(
            {_PART: starting_prompt},
            trainset=[(Series.TRAINING, number) for number in range(TRAINING_PUZZLES)],
            valset=[(Series.CHOOSING, number) for number in range(sizes.choosing)],
            adapter=adapter,
            reflection_minibatch_size=sizes.training,
            stop_callbacks=lambda gepa_state: gepa_state.i + 1 >= most_steps,
            logger=adapter,
            track_best_outputs=False,
            seed=seed,
        )
    except _Escape as escape:
        raise escape.args[0] from None
