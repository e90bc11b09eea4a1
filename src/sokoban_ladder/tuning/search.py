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
    """An `Evaluator` scores and rewrites prompts on behalf of a search for a better prompt.

    It can end that search by raising an exception from any of its methods.
    """

    def play(self, prompt: str, series: Series, numbers: Sequence[int]) -> list[ExamRecord]:
        """Ask the player some puzzles, using `prompt`, and return its graded answers.

        `series` is a set of puzzles, such as those for training, and `numbers` picks from it.
        """

    def feedback(self, prompt: str, record: ExamRecord) -> Mapping[str, str]:
        """Return feedback on one puzzle's answer, for the model that will rewrite `prompt`.

        `record` is the puzzle as answered with that prompt. The feedback maps headings to texts,
        such as the board, the reply and its grade.
        """

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str:
        """Return a model's rewrite of `prompt` in the light of `feedback`, or "" if it has none."""


def score_of(record: ExamRecord) -> float:
    """Return the points earned on one puzzle as a score from 0 to 1, for the optimiser `gepa`.

    A perfect answer scores 1. Each point missed lowers the score by a fixed amount, however many
    points the puzzle offers. Prompts therefore rank the same by this score as by mean points, which
    is how the tuned prompt is judged in the end.
    """
    points_missed = record.analysis.most - record.analysis.points
    return 1 - points_missed / (TURN_MOVES + 1)


class _Escape(BaseException):
    """An `_Escape` wraps an exception so that `gepa`, the prompt optimiser, does not catch it.

    `gepa` would swallow an ordinary exception raised while a prompt is being rewritten, and try
    again.
    """


@contextmanager
def _escaping() -> Iterator[None]:
    """Re-raise any exception from the `with` block as an `_Escape`, which `gepa` does not catch."""
    try:
        yield
    except Exception as error:
        raise _Escape(error) from None


class _Adapter:
    """An `_Adapter` lets `gepa`, the library that optimises prompts, call our `Evaluator`.

    It also serves as the logger for `gepa`, and discards its messages.
    """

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
    """Search for a better prompt than `starting_prompt`, with the library `gepa`.

    `evaluator` scores and rewrites the prompts, and keeps the results. `sizes` says how many
    puzzles to try each prompt on. The search ends when the evaluator raises an exception, or the
    training puzzles run out.

    The same answers always lead to the same steps, so a resumed run replays its saved answers at no
    cost.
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
