"""The evaluation: whole episodes, on seeds or on a file's levels."""

from collections.abc import Sequence
from hashlib import sha256

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import listed_numbers
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import CUSTOM, LEVEL_TURN_CAP, Player
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.options import EvalOptions
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.stats.comparison import Scale
from sokoban_ladder.tasks.columns import COST_COLUMNS, MISTAKE_COLUMNS, TOTAL_COLUMNS, USAGE_COLUMNS
from sokoban_ladder.tasks.display import SHARES, WHOLE, Banded, Chart
from sokoban_ladder.tasks.episodes.figures import (
    BANDS,
    METRICS,
    EpisodesComparison,
    EpisodesSummary,
    scale_of,
)
from sokoban_ladder.tasks.episodes.playing import EpisodeRecord, EpisodeTask
from sokoban_ladder.tasks.kind import MAX_TASKS, Comparison, Contents, Kind, Selection
from sokoban_ladder.tasks.measurements import Measurements
from sokoban_ladder.tasks.records import Row
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import SharedFigures

_MOST_LISTED = 300  # characters of a list of seeds


class Episodes(Kind[EvalOptions, EpisodeRecord, EpisodesSummary]):
    name, unit = "episodes", "episode"
    figure, figure_words, style = "score", "mean score", WHOLE
    record, metrics = EpisodeRecord, METRICS
    columns = {  # noqa: RUF012
        "episodes": (
            *("episode", "seed", "title", "status", "score", "perfectScore", "win", "levelsSolved"),
            *("turns", "fallbackTurns", *USAGE_COLUMNS, "pusherScore", "error"),
            *(*COST_COLUMNS, *TOTAL_COLUMNS, "straightScore"),
        ),
        "levels": (
            *("episode", "seed", "level", "title", "tier", "optPushes", "optMoves", "outcome"),
            *("cause", "moves", "best", "slow", "fatalTick", "fallbackTurns", "fatal"),
            *("bestByChance", "safeByChance", "points", "movesLeft", "pusherSolved"),
        ),
        "mistakes": MISTAKE_COLUMNS,
    }

    def select(self, options: EvalOptions) -> Selection:
        ladder, seeds = Ladder.chosen(options), options.seeds
        if (seeds is None) == (ladder.file is None):
            raise InputError("give either `seeds=`, such as 0..99, or `levels=`")
        numbers = [] if seeds is None else listed_numbers(seeds, "seeds")
        levels, coverage = ladder.collection(distinct=True) if ladder.file else ([], None)
        if len(levels) + len(numbers) > MAX_TASKS:
            raise InputError(f"an evaluation has at most {MAX_TASKS:,} episodes")
        boards = {level_key(level): level for level in reversed(levels)}
        tasks = [EpisodeTask(f"seed-{seed}", ladder.config(seed)) for seed in numbers]
        for key in dict.fromkeys(map(level_key, levels)):
            tasks.append(EpisodeTask(key, ladder.config(0, [boards[key]]), [boards[key]]))
        config = tasks[0].config
        return Selection(
            Conditions(
                kind=self.name,
                variant=config.variant,
                **config.asking._asdict(),
                turns=config.level_turn_cap,
                fallback=config.fallback,
            ),
            [it.key for it in tasks],
            lambda _: tasks,
            PlanQuestion(config),
            lambda: tasks[0].start(Player()).observation(),
            config.max_turns,
            None if ladder.pick else coverage,
        )

    def names(self, key: str) -> Row:
        return {"episode": key, "seed": key.removeprefix("seed-") if "seed-" in key else None}

    def describe(self, conditions: Conditions) -> str:
        levels = "own levels" if conditions.variant == CUSTOM else f"variant {conditions.variant}"
        turns = f", {counted(conditions.turns, 'turn')} a level"
        return f"evaluation on {levels}{turns * (conditions.turns != LEVEL_TURN_CAP)}"

    def scale(self, measured: Measurements, keys: Sequence[str]) -> Scale:
        return scale_of(measured, keys)

    def summarize(self, shared: SharedFigures, folder: Contents) -> EpisodesSummary:
        return EpisodesSummary.of(shared, folder.measured, folder.collection)

    def chart(self, folders: Sequence[tuple[str, EpisodesSummary]]) -> Chart:
        series: list[Banded] = [
            (name, n, it.solve_rate_by_opt_pushes) for n, (name, it) in enumerate(folders)
        ]
        baselines = folders[0][1].baselines.items()
        series += [(name, name, it.solve_rate_by_opt_pushes) for name, it in baselines]
        y = SHARES._replace(label="levels solved")
        return Chart.by_bands("fewest pushes that solve the level", BANDS, y, series)

    def way_on(self, numbers: str) -> str:
        if not 0 < len(numbers) <= _MOST_LISTED:
            return super().way_on(numbers)
        return f"eval in that folder with --seeds {numbers}"

    def in_detail(
        self, comparison: Comparison, before: Contents, after: Contents, keys: Sequence[str]
    ) -> Comparison:
        return EpisodesComparison.of(comparison, before, after, keys)


def level_key(level: Level) -> str:
    """The same for the same board, whatever its title or its place in the file."""
    drawing = ("" if level.room.is_ten_by_ten else "|").join(level.rows)
    return f"level-{sha256(drawing.encode()).hexdigest()[:16]}"


EPISODES = Episodes()
