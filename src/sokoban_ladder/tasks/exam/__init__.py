"""This package holds the exam, a task in which a player takes one turn on each of some puzzles.

The exam ranks players with far fewer requests than whole episodes need.
"""

from dataclasses import dataclass
from functools import cache, partial

from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import Forms, PlayerInfo, ladder_config
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.runner import Dialogue, turns_of
from sokoban_ladder.tasks.exam.exam_metrics import METRICS, ExamSummary
from sokoban_ladder.tasks.exam.exam_record import ExamRecord
from sokoban_ladder.tasks.puzzle_series import PUZZLE_SET, Series, puzzle_of
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import MAX_SAMPLES, PuzzleChoice, Sample, SampleSet, Task

__all__ = ["EXAM", "ExamChoice", "ExamRecord", "ExamSummary", "exam_id", "exam_sample"]


@dataclass(frozen=True)
class ExamChoice(PuzzleChoice):
    """An `ExamChoice` says which puzzles to ask in an exam, a test of one turn on each puzzle.

    It also says how the puzzles are shown, and how hard they are.
    """

    difficulty: Difficulty


def exam_id(number: int, series: Series = Series.EXAM) -> SampleId:
    """Return the id of a generated puzzle on which a player gets one turn, such as "puzzle-7".

    `series` says which set of puzzles it belongs to, and `number` is its place in that set. The
    default set's ids start with "puzzle". Other sets use their own names, as in "training-7".
    """
    group = "puzzle" if series is Series.EXAM else series.name.lower()
    return SampleId(group, number)


def exam_sample(
    seed: int,
    sample_id: SampleId,
    forms: Forms,
    series: Series = Series.EXAM,
    difficulty: Difficulty | None = None,
) -> Sample[Level]:
    """Return a sample that asks a player for one turn on a generated puzzle.

    `seed`, `series`, `difficulty` and the number in `sample_id` decide the puzzle. A series is a
    separate set of puzzles for one purpose, such as training. `forms` says how the board is shown
    and how the reply must be written.
    """
    assert sample_id.index is not None
    puzzle = partial(puzzle_of, seed, sample_id.index, series, difficulty)
    return Sample(sample_id, _question(seed, forms), puzzle)


@cache
def _question(seed: int, forms: Forms) -> PlanQuestion:
    return PlanQuestion(ladder_config(seed, [Tier.UNFILTERED], **forms._asdict()))


def _samples(choice: ExamChoice) -> SampleSet[Level]:
    """Return the one-turn puzzles that `choice` selects, with the settings that they share."""
    samples = [
        exam_sample(choice.seed, exam_id(number), choice.forms, difficulty=choice.difficulty)
        for number in range(checked_count(choice.puzzles, "puzzles", MAX_SAMPLES))
    ]
    conditions = Conditions(
        kind="exam",
        variant="exam" if choice.difficulty.name == "ladder" else choice.difficulty.name,
        **choice.forms._asdict(),
        seed=choice.seed,
        puzzle_set=PUZZLE_SET,
    )
    return SampleSet(conditions, samples, typical=samples[0])


def _one_turn(sample: Sample[Level], player: PlayerInfo) -> Dialogue[Json]:
    """Ask the player for one turn's actions on a puzzle, and return them with the board.

    For comparison, the result also has the actions that two scripted players choose on that puzzle.
    """
    level = sample.input()
    question = sample.question
    assert isinstance(question, PlanQuestion)
    episode = puzzle_episode(question.seed, level, player, question.config.forms)
    yield from turns_of(episode)
    observation = puzzle_episode(question.seed, level, player).observation()
    return {
        "policy": player.label,
        "rows": level.rows,
        "plan": episode.turns[0].plan,
        "pusher_plan": pusher(observation),
        "random_plan": random_pushes(question.seed, observation),
    }


EXAM = Task(
    name="exam",
    samples=_samples,
    dialogue=_one_turn,
    scorer=ExamRecord,
    metrics=METRICS,
    summary=ExamSummary,
    has_diagnosis=True,
)
