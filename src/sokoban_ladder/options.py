"""This module declares the options of each command and its Python function, as a user gives them.

Each option is declared once, with a `Flag` that says how the command line shows it. On the command
line, an option has the first type of its union. Nothing here is checked: `checked_options.py` makes
values of these, and only those values go further.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from sokoban_ladder.common.flag import Flag

AnyPath: TypeAlias = Path | str | PathLike[str]
Numbers: TypeAlias = str | Iterable[int]
GivenPrice: TypeAlias = str | tuple[float, float]
# In Python, a board's form may be a function from a `Board` to the text that the player is shown.
GivenForm: TypeAlias = str | Callable[[Any], str]

# How hard generated levels are.
VariantOption = Annotated[str | None, Flag("NAME", "easy, ladder (the default), hard or expert.")]
CratesOption = Annotated[
    int | None, Flag("N", "Crates in a level, 1 to 6; with --solutions, to 4.")
]
PushesOption = Annotated[
    str | int | Sequence[int] | None, Flag("A..B", "The fewest pushes that solve a level.")
]

# Which levels an episode has, and how it is played.
SeedOption = Annotated[int | None, Flag("N", "From 0 to 2^63 - 1. By default one is drawn.")]
LevelsOption = Annotated[AnyPath | None, Flag("FILE", "Play this file's levels, not a seed's.")]
PickOption = Annotated[Numbers | None, Flag("LIST", "Which of them, from 0: 0..5 or 1,5,9.")]
TurnsOption = Annotated[int | None, Flag("N", "Turns of 20 moves a level: 10, or up to 40.")]
FallbackOption = Annotated[
    str | None, Flag("pusher", "Who plays a turn with no usable reply, as in the league.")
]

# What the player is shown, and how it answers.
HideOption = Annotated[
    str | Iterable[str], Flag("HINTS", "Withhold dead_squares, pushes_available, or both.")
]
_BOARD = Flag("FORM", "Show it as game (the default), rows, lists or image.")
_REPLY = Flag("FORM", "Ask for a plan (the default), or for moves in <answer> tags.")
BoardOption = Annotated[str | None, _BOARD]
ReplyOption = Annotated[str | None, _REPLY]
# A list of forms makes a study, with a folder for each.
BoardsOption = Annotated[GivenForm | Sequence[GivenForm] | None, _BOARD]
RepliesOption = Annotated[str | Sequence[str] | None, _REPLY]

# Whose results these are, and where they are kept.
LabelOption = Annotated[
    str | None, Flag("TEXT", "The player's name in reports, up to 200 characters.")
]
ResumeOption = Annotated[
    bool, Flag(None, "Go on in --out: with the same agent, or with a run that ended early.")
]
RunFolder = Annotated[AnyPath | None, Flag("DIR", "By default, a new folder under runs/.")]
ResultsFolder = Annotated[AnyPath | None, Flag("DIR", "Its folder, new or to go on in.")]
RequiredFolder = Annotated[
    AnyPath | None, Flag("DIR", "Its folder, new or to go on in.", required=True)
]

# The pace and the cost of the work, which change no result.
Concurrency = Annotated[
    int | None, Flag("N", "How many at once: 8 for a server, 1 for an agent, else one a core.")
]
Ray = Annotated[str | None, Flag("ADDRESS", "Work on this Ray cluster (needs the ray extra).")]
PaceOption = Annotated[int | None, Flag("N", "For all requests together.")]
DollarsOption = Annotated[float | None, Flag("D", "Stop when all in --out has cost this.")]
PriceOption = Annotated[
    GivenPrice | None, Flag("IN,OUT", "Dollars a million tokens, in place of the listed price.")
]

SamplesOption = Annotated[int, Flag("K", "Ask each puzzle so many times, afresh.")]
HORIZON_PUZZLES = 64


@dataclass(frozen=True, kw_only=True)
class DifficultyOptions:
    """These options say how hard generated levels are."""

    variant: VariantOption = None
    crates: CratesOption = None
    pushes: PushesOption = None


@dataclass(frozen=True, kw_only=True)
class LevelOptions(DifficultyOptions):
    """These options choose an episode's levels, and the number of turns allowed for each level."""

    levels: LevelsOption = None
    pick: PickOption = None
    turns: TurnsOption = None


@dataclass(frozen=True, kw_only=True)
class LadderOptions(LevelOptions):
    """These options choose an episode's levels, its hints, and the board and reply formats."""

    hide: HideOption = ""
    board: BoardOption = None
    reply: ReplyOption = None


@dataclass(frozen=True, kw_only=True)
class RunOptions(LadderOptions):
    """These are the options of `sokoban run`."""

    board: Annotated[GivenForm | None, _BOARD] = None  # type: ignore[assignment]
    fallback: FallbackOption = None
    label: LabelOption = None
    resume: ResumeOption = False
    seed: SeedOption = None
    out: RunFolder = None


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions:
    """These are the options that `sokoban eval`, `exam`, `horizon` and `skills` all take."""

    out: ResultsFolder = None
    label: LabelOption = None
    resume: ResumeOption = False
    concurrency: Concurrency = None
    ray: Ray = None
    requests_per_minute: PaceOption = None
    max_dollars: DollarsOption = None
    max_total_tokens: Annotated[int | None, Flag("N", "Stop when all in --out has used these.")] = (
        None
    )
    price: PriceOption = None


