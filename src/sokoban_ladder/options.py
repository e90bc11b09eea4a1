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
VariantOption = Annotated[
    str | None, Flag("NAME", "The difficulty: easy, ladder (the default), hard or expert.")
]
CratesOption = Annotated[int | None, Flag("N", "The number of crates in a level, from 1 to 6.")]
PushesOption = Annotated[
    str | int | Sequence[int] | None,
    Flag("A..B", "The range of a level's length, in the fewest pushes that solve it."),
]

# Which levels an episode has, and how it is played.
SeedOption = Annotated[
    int | None, Flag("N", "The seed that makes the levels. By default it is drawn at random.")
]
LevelsOption = Annotated[
    AnyPath | None, Flag("FILE", "Play the levels in this file, in place of generated ones.")
]
PickOption = Annotated[
    Numbers | None,
    Flag("LIST", "Which of the file's levels to play, counted from 0, such as 0..5 or 1,5,9."),
]
TurnsOption = Annotated[
    int | None, Flag("N", "How many turns of 20 moves a level allows, up to 40. The default is 10.")
]
FallbackOption = Annotated[
    str | None,
    Flag("pusher", "Let pusher play any turn that has no usable reply, as the league does."),
]

# What the player is shown, and how it answers.
HideOption = Annotated[
    str | Iterable[str],
    Flag("HINTS", "Withhold the hint dead_squares or pushes_available, or both with a comma."),
]
_BOARD = Flag(
    "FORM",
    'How the board is shown. "game", the default, is JSON as in the league. "rows" is lines of'
    ' text, "lists" is coordinates, and "image" is a picture.',
)
_REPLY = Flag(
    "FORM",
    'The form of a reply. "plan", the default, is a list of actions in JSON. "moves" is the'
    " letters U, D, L and R in <answer> tags.",
)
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
    bool, Flag(None, "Add to the answers in --out. This confirms that your agent has not changed.")
]
RunFolder = Annotated[
    AnyPath | None,
    Flag("DIR", "The folder for the results. By default it is a new one under runs/."),
]
ResultsFolder = Annotated[
    AnyPath | None, Flag("DIR", "The folder for the results. If it exists, the command resumes it.")
]
RequiredFolder = Annotated[
    AnyPath | None,
    Flag("DIR", "The folder for the results. If it exists, the command resumes it.", required=True),
]

# The pace and the cost of the work, which change no result.
Concurrency = Annotated[
    int | None,
    Flag(
        "N",
        "How many puzzles or episodes are played at once. The default is 8 for each"
        " model server, 1 for an agent, and one for each core otherwise.",
    ),
]
Ray = Annotated[
    str | None,
    Flag("ADDRESS", "Spread the computing over this Ray cluster. It needs the ray extra."),
]
PaceOption = Annotated[int | None, Flag("N", "Send at most this many requests a minute.")]
DollarsOption = Annotated[
    float | None, Flag("D", "Stop once the results in --out have cost this many dollars.")
]
PriceOption = Annotated[
    GivenPrice | None,
    Flag(
        "IN,OUT", "The dollars for a million input and output tokens, in place of the listed price."
    ),
]

SamplesOption = Annotated[
    int, Flag("K", "Ask each puzzle K times, each time in a new conversation.")
]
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
    resume: Annotated[bool, Flag(None, "Go on with the unfinished episode in --out.")] = False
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
    max_total_tokens: Annotated[
        int | None, Flag("N", "Stop once the results in --out have used this many tokens.")
    ] = None
    price: PriceOption = None


