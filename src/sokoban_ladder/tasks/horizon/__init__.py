"""This package holds the horizon, a task that measures how many pushes ahead a player can plan.

Every player is asked for whole solutions to the same puzzles, which range from short to long.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path

from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.horizon.dialogue import solution_dialogue
from sokoban_ladder.tasks.horizon.horizon_metrics import METRICS
from sokoban_ladder.tasks.horizon.horizon_puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
    askable_level,
    cluster_of,
    horizon_puzzle,
    name_of_set,
    solution_question,
)
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.horizon.solution_record import SolutionRecord
from sokoban_ladder.tasks.puzzle_series import level_id
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import Begun
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Given, PuzzleChoice, Sample, SampleSet, Task

MOST_ATTEMPTS = 20


@dataclass(frozen=True)
class HorizonChoice(PuzzleChoice):
    """A `HorizonChoice` says which puzzles a player must solve, and in how many attempts.

    The puzzles measure its horizon: how many pushes ahead it can plan. If there is a `level_file`,
    that file's levels are asked in place of the built-in puzzles. Those that the scripted policy
    named `script` cannot play are left out.
    """

    attempts: int = 1
    level_file: Path | None = None
    script: str | None = None


def conditions_of(seed: int | None, puzzle_set: str, choice: HorizonChoice) -> Conditions:
    """Return the settings for the task in which a player solves whole puzzles.

    They are stored with the results. `puzzle_set` names the puzzles, and `seed` is None if a user
    supplied the puzzles. `choice` gives the number of attempts and the formats of board and reply.
    """
    return Conditions(
        kind="horizon",
        variant="horizon",
        **choice.forms._asdict(),
        turns=1,
        attempts=choice.attempts,
        seed=seed,
        puzzle_set=puzzle_set,
    )


def _question(conditions: Conditions) -> SolutionQuestion:
    """Return a `SolutionQuestion`, which asks for a puzzle's solution and parses the reply.

    `conditions` are the task's settings, such as the number of attempts allowed.

    On the built-in puzzles, a blocked move (such as a step into a wall) fails the attempt. On
    puzzles that a user supplied, it does not.
    """
    return solution_question(
        seed=conditions.seed or 0,
        forms=conditions.forms,
        strict=conditions.puzzle_set == HORIZON_SET,
        attempts=conditions.attempts,
    )


def sample_of(sample_id: SampleId, level: Level, conditions: Conditions) -> Sample[Level]:
    """Return a puzzle that asks a player for the whole solution of a user's own `level`."""
    return Sample(sample_id, _question(conditions), Given(level))


def our_sample(number: int, conditions: Conditions) -> Sample[Level]:
    """Return a sample that asks for the whole solution of the built-in puzzle with this number."""
    puzzle = partial(horizon_puzzle, conditions.seed or 0, number)
    return Sample(SampleId("puzzle", number), _question(conditions), puzzle)


def _samples(choice: HorizonChoice) -> SampleSet[Level]:
    """Return one sample for each chosen puzzle, in which the player must give a whole solution.

    The puzzles are the levels in `choice.level_file` if it is given, or else the built-in ones.
    """
    coverage = None
    if choice.level_file:
        askable = partial(askable_level, script=choice.script)
        levels, coverage = playable_levels(choice.level_file, inf, distinct=True, any_size=askable)
        conditions = conditions_of(seed=None, puzzle_set=name_of_set(levels), choice=choice)
        samples = [sample_of(level_id(level), level, conditions) for level in levels]
    else:
        conditions = conditions_of(seed=choice.seed, puzzle_set=HORIZON_SET, choice=choice)
        numbers = range(checked_count(choice.puzzles, "puzzles", MOST_PUZZLES))
        samples = [our_sample(number, conditions) for number in numbers]
    return SampleSet(
        conditions, samples, typical=samples[0], turns=choice.attempts, collection=coverage
    )


def _whole_solution(sample: Sample[Level], player: PlayerInfo) -> Dialogue[Json]:
    """Ask the player to solve a puzzle, and return the puzzle with the plan of each attempt."""
    level = sample.input()
    question = sample.question
    assert isinstance(question, SolutionQuestion)
    *earlier, last = yield from solution_dialogue(question, level)
    return {
        "rows": level.rows,
        "title": level.title,
        "pushes": level.opt_pushes or None,
        "attempts": question.attempts,
        "earlier": [decision.reply for decision in earlier],
        "plan": last.reply,
        "policy": player.label,
        "strict": question.strict,
        "last_misses": last.misses,
    }


def _begun(sample: Sample[Level]) -> Begun:
    """Return a record of a puzzle's identity and the fewest pushes that solve it.

    A puzzle gets no score if its play fails or is interrupted. This record lets the statistics
    still take it into account.
    """
    level = sample.input()
    return Begun(cluster=cluster_of(tuple(level.rows)), pushes=level.opt_pushes or None)


HORIZON = Task(
    name="horizon",
    samples=_samples,
    dialogue=_whole_solution,
    scorer=SolutionRecord,
    metrics=METRICS,
    summary=HorizonSummary,
    takes_boards=True,
    is_slow_to_make=True,
    begun=_begun,
    for_script=lambda choice, script: replace(choice, script=script),
)
