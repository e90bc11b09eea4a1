"""The horizon: how many pushes ahead a player can plan, on puzzles chosen at its edge."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.levels.deep import LONGEST
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.stats.horizon import Fit, Trial
from sokoban_ladder.tasks.horizon.dialogue import replies_to
from sokoban_ladder.tasks.horizon.metrics import METRICS
from sokoban_ladder.tasks.horizon.puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
    fixed_length,
    horizon_puzzle,
    name_of_set,
    solution_question,
)
from sokoban_ladder.tasks.horizon.records import SolutionRecord, SolutionRow
from sokoban_ladder.tasks.puzzles import level_key
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet, Task

# A round's order is mixed, so that one which `puzzles` cuts short is still balanced.
_FIRST_ROUND = (7, 2, 20, 4, 10, 3, 28, 14)
_FEW_SLIPS = 0.08
_MOST_ATTEMPTS, _SPARES = 20, 2
_ROUND = len(_FIRST_ROUND)
_QUANTILES = [(place + 0.5) / _ROUND for place in (3, 4, 1, 6, 2, 5, 0, 7)]


def next_lengths(trials: Sequence[Trial], longest: int = LONGEST) -> Sequence[int]:
    """The lengths of a round, from the answers of all the rounds before it."""
    if not trials:
        return _FIRST_ROUND
    if (fit := Fit(trials)).is_above_all and fit.horizon.low == LONGEST:
        # What is left to measure is how the tokens grow with the length.
        return [fixed_length(len(trials) + place) for place in range(_ROUND)]
    lengths = fit.lengths(_QUANTILES, longest)
    if fit.slips > _FEW_SLIPS:  # only short puzzles tell slips from a nearer horizon
        lengths[-2:] = [max(1, round(min(fit.median, longest) / 4))] * 2
    return lengths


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
    for first in range(0, size, _ROUND):
        if not all(sample.key in ended for sample in samples):
            break
        numbers = range(first, min(size, first + _ROUND))
        chosen = [lengths.get(f"puzzle-{number}", 0) for number in numbers]
        if not all(chosen):
            fresh = _lengths_after([(sample, ended[sample.key]) for sample in samples])
            chosen = [old or new for old, new in zip(chosen, fresh, strict=False)]
        for number, pushes in zip(numbers, chosen, strict=True):
            # An error would leave its length short of an answer, so another puzzle stands in.
            for spare in range(number, number + (1 + _SPARES) * MOST_PUZZLES, MOST_PUZZLES):
                samples.append(sample := _sample(question, spare, pushes))
                if ended.get(sample.key, True) and f"puzzle-{spare + MOST_PUZZLES}" not in lengths:
                    break
    return samples


def _lengths_after(asked: list[tuple[Sample, SolutionRow | None]]) -> Sequence[int]:
    """It keeps below a length from which no puzzle could be answered."""
    trials = [Trial(row.pushes or 0, row.solved) for _, row in asked if row]
    errors = Counter(sample.length or 0 for sample, row in asked if not row)
    answered = max((trial.pushes for trial in trials), default=0)
    lost = [pushes for pushes, count in errors.items() if pushes > answered and count > _SPARES]
    return next_lengths(trials, answered if lost else LONGEST)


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
    decisions = yield from replies_to(question, level)
    plans, misses = [plan for plan, _ in decisions], decisions[-1].misses
    about = {"rows": level.rows, "title": level.title, "pushes": level.opt_pushes or None}
    tried = {"attempts": question.attempts, "earlier": plans[:-1], "plan": plans[-1]}
    return (
        about | tried | {"policy": player.label, "strict": question.strict, "last_misses": misses}
    )


HORIZON = Task("horizon", _samples, _whole_solution, SolutionRecord, METRICS)
# For those who cannot wait for one round's answers to ask the next.
FIXED_HORIZON = replace(HORIZON, samples=_fixed_samples)
