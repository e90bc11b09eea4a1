"""The horizon: how many pushes ahead a player can plan, on one fixed set of puzzles."""

from dataclasses import replace
from functools import partial
from math import inf

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.exam_puzzles import level_key
from sokoban_ladder.tasks.horizon.dialogue import replies_to
from sokoban_ladder.tasks.horizon.horizon_metrics import METRICS
from sokoban_ladder.tasks.horizon.horizon_puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
    cluster_of,
    horizon_puzzle,
    name_of_set,
    solution_question,
)
from sokoban_ladder.tasks.horizon.solution_record import SolutionRecord
from sokoban_ladder.tasks.sample_records import Begun
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet, Task

_MOST_ATTEMPTS = 20


def conditions_of(seed: int | None, puzzle_set: str, options: HorizonOptions) -> Conditions:
    forms = Ladder.chosen(options).forms
    return Conditions(
        attempts=checked_count(options.attempts, "attempts", _MOST_ATTEMPTS),
        kind="horizon",
        variant="horizon",
        **forms._asdict(),
        turns=1,
        seed=seed,
        puzzle_set=puzzle_set,
    )


def _question(conditions: Conditions) -> SolutionQuestion:
    return solution_question(
        conditions.seed or 0,
        conditions.forms,
        conditions.puzzle_set == HORIZON_SET,
        conditions.attempts,
    )


def sample_of(key: str, level: Level, conditions: Conditions) -> Sample:
    """For a board that is given."""
    return Sample(key, _question(conditions), partial(replace, level))


def our_sample(number: int, conditions: Conditions) -> Sample:
    """Return the sample for one puzzle of our set."""
    puzzle = partial(horizon_puzzle, conditions.seed or 0, number)
    return Sample(f"puzzle-{number}", _question(conditions), puzzle)


def _samples(options: HorizonOptions) -> SampleSet:
    if options.levels is not None:
        return _of_file(options)
    conditions = conditions_of(checked_seed(options.seed), HORIZON_SET, options)
    numbers = range(checked_count(options.puzzles, "puzzles", MOST_PUZZLES))
    samples = [our_sample(number, conditions) for number in numbers]
    return SampleSet(conditions, samples, typical=samples[0], turns=options.attempts)


def _of_file(options: HorizonOptions) -> SampleSet:
    if (options.seed, options.puzzles) != (HorizonOptions.seed, HorizonOptions.puzzles):
        raise InputError("`levels=` asks each level of a file, so drop `seed=` and `puzzles=`")
    ladder = Ladder.chosen(options)
    assert ladder.file
    levels, coverage = playable_levels(ladder.file, inf, distinct=True, any_size=True)
    conditions = conditions_of(None, name_of_set(levels), options)
    samples = [sample_of(level_key(level), level, conditions) for level in levels]
    return SampleSet(
        conditions, samples, typical=samples[0], turns=options.attempts, collection=coverage
    )


def _whole_solution(sample: Sample, player: PlayerInfo) -> Dialogue[Json]:
    level, question = sample.input(), sample.question
    assert isinstance(question, SolutionQuestion)
    decisions = yield from replies_to(question, level)
    plans, misses = [plan for plan, _ in decisions], decisions[-1].misses
    about = {"rows": level.rows, "title": level.title, "pushes": level.opt_pushes or None}
    tried = {"attempts": question.attempts, "earlier": plans[:-1], "plan": plans[-1]}
    return (
        about | tried | {"policy": player.label, "strict": question.strict, "last_misses": misses}
    )


def _begun(sample: Sample) -> Begun:
    level: Level = sample.input()
    return Begun(cluster=cluster_of(tuple(level.rows)), pushes=level.opt_pushes or None)


HORIZON = Task(
    name="horizon",
    samples=_samples,
    dialogue=_whole_solution,
    scorer=SolutionRecord,
    metrics=METRICS,
    is_slow_to_make=True,
    begun=_begun,
)
