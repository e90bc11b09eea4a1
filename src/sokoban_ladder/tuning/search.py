"""The search for a better prompt, which is `gepa`'s. This is all that it sees of the game."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.tasks.exam import ExamRecord
from sokoban_ladder.tasks.exam_puzzles import Series
from sokoban_ladder.tuning.sizes import Sizes

TRAINING_PUZZLES = 10_000  # each is made only when it is drawn
_PART = "strategy"

PuzzleNumber = tuple[Series, int]


class Evaluator(Protocol):
    """Where prompts are tried. The search goes on until one of these raises."""

    def play(self, prompt: str, series: Series, numbers: Sequence[int]) -> list[ExamRecord]: ...

    def feedback(self, prompt: str, record: ExamRecord) -> Mapping[str, str]: ...

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str: ...


def score_of(record: ExamRecord) -> float:
    """From 0 to 1, as `gepa` needs. A point weighs the same on every puzzle, as in the verdict."""
    return 1 - (record.analysis.most - record.analysis.points) / (TURN_MOVES + 1)


class _Escape(BaseException):
    """An exception on its way out through `gepa`, which would swallow a coach's and ask again."""


@contextmanager
def _escaping() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _Escape(error) from None


class _Adapter:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def evaluate(
        self, batch: list[PuzzleNumber], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[ExamRecord, None]:
        with _escaping():
            records = self._evaluator.play(candidate[_PART], batch[0][0], [it[1] for it in batch])
        return EvaluationBatch([None] * len(batch), [*map(score_of, records)], records)

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: EvaluationBatch[ExamRecord, None],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        records = eval_batch.trajectories or []
        with _escaping():
            return {_PART: [self._evaluator.feedback(candidate[_PART], it) for it in records]}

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
        """`gepa` would print to stdout."""


def search(evaluator: Evaluator, start: str, sizes: Sizes, seed: int) -> None:
    """The same answers lead to the same steps, so a resume walks the saved ones again for free."""
    adapter: Any = _Adapter(evaluator)
    try:
        optimize(
            {_PART: start},
            trainset=[(Series.TRAINING, number) for number in range(TRAINING_PUZZLES)],
            valset=[(Series.CHOOSING, number) for number in range(sizes.choosing)],
            adapter=adapter,
            reflection_minibatch_size=sizes.training,
            stop_callbacks=lambda gepa_state: (
                gepa_state.i + 1 >= TRAINING_PUZZLES // sizes.training
            ),
            logger=adapter,
            track_best_outputs=False,
            seed=seed,
        )
    except _Escape as escape:
        raise escape.args[0] from None
