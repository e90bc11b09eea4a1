"""Join the game to its levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self, get_args

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.seeds import listed_numbers, seed_or_secret
from sokoban_ladder.game.config import (
    AS_THE_GAME,
    CUSTOM,
    HINTS,
    LEVEL_TURN_CAP,
    MAX_LEVELS,
    MAX_TURNS,
    TURN_MOVES,
    BoardForm,
    Config,
    Fallback,
    Forms,
    Hint,
    PlayerInfo,
    PolicyKind,
    ReplyForm,
    ladder_config,
)
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.levels.collection import Collection, playable_levels
from sokoban_ladder.levels.difficulty import Difficulty, Pushes
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.options import AnyPath, LadderOptions, Numbers
from sokoban_ladder.rules.level import Level


@dataclass(frozen=True)
class Ladder:
    """A checked choice of levels: a seed's at some difficulty, or a file's."""

    difficulty: Difficulty
    forms: Forms
    file: Path | None = None
    pick: Sequence[int] | None = None
    turns: int = LEVEL_TURN_CAP
    fallback: Fallback | None = None

    @classmethod
    def chosen(
        cls,
        *,
        variant: str | None = None,
        crates: int | None = None,
        pushes: Pushes | None = None,
        levels: AnyPath | None = None,
        pick: Numbers | None = None,
        turns: int | None = None,
        hide: str | Iterable[str] = "",
        board: str | None = None,
        reply: str | None = None,
        fallback: str | None = None,
    ) -> Self:
        """Return the ladder that a user's options choose. Raises InputError if they conflict."""
        if levels is None and pick is not None:
            raise InputError("`pick=` chooses among the levels of `levels=`")
        file = checked_level_file(levels)
        for name, value in (("variant", variant), ("crates", crates), ("pushes", pushes)):
            if file and value is not None:
                raise InputError(f"give `{name}=` or `levels=`, not both")
        if isinstance(turns, bool) or turns not in (None, *range(1, MAX_TURNS + 1)):
            raise InputError(f"`turns=` is from 1 to {MAX_TURNS} for each level")
        if fallback not in (None, "pusher"):
            raise InputError("`fallback=` is pusher; without it, a turn with no usable reply waits")
        return cls(
            difficulty=Difficulty.chosen(variant, crates, pushes),
            forms=checked_forms(hide, board, reply),
            file=file,
            pick=None if pick is None else listed_numbers(pick, "pick"),
            turns=int(turns or LEVEL_TURN_CAP),
            fallback="pusher" if fallback else None,
        )

    @property
    def step_budget(self) -> int:
        return self.turns * TURN_MOVES

    def collection(self, distinct: bool = False) -> Collection:
        """The file's levels that can be played. Those that `pick` names must be."""
        assert self.file
        return playable_levels(
            self.file, self.step_budget, self.pick, distinct=distinct and not self.pick
        )

    def episode(self, seed: int | None, **settings: Any) -> tuple[Config, list[Level]]:
        """One episode's config, and its levels if the seed does not give them."""
        levels = (
            self.file and playable_levels(self.file, self.step_budget, self.pick, MAX_LEVELS).levels
        )
        return self.config(seed_or_secret(seed), levels or (), **settings), levels or []

    def config(self, seed: int, levels: Sequence[Level] = (), **settings: Any) -> Config:
        """The config for these levels, or with none for the seed's."""
        settings = {
            **self.forms._asdict(),
            "fallback": self.fallback,
            "level_turn_cap": self.turns,
        } | settings
        if levels:
            return ladder_config(seed, [it.tier for it in levels], levels_from="file", **settings)
        if not self.difficulty.is_leagues:
            settings |= {"variant": self.difficulty.name, "rungs": self.difficulty.rungs}
        return ladder_config(seed, self.difficulty.tiers, **settings)


def checked_level_file(levels: AnyPath | None) -> Path | None:
    if not isinstance(levels, str | PathLike | None):
        raise TypeError(f"levels= is the path of one file, not {type(levels).__name__}")
    return None if levels is None else expand_home(levels)


def checked_forms(hide: str | Iterable[str], board: str | None, reply: str | None) -> Forms:
    """Return how a board is to be shown and answered. None stands for the game's own way."""
    return Forms(
        hide=_hints(hide),
        board=checked_form("game" if board is None else board, BoardForm, "board"),
        reply=checked_form("plan" if reply is None else reply, ReplyForm, "reply"),
    )


def checked_form(form: str, forms: Any, name: str) -> Any:
    if form not in get_args(forms):
        raise InputError(f"`{name}=` is one of {', '.join(get_args(forms))}; not {form!r:.40}")
    return form


def _hints(hide: str | Iterable[str]) -> tuple[Hint, ...]:
    if not isinstance(hide, Iterable):
        raise TypeError(f"hide= names hints, from {', '.join(HINTS)}; it is not {hide!r}")
    names = {name.strip() for name in (hide.split(",") if isinstance(hide, str) else hide)} - {""}
    if unknown := sorted(names.difference(HINTS)):
        raise InputError(f"`hide=`: unknown hint {unknown[0]!r}; choose from {', '.join(HINTS)}")
    return tuple(hint for hint in HINTS if hint in names)


class LadderLevels:
    """An episode's levels by index: those given, and then the seed's, each made when first due."""

    def __init__(self, config: Config, given: Sequence[Level] = ()) -> None:
        self._config, self._levels = config, dict(enumerate(given))

    def __call__(self, index: int) -> Level:
        if index not in self._levels:
            self._levels[index] = generate_on(self._config.rung(index), self._config.seed, index)
        return self._levels[index]


def new_episode(
    seed: int | None = None,
    variant: str | None = None,
    *,
    label: str = CUSTOM,
    kind: PolicyKind = "scripted",
    **choice: Any,
) -> Episode:
    """An episode to play turn by turn. With no seed one is drawn, and the results record it.

    It also takes `crates`, `pushes`, `levels`, `pick`, `turns` and `hide`, as `run` does.

    >>> new_episode(seed=42).observation()["level"]["tier"]
    'unfiltered'
    """
    options = LadderOptions(variant=variant, **choice)
    config, levels = Ladder.chosen(**vars(options)).episode(seed)
    return start_episode(config, PlayerInfo(label=label, kind=kind), levels)


def start_episode(config: Config, player: PlayerInfo, levels: Sequence[Level] = ()) -> Episode:
    return Episode(config, LadderLevels(config, levels), player)


def puzzle_episode(
    seed: int, puzzle: Level, player: PlayerInfo, forms: Forms = AS_THE_GAME, **settings: Any
) -> Episode:
    """An episode that ends after its first turn, and looks like any other until then."""
    config = ladder_config(
        seed, [puzzle.tier], levels_from="file", max_turns=1, **forms._asdict(), **settings
    )
    return start_episode(config, player, [puzzle])