@dataclass(frozen=True, kw_only=True)
class EvalOptions(ExperimentOptions):
    """These are the options of `sokoban eval`."""

    out: RequiredFolder = None
    seeds: Annotated[
        Numbers | None,
        Flag("LIST", "Play an episode for each of these seeds, such as 7, 0..99 or 1,5,9."),
    ] = None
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

    puzzles: Annotated[int, Flag("N", "The number of puzzles. Each takes one request.")] = 300
    seed: Annotated[
        int,
        Flag(
            "N", "The seed that makes the puzzles. Only results with the same seed can be compared."
        ),
    ] = 0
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
        int | None, Flag("N", f"The number of puzzles. The default is {HORIZON_PUZZLES}.")
    ] = None
    seed: Annotated[
        int | None,
        Flag(
            "N",
            "The seed that makes the puzzles. Only results with the same seed can be"
            " compared. The default is 0.",
        ),
    ] = None
    samples: SamplesOption = 1
    attempts: Annotated[
        int,
        Flag("K", "Allow K attempts at a puzzle, and tell the player what was wrong with each."),
    ] = 1
    levels: Annotated[
        AnyPath | None, Flag("FILE", "Ask the levels in this file, in place of generated puzzles.")
    ] = None
    hide: HideOption = ""
    board: BoardsOption = None
    reply: RepliesOption = None


@dataclass(frozen=True, kw_only=True)
class SkillsOptions(ExperimentOptions):
    """These are the options of `sokoban skills`."""

    puzzles: Annotated[int, Flag("N", "The number of questions for each of the three skills.")] = 60
    seed: Annotated[
        int,
        Flag(
            "N",
            "The seed that makes the questions. Only results with the same seed can be compared.",
        ),
    ] = 0
    samples: SamplesOption = 1
    board: Annotated[
        GivenForm | Sequence[GivenForm] | None,
        Flag("FORM", 'How the board is shown: "rows" of text, the default, or an "image".'),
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
    max_requests: Annotated[
        int | None, Flag("N", "Stop after this many requests, counting the coach's.")
    ] = None
    price: PriceOption = None
    concurrency: Annotated[
        int | None, Flag("N", "How many requests are sent at once. The default is 8.")
    ] = None
    requests_per_minute: PaceOption = None
    seed: Annotated[int, Flag("N", "The seed that makes the puzzles.")] = 0
    hide: HideOption = ""
    board: BoardOption = None
    reply: ReplyOption = None
    coach: Annotated[
        str | None,
        Flag("MODEL", "The model that rewrites the prompt. By default it is the model that plays."),
    ] = None
    coach_base_url: Annotated[
        str | None, Flag("URL", "The address of the coach's server, if it is not the player's.")
    ] = None
    coach_api_key_env: Annotated[
        str | None, Flag("NAME", "The environment variable that holds the coach's key.")
    ] = None
    coach_price: Annotated[
        GivenPrice | None,
        Flag("IN,OUT", "The price of the coach's tokens, written as for --price."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(DifficultyOptions):
    """These are the options of `sokoban dataset`."""

    out: Annotated[
        Path, Flag("FILE", "The JSON Lines file to write. It must not exist yet.", required=True)
    ]
    seeds: Annotated[
        str | None,
        Flag("LIST", "Write every turn of these seeds' episodes, such as 7, 0..99 or 1,5,9."),
    ] = None
    puzzles: Annotated[
        int | None, Flag("N", "Write N puzzles of a single turn, for training with a reward.")
    ] = None
    solutions: Annotated[
        int | None,
        Flag("N", "Write N puzzles with a whole solution each. They have up to 4 crates."),
    ] = None
    shallow: Annotated[
        bool, Flag(None, "With --solutions, also allow puzzles that a greedy player can solve.")
    ] = False
    seed: Annotated[int | None, Flag("N", "The seed that makes the puzzles. The default is 0.")] = (
        None
    )
    explore: Annotated[
        float,
        Flag(
            "P",
            "The chance, from 0 to 1, that a turn is spent on a wasteful push to reach new"
            " positions.",
        ),
    ] = 0
    exclude_seeds: Annotated[
        str | None, Flag("LIST", "Leave out these seeds' levels, and their mirror images.")
    ] = None
    hide: HideOption = ""
    board: BoardOption = None
    reply: ReplyOption = None
    concurrency: Annotated[
        int | None, Flag("N", "The number of worker processes. The default is one for each core.")
    ] = None
    ray: Ray = None