@dataclass(frozen=True, kw_only=True)
class EvalOptions(ExperimentOptions):
    """These are the options of `sokoban eval`."""

    out: RequiredFolder = None
    seeds: Annotated[Numbers | None, Flag("LIST", "7, 0..99 (both ends included) or 1,5,9.")] = None
    variant: VariantOption = None
    crates: CratesOption = None
    pushes: PushesOption = None
    levels: LevelsOption = None
    pick: PickOption = None
    turns: TurnsOption = None
    hide: HideOption = ""
    board: BoardsOption = None
    reply: RepliesOption = None
    fallback: FallbackOption = None


@dataclass(frozen=True, kw_only=True)
class ExamOptions(ExperimentOptions):
    """These are the options of `sokoban exam`."""

    puzzles: Annotated[int, Flag("N", "How many; one request each.")] = 300
    seed: Annotated[int, Flag("N", "Exams of one seed pair up.")] = 0
    samples: SamplesOption = 1
    variant: VariantOption = None
    crates: CratesOption = None
    pushes: PushesOption = None
    hide: HideOption = ""
    board: BoardsOption = None
    reply: RepliesOption = None


@dataclass(frozen=True, kw_only=True)
class HorizonOptions(ExperimentOptions):
    """These are the options of `sokoban horizon`."""

    # None stands for the default, since neither may be given with `levels`.
    puzzles: Annotated[
        int | None, Flag("N", f"How many; one request each. The default is {HORIZON_PUZZLES}.")
    ] = None
    seed: Annotated[int | None, Flag("N", "Horizons of one seed pair up. The default is 0.")] = None
    samples: SamplesOption = 1
    attempts: Annotated[int, Flag("K", "After a wrong solution, tell its fault and ask again.")] = 1
    levels: Annotated[
        AnyPath | None, Flag("FILE", "Ask each of this file's levels, of any size.")
    ] = None
    hide: HideOption = ""
    board: BoardsOption = None
    reply: RepliesOption = None


@dataclass(frozen=True, kw_only=True)
class SkillsOptions(ExperimentOptions):
    """These are the options of `sokoban skills`."""

    puzzles: Annotated[int, Flag("N", "How many questions for each of the three skills.")] = 60
    seed: Annotated[int, Flag("N", "Folders of one seed pair up.")] = 0
    samples: SamplesOption = 1
    board: Annotated[
        GivenForm | Sequence[GivenForm] | None,
        Flag("FORM", "Show it as rows (the default) or as an image."),
    ] = None


PuzzleOptions: TypeAlias = ExamOptions | HorizonOptions | SkillsOptions
TaskOptions: TypeAlias = EvalOptions | PuzzleOptions
OPTIONS_BY_TASK: dict[str, type[TaskOptions]] = {
    "episodes": EvalOptions,
    "exam": ExamOptions,
    "horizon": HorizonOptions,
    "skills": SkillsOptions,
}


@dataclass(frozen=True, kw_only=True)
class TuningOptions:
    """These are the options of `sokoban tune`."""

    out: RequiredFolder = None
    max_dollars: DollarsOption = None
    max_requests: Annotated[int | None, Flag("N", "The budget in requests, the coach's too.")] = (
        None
    )
    price: PriceOption = None
    concurrency: Concurrency = None
    requests_per_minute: PaceOption = None
    seed: Annotated[int, Flag("N", "Chooses the puzzles.")] = 0
    hide: HideOption = ""
    board: BoardOption = None
    reply: ReplyOption = None
    coach: Annotated[str | None, Flag("MODEL", "Rewrites the prompt; by default the player.")] = (
        None
    )
    coach_base_url: Annotated[str | None, Flag("URL", "The coach's server, if another.")] = None
    coach_api_key_env: Annotated[str | None, Flag("NAME", "The variable with its key.")] = None
    coach_price: Annotated[GivenPrice | None, Flag("IN,OUT", "As --price, for the coach.")] = None


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(DifficultyOptions):
    """These are the options of `sokoban dataset`."""

    out: Annotated[Path, Flag("FILE", "A new JSON Lines file.", required=True)]
    seeds: Annotated[str | None, Flag("LIST", "Every turn of these ladders: 7, 0..99, 1,5.")] = None
    puzzles: Annotated[int | None, Flag("N", "Single turns, to train on a reward.")] = None
    solutions: Annotated[
        int | None, Flag("N", "Puzzles with a whole solution each, by --crates and --pushes.")
    ] = None
    shallow: Annotated[bool, Flag(None, "With --solutions, puzzles that need not be deep.")] = False
    seed: Annotated[int | None, Flag("N", "Which set of puzzles; by default 0.")] = None
    explore: Annotated[float, Flag("P", "The chance that a turn plays a slow push, 0 to 1.")] = 0
    exclude_seeds: Annotated[
        str | None, Flag("LIST", "Keep out these seeds' levels and their mirror images.")
    ] = None
    hide: HideOption = ""
    board: BoardOption = None
    reply: ReplyOption = None
    concurrency: Concurrency = None
    ray: Ray = None
