"""The options of the commands and of their Python functions, each declared once.

A `Flag` says how one is shown on the command line, where it has the first type of its union.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Annotated, NamedTuple, Self, TypeAlias


class Flag(NamedTuple):
    metavar: str | None
    help: str
    required: bool = False  # of a command, though a function can do without


AnyPath: TypeAlias = Path | str | PathLike[str]
Numbers: TypeAlias = str | Iterable[int]
GivenPrice: TypeAlias = str | tuple[float, float]
SeedOption = Annotated[int | None, Flag("N", "From 0 to 2^63 - 1. By default one is drawn.")]
Ray = Annotated[str | None, Flag("ADDRESS", "Work on this Ray cluster (needs the ray extra).")]
Concurrency = Annotated[
    int | None, Flag("N", "How many at once: 8 for a model, 1 for an agent, else one a core.")
]
RunFolder = Annotated[AnyPath | None, Flag("DIR", "By default, a new folder under runs/.")]


@dataclass(frozen=True, kw_only=True)
class Options:
    @classmethod
    def taken_from(cls, other: "Options") -> Self:
        """These options, with the values of those that the other has too."""
        shared = {it.name for it in fields(cls)} & {it.name for it in fields(other)}
        return cls(**{name: getattr(other, name) for name in shared})


@dataclass(frozen=True, kw_only=True)
class DifficultyOptions(Options):
    """How hard generated levels are."""

    variant: Annotated[str | None, Flag("NAME", "easy, ladder (the default), hard or expert.")] = (
        None
    )
    crates: Annotated[
        int | None, Flag("N", "Crates in a level, 1 to 6; with --solutions, to 4.")
    ] = None
    pushes: Annotated[
        str | int | Sequence[int] | None, Flag("A..B", "The fewest pushes that solve a level.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class LevelOptions(DifficultyOptions):
    """Which levels are played, and for how long."""

    levels: Annotated[AnyPath | None, Flag("FILE", "Play this file's levels, not a seed's.")] = None
    pick: Annotated[Numbers | None, Flag("LIST", "Which of them, from 0: 0..5 or 1,5,9.")] = None
    turns: Annotated[int | None, Flag("N", "Turns of 20 moves a level: 10, or up to 40.")] = None


@dataclass(frozen=True, kw_only=True)
class FormOptions(Options):
    """What the player is shown, and how it answers."""

    hide: Annotated[
        str | Iterable[str], Flag("HINTS", "Withhold dead_squares, pushes_available, or both.")
    ] = ""
    board: Annotated[
        str | None, Flag("FORM", "Show it as game (the default), rows, lists or image.")
    ] = None
    reply: Annotated[
        str | None, Flag("FORM", "Ask for a plan (the default), or for moves in <answer> tags.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class LadderOptions(FormOptions, LevelOptions):
    """The levels, and what is shown of them."""


@dataclass(frozen=True, kw_only=True)
class EpisodeOptions(LadderOptions):
    """How whole episodes are played."""

    fallback: Annotated[
        str | None, Flag("pusher", "Who plays a turn with no usable reply, as in the league.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class IdentityOptions(Options):
    """Whose results these are."""

    label: Annotated[
        str | None, Flag("TEXT", "The player's name in reports, up to 200 characters.")
    ] = None
    resume: Annotated[
        bool, Flag(None, "Go on in --out: with the same agent, or with a run that ended early.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class RunOptions(IdentityOptions, EpisodeOptions):
    seed: SeedOption = None
    out: RunFolder = None


@dataclass(frozen=True, kw_only=True)
class SpendingOptions(Options):
    """Where work is kept, and its pace and cost. None of it changes a result."""

    out: Annotated[AnyPath | None, Flag("DIR", "Its folder, new or to go on in.", True)] = None
    concurrency: Concurrency = None
    requests_per_minute: Annotated[int | None, Flag("N", "For all requests together.")] = None
    max_dollars: Annotated[float | None, Flag("D", "Stop when the folder has cost this.")] = None
    price: Annotated[
        GivenPrice | None, Flag("IN,OUT", "Dollars a million tokens, in place of the listed price.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(SpendingOptions, IdentityOptions):
    """What every task takes."""

    max_total_tokens: Annotated[int | None, Flag("N", "Stop when the folder has used these.")] = (
        None
    )
    ray: Ray = None


@dataclass(frozen=True, kw_only=True)
class EvalOptions(ExperimentOptions, EpisodeOptions):
    seeds: Annotated[Numbers | None, Flag("LIST", "7, 0..99 (both ends included) or 1,5,9.")] = None


@dataclass(frozen=True, kw_only=True)
class RepeatOptions(ExperimentOptions):
    out: Annotated[AnyPath | None, Flag("DIR", "Its folder, new or to go on in.")] = None
    samples: Annotated[int, Flag("K", "Ask each puzzle so many times, afresh.")] = 1


@dataclass(frozen=True, kw_only=True)
class ExamOptions(RepeatOptions, FormOptions, DifficultyOptions):
    puzzles: Annotated[int, Flag("N", "How many; one request each.")] = 300
    seed: Annotated[int, Flag("N", "Exams of one seed pair up.")] = 0


@dataclass(frozen=True, kw_only=True)
class HorizonOptions(RepeatOptions, FormOptions):
    puzzles: Annotated[int, Flag("N", "How many; one request each.")] = 64
    seed: Annotated[int, Flag("N", "Horizons of one seed pair up.")] = 0
    attempts: Annotated[int, Flag("K", "After a wrong solution, tell its fault and ask again.")] = 1
    levels: Annotated[
        AnyPath | None, Flag("FILE", "Ask each of this file's levels, of any size.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class SkillsOptions(RepeatOptions):
    puzzles: Annotated[int, Flag("N", "How many questions for each of the three skills.")] = 60
    seed: Annotated[int, Flag("N", "Folders of one seed pair up.")] = 0
    board: Annotated[str, Flag("FORM", "Show it as rows or as an image.")] = "rows"


@dataclass(frozen=True, kw_only=True)
class TuningOptions(SpendingOptions, FormOptions):
    max_requests: Annotated[int | None, Flag("N", "The budget in requests, the coach's too.")] = (
        None
    )
    coach: Annotated[str | None, Flag("MODEL", "Rewrites the prompt; by default the player.")] = (
        None
    )
    coach_base_url: Annotated[str | None, Flag("URL", "The coach's server, if another.")] = None
    coach_api_key_env: Annotated[str | None, Flag("NAME", "The variable with its key.")] = None
    coach_price: Annotated[GivenPrice | None, Flag("IN,OUT", "As --price, for the coach.")] = None
    seed: Annotated[int, Flag("N", "Chooses the puzzles.")] = 0


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(FormOptions, DifficultyOptions):
    out: Annotated[Path, Flag("FILE", "A new JSON Lines file.", True)]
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
    concurrency: Concurrency = None
    ray: Ray = None
