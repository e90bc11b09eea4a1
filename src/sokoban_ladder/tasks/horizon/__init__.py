"""The horizon: how many pushes ahead a player can plan, on puzzles chosen at its edge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reading import fitted
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.policies.questions import FEEDBACK, SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.stats.horizon import Fit, Trial
from sokoban_ladder.tasks.horizon.metrics import METRICS
from sokoban_ladder.tasks.horizon.puzzles import (
    HORIZON_SET,
    LONGEST,
    MOST_PUZZLES,
    fixed_length,
    horizon_puzzle,
    name_of_set,
    solution_episode,
    solution_question,
)
from sokoban_ladder.tasks.horizon.records import SolutionRecord, SolutionRow, checked
from sokoban_ladder.tasks.puzzles import level_key
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet, Task

# A round's order is mixed, so that one which `puzzles` cuts short is still balanced.
_FIRST_ROUND = (7, 2, 20, 4, 10, 3, 28, 14)
_MOST_ATTEMPTS = 20
_ROUND = len(_FIRST_ROUND)
_QUANTILES = [(place + 0.5) / _ROUND for place in (3, 4, 1, 6, 2, 5, 0, 7)]


def next_lengths(trials: Sequence[Trial]) -> Sequence[int]:
    """The lengths of a round, from the answers of all the rounds before it."""
    return Fit(trials).lengths(_QUANTILES, LONGEST) if trials else _FIRST_ROUND


def _sample(question: SolutionQuestion, number: int, pushes: int) -> Sample:
    puzzle = partial(horizon_puzzle, question.seed, number, pushes)
    return Sample(f"puzzle-{number}", question, puzzle, pushes)


def _rounds(
    question: SolutionQuestion,
    size: int,
    ended: Mapping[str, SolutionRow | None],
    lengths: Mapping[str, int],
) -> list[Sample]:
    """Each round waits for the one before. A length that was asked stays, whatever comes late."""
    samples: list[Sample] = []
    while len(samples) < size and all(sample.key in ended for sample in samples[-_ROUND:]):
        numbers = range(len(samples), min(size, len(samples) + _ROUND))
        chosen: Sequence[int] = [lengths.get(f"puzzle-{number}", 0) for number in numbers]
        if not all(chosen):
            rows = filter(None, (ended[sample.key] for sample in samples))
            fresh = next_lengths([Trial(row.pushes or 0, row.solved) for row in rows])
            chosen = [old or new for old, new in zip(chosen, fresh, strict=False)]
        samples += map(partial(_sample, question), numbers, chosen)
    return samples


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
    return solution_question(conditions.seed or 0, conditions.forms, attempts=conditions.attempts)


def sample_of(key: str, level: Level, conditions: Conditions) -> Sample:
    """For a board that is given."""
    return Sample(key, _question(conditions), partial(replace, level))


def _samples(options: HorizonOptions) -> SampleSet:
    if options.levels is not None:
        return _of_file(options)
    fixed = _fixed_samples(options)
    return fixed._replace(rounds=partial(_rounds, _question(fixed.conditions), len(fixed.keys)))


def _fixed_samples(options: HorizonOptions) -> SampleSet:
    conditions = conditions_of(checked_seed(options.seed), HORIZON_SET, options)
    numbers = range(checked_count(options.puzzles, "puzzles", MOST_PUZZLES))
    samples = [_sample(_question(conditions), number, fixed_length(number)) for number in numbers]
    return SampleSet.fixed(conditions, samples, turns=options.attempts)


def _of_file(options: HorizonOptions) -> SampleSet:
    if (options.seed, options.puzzles) != (HorizonOptions.seed, HorizonOptions.puzzles):
        raise InputError("`levels=` asks each level of a file, so drop `seed=` and `puzzles=`")
    ladder = Ladder.chosen(options)
    assert ladder.file
    levels, coverage = playable_levels(ladder.file, inf, distinct=True, any_size=True)
    conditions = conditions_of(None, name_of_set(levels), options)
    samples = [sample_of(level_key(level), level, conditions) for level in levels]
    return SampleSet.fixed(conditions, samples, turns=options.attempts, collection=coverage)


def _whole_solution(sample: Sample, player: PlayerInfo) -> Dialogue[Json]:
    level, question = sample.input(), sample.question
    assert isinstance(question, SolutionQuestion)
    seen = solution_episode(question.seed, level, question.config.forms).observation()
    plans: list[Plan | None] = []
    feedback: dict[str, str] = {}
    for _ in range(question.attempts):
        plan, misses = yield {**seen, **feedback}
        plans.append(plan and fitted(plan, level.room))
        # The solver's words would tell more than a player could find by playing the moves out.
        if not (fault := checked(level, plans[-1], misses, question.strict).plain_fault):
            break
        feedback = {FEEDBACK: fault.words}
    about = {"rows": level.rows, "title": level.title, "pushes": level.opt_pushes or None}
    tried = {"attempts": question.attempts, "earlier": plans[:-1], "plan": plans[-1]}
    return about | tried | {"policy": player.label, "last_misses": misses}


HORIZON = Task("horizon", _samples, _whole_solution, SolutionRecord, METRICS)
# For those who cannot wait for one round's answers to ask the next.
FIXED_HORIZON = replace(HORIZON, samples=_fixed_samples)
