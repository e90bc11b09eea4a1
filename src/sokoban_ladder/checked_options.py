"""This module checks a user's options once, and makes a job of them.

A job holds the checked values that the rest of the package works with. Each function raises
InputError for an option that cannot be used.
"""

from typing import Any, Literal

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.parallel import check_concurrency
from sokoban_ladder.common.seeds import checked_count, checked_seed, listed_numbers
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.game.config import Drawing
from sokoban_ladder.ladder import Ladder, checked_form, checked_forms, checked_level_file
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.own_drawing import OwnDrawing
from sokoban_ladder.models.budget import Cost, Spending
from sokoban_ladder.models.prices import Price
from sokoban_ladder.options import (
    HORIZON_PUZZLES,
    AnyPath,
    EvalOptions,
    ExamOptions,
    ExperimentOptions,
    HorizonOptions,
    RunOptions,
    SkillsOptions,
    TaskOptions,
)
from sokoban_ladder.runs.opening import Destination
from sokoban_ladder.runs.playing import RunJob
from sokoban_ladder.tasks.episodes import EPISODES, EpisodeChoice
from sokoban_ladder.tasks.episodes.episode_metrics import EpisodesSummary
from sokoban_ladder.tasks.exam import EXAM, ExamChoice, ExamSummary
from sokoban_ladder.tasks.horizon import HORIZON, MOST_ATTEMPTS, HorizonChoice
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.skills import SKILLS, SkillsSummary
from sokoban_ladder.tasks.summary import Figures
from sokoban_ladder.tasks.task import Choice, PuzzleChoice, Task


def run_job(options: RunOptions) -> RunJob:
    """Check the options of `sokoban run`, and return them as a `RunJob` for one episode."""
    return RunJob(
        ladder=_ladder(options),
        seed=options.seed,
        destination=_destination(options.out, options.resume),
    )


def task_job(options: TaskOptions) -> Job[Any, Any]:
    """Check the options of `sokoban eval`, `exam`, `horizon` or `skills`, and return a `Job`.

    The job says what to play, where to keep the results, and how much may be spent.
    """
    match options:
        case EvalOptions():
            return episodes_job(options)
        case ExamOptions():
            return exam_job(options)
        case HorizonOptions():
            return horizon_job(options)
        case SkillsOptions():
            return skills_job(options)


def episodes_job(options: EvalOptions) -> Job[EpisodeChoice, EpisodesSummary]:
    """Check the options of `sokoban eval`, and return a `Job` that says which episodes to play."""
    ladder = _ladder(options)
    if (options.seeds is None) == (ladder.file is None):
        raise InputError("give either `seeds=`, such as 0..99, or `levels=`")
    seeds = [] if options.seeds is None else listed_numbers(options.seeds, "seeds")
    return job_of(EPISODES, EpisodeChoice(ladder, seeds), options)


def exam_job(options: ExamOptions) -> Job[ExamChoice, ExamSummary]:
    """Check the options of `sokoban exam`, and return a `Job` that says which puzzles to ask."""
    choice = ExamChoice(
        difficulty=Difficulty.chosen(options.variant, options.crates, options.pushes),
        forms=checked_forms(options.hide, _board(options.board), options.reply),
        seed=checked_seed(options.seed),
        puzzles=options.puzzles,
    )
    return job_of(EXAM, choice, options, epochs=options.samples)


def horizon_job(options: HorizonOptions) -> Job[HorizonChoice, HorizonSummary]:
    """Check the options of `sokoban horizon`, and return a `Job` that says which puzzles to ask."""
    if options.levels is not None and (options.seed, options.puzzles) != (None, None):
        raise InputError("`levels=` asks each level of a file, so drop `seed=` and `puzzles=`")
    choice = HorizonChoice(
        seed=checked_seed(0 if options.seed is None else options.seed),
        puzzles=HORIZON_PUZZLES if options.puzzles is None else options.puzzles,
        forms=checked_forms(options.hide, _board(options.board), options.reply),
        attempts=checked_count(options.attempts, "attempts", MOST_ATTEMPTS),
        level_file=checked_level_file(options.levels),
    )
    return job_of(HORIZON, choice, options, epochs=options.samples)


def skills_job(options: SkillsOptions) -> Job[PuzzleChoice, SkillsSummary]:
    """Check the options of `sokoban skills`, and return a `Job` that says which puzzles to ask."""
    board = _board("rows" if options.board is None else options.board)
    if not isinstance(board, Drawing):
        checked_form(board, Literal["rows", "image"], "board")
    choice = PuzzleChoice(
        seed=checked_seed(options.seed),
        puzzles=options.puzzles,
        forms=checked_forms(hide="", board=board, reply=None),
    )
    return job_of(SKILLS, choice, options, epochs=options.samples)


def job_of(
    task: Task[Choice, Any, Figures], choice: Choice, options: ExperimentOptions, epochs: int = 1
) -> Job[Choice, Figures]:
    """Return a `Job`, which holds all the checked settings for running one benchmark `task`.

    `options` holds the settings that all tasks share, such as the results folder and the limits on
    spending. `choice` holds this task's own settings, which are checked already. `epochs` is how
    many times each puzzle is asked.
    """
    check_concurrency(options.concurrency)
    spending = Spending(
        limit=Cost.limit(tokens=options.max_total_tokens, dollars=options.max_dollars),
        requests_per_minute=options.requests_per_minute,
        price=Price.given(options.price),
    )
    return Job(
        task=task,
        choice=choice,
        epochs=epochs,
        destination=_destination(options.out, options.resume),
        spending=spending,
        concurrency=options.concurrency,
        ray=options.ray,
    )


def _board(given: object) -> object:
    """Return the option `board`, as a checked `Drawing` if it is a user's function."""
    if callable(given):
        given = OwnDrawing(given)
    if not isinstance(given, OwnDrawing):
        return given
    return Drawing(name=given.name, sha256=given.fingerprint(), draw=given.text_of)


def _ladder(options: RunOptions | EvalOptions) -> Ladder:
    return Ladder.chosen(
        variant=options.variant,
        crates=options.crates,
        pushes=options.pushes,
        levels=options.levels,
        pick=options.pick,
        turns=options.turns,
        hide=options.hide,
        board=_board(options.board),
        reply=options.reply,
        fallback=options.fallback,
    )


def _destination(out: AnyPath | None, resume: bool) -> Destination:
    return Destination(None if out is None else expand_home(out), resume)
