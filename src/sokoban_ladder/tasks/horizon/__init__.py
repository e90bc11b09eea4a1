"""The horizon: how many pushes ahead a player can plan, on puzzles chosen at its edge."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.game.config import AS_THE_GAME, Asking
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.stats.comparison import Difference
from sokoban_ladder.stats.horizon import Fit, Trial
from sokoban_ladder.stats.intervals import Estimate, Share, share_of
from sokoban_ladder.tasks.columns import COST_COLUMNS, USAGE_COLUMNS
from sokoban_ladder.tasks.display import SHARES, Axis, Chart, Curve, Point
from sokoban_ladder.tasks.episodes import level_key
from sokoban_ladder.tasks.horizon.figures import (
    PUSHES,
    AtLength,
    Horizon,
    HorizonFigures,
    HorizonSummary,
)
from sokoban_ladder.tasks.horizon.puzzles import (
    HORIZON_SET,
    LONGEST,
    MOST_PUZZLES,
    horizon_puzzle,
    name_of_set,
    solution_episode,
)
from sokoban_ladder.tasks.horizon.records import (
    BASELINES,
    SolutionRecord,
    SolutionTask,
    key_of,
)
from sokoban_ladder.tasks.kind import Contents, Kind, Selection
from sokoban_ladder.tasks.measurements import VALUE, Measurements, Metric, Metrics
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import SharedFigures

# A round's order is mixed, so that one which `puzzles` cuts short is still balanced.
_FIRST_ROUND = (7, 2, 20, 4, 10, 3, 28, 14)
_QUANTILES = [(it + 0.5) / len(_FIRST_ROUND) for it in (3, 4, 1, 6, 2, 5, 0, 7)]

_METRICS = Metrics[SolutionRecord]()
_PUSHES = _METRICS.add(lambda it: it.pushes or 0)
_WEIGHT = _METRICS.add(lambda it: 1 / it.repeats)
_BOARD = _METRICS.add(lambda it: hash(it.board))
_NO_PLAN = _METRICS.add(lambda it: it.plan is None)


def _solved_by(name: str) -> Metric[SolutionRecord]:
    return _METRICS.add(lambda it: it.analysis.baselines.get(name, 0))


def _failed_by(failure: Failure) -> Metric[SolutionRecord]:
    return _METRICS.add(
        lambda it: it.analysis.failure is failure, lambda it: not it.analysis.solved
    )


_BASELINES = {name: _solved_by(name) for name in BASELINES}
_FAILURES = {failure: _failed_by(failure) for failure in Failure}


def next_lengths(trials: Sequence[Trial]) -> Sequence[int]:
    """The lengths of a round, from the answers of all the rounds before it."""
    return Fit(trials).lengths(_QUANTILES, LONGEST) if trials else _FIRST_ROUND


class _Rounds:
    """The tasks that are known so far. Each round waits for all the answers of the one before."""

    def __init__(self, seed: int, size: int, asking: Asking) -> None:
        self._seed, self._size, self._asking = seed, size, asking
        self._tasks: list[SolutionTask] = []
        self._trials: list[Trial] = []

    def __call__(self, ended: Callable[[str], Any]) -> list[SolutionTask]:
        while len(self._tasks) < self._size:
            last = [ended(it.key) for it in self._tasks[-len(_FIRST_ROUND) :]]
            if not all(last):
                break
            graded = (it for it in last if isinstance(it, SolutionRecord))
            self._trials += [Trial(it.pushes or 0, it.analysis.solved) for it in graded]
            numbers = range(len(self._tasks), self._size)
            self._tasks += map(self._task, numbers, next_lengths(self._trials))
        return self._tasks[:]

    def _task(self, number: int, pushes: int) -> SolutionTask:
        puzzle = partial(horizon_puzzle, self._seed, number, pushes)
        return SolutionTask(key_of(number), self._seed, puzzle, self._asking)


def _trials(found: Measurements, metric: Metric[Any] = VALUE) -> list[Trial]:
    columns = zip(*(found[it].counts for it in (_PUSHES, metric, _WEIGHT)), strict=True)
    return [
        Trial(int(pushes), bool(solved), weight) for pushes, solved, weight in columns if pushes
    ]


def _share(found: Measurements, metric: Metric[Any]) -> Share:
    """Its unit is the board, which may have several answers."""
    counts, totals = defaultdict[float, float](int), defaultdict[float, float](int)
    for board, count, total in zip(found[_BOARD].counts, *found[metric], strict=True):
        counts[board] += count
        totals[board] += total
    return share_of([*counts.values()], [*totals.values()])


def _figures(trials: list[Trial]) -> HorizonFigures:
    fit, counts = Fit(trials), Counter(it[:2] for it in trials)

    def at_length(pushes: int) -> AtLength:
        results = [0] * counts[pushes, False] + [1] * counts[pushes, True]
        solved = share_of(results, [1] * len(results))
        return AtLength(pushes=pushes, solved=solved, fitted=fit.chance_at(pushes))

    return HorizonFigures(
        horizon=Horizon.of(fit.horizon),
        slope=fit.horizon.mean and fit.slope,
        by_pushes=[*map(at_length, sorted({it.pushes for it in trials}))],
    )


class HorizonKind(Kind[HorizonOptions, SolutionRecord, HorizonSummary]):
    name, unit, is_adaptive = "horizon", "puzzle", True
    figure, figure_words, style = "horizon", "planning horizon", PUSHES
    record, metrics = SolutionRecord, _METRICS
    columns = {  # noqa: RUF012
        "puzzles": (
            *("puzzle", "status", "pushes", "solved", "failure", "firstBlocked", "repeats"),
            *(*BASELINES, "executed", "board", "error", *USAGE_COLUMNS, *COST_COLUMNS, "title"),
        )
    }

    def conditions(
        self, seed: int | None, puzzle_set: str, asking: Asking = AS_THE_GAME
    ) -> Conditions:
        return Conditions(
            kind=self.name,
            variant=self.name,
            **asking._asdict(),
            turns=1,
            seed=seed,
            puzzle_set=puzzle_set,
        )

    def select(self, options: HorizonOptions) -> Selection:
        if options.levels is not None:
            return self._of_file(options)
        seed, asking = checked_seed(options.seed), Ladder.chosen(options).asking
        size = checked_count(options.puzzles, "puzzles", MOST_PUZZLES)
        first = solution_episode(seed, horizon_puzzle(seed, 0, _FIRST_ROUND[0]), asking)
        return Selection(
            self.conditions(seed, HORIZON_SET, asking),
            [*map(key_of, range(size))],
            _Rounds(seed, size, asking),
            SolutionQuestion(first.config),
            first.observation,
        )

    def _of_file(self, options: HorizonOptions) -> Selection:
        if (options.seed, options.puzzles) != (HorizonOptions.seed, HorizonOptions.puzzles):
            raise InputError("`levels=` asks each level of a file, so drop `seed=` and `puzzles=`")
        ladder = Ladder.chosen(options)
        assert ladder.file
        levels, coverage = playable_levels(ladder.file, inf, distinct=True, any_size=True)
        tasks = [
            SolutionTask(level_key(level), 0, partial(replace, level), ladder.asking)
            for level in levels
        ]
        first = solution_episode(0, levels[0], ladder.asking)
        return Selection(
            self.conditions(None, name_of_set(levels), ladder.asking),
            [task.key for task in tasks],
            lambda _: tasks,
            SolutionQuestion(first.config),
            first.observation,
            collection=coverage,
        )

    def pairing(self, conditions: Conditions) -> tuple[object, ...]:
        return self.name, conditions.puzzle_set

    def describe(self, conditions: Conditions) -> str:
        seed = "" if conditions.seed is None else f" of seed {conditions.seed}"
        return f"horizon{seed} on {conditions.puzzle_set}"

    def progress(self, mean: float) -> str:
        return f"{mean:.0%} solved"

    def result(
        self, measured: Measurements, keys: Sequence[str], metric: Metric[Any] = VALUE
    ) -> Estimate:
        return Fit(_trials(measured, metric)).horizon

    def strength(self, measured: Measurements, keys: Sequence[str]) -> float:
        fit = Fit(_trials(measured))
        is_only_above = fit.horizon.high is None
        return round((fit.horizon.low or 0) if is_only_above else fit.median, 6)

    def difference(
        self, before: Measurements, after: Measurements, keys: Sequence[str], alpha: float
    ) -> Difference:
        return Difference(Fit(_trials(after)).less(Fit(_trials(before)), alpha))

    def summarize(self, shared: SharedFigures, folder: Contents) -> HorizonSummary:
        found = folder.measured
        failures = [(failure, _share(found, it)) for failure, it in _FAILURES.items()]
        return HorizonSummary(
            **dict(shared),
            **dict(_figures(_trials(found))),
            seed=folder.settings.seed,
            puzzle_set=folder.settings.puzzle_set or HORIZON_SET,
            puzzles=len(found.keys),
            boards=round(sum(found[_WEIGHT].counts)),
            fitted_boards=round(sum(trial.weight for trial in _trials(found))),
            solve_rate=_share(found, VALUE),
            failures={
                name: it for name, it in sorted(failures, key=lambda it: -it[1].count) if it.count
            },
            baselines={name: _figures(_trials(found, it)) for name, it in _BASELINES.items()},
            collection=folder.collection,
            fallback_turns=_share(found, _NO_PLAN),
        )

    def chart(self, folders: Sequence[tuple[str, HorizonSummary]]) -> Chart:
        """Several folders' answers would hide one another, so then it has only their curves."""

        def curve(name: str, style: int | str, found: HorizonFigures) -> Curve:
            points = [
                Point(
                    it.pushes,
                    Estimate(mean=it.solved.mean),
                    f"{it.solved.count:.0f} of {it.solved.of}",
                    it.solved.of,
                )
                for it in found.by_pushes
                if len(folders) == 1
            ]
            if len(folders) > 1 and found.horizon.pushes:
                points = [Point(found.horizon.pushes, Estimate(mean=0.5), "horizon", 4)]
            return Curve(name, style, points, [(it.pushes, it.fitted) for it in found.by_pushes])

        curves = [curve(name, number, it) for number, (name, it) in enumerate(folders)]
        curves += [curve(name, name, it) for name, it in folders[0][1].baselines.items()]
        lengths = [x for it in curves for x, _ in it.line or ()]
        x = Axis.logarithmic("fewest pushes that solve the puzzle", [1, 8, *lengths], "g")
        return Chart(x, SHARES._replace(label="puzzles solved"), curves)


HORIZON = HorizonKind()
