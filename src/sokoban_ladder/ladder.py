"""Join the game to its levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self, get_args

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expanded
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
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.options import DifficultyOptions, EpisodeOptions, LadderOptions, Options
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
    def chosen(cls, options: Options) -> Self:
        """The ladder that some options choose, with the default for each that they lack."""
        given = EpisodeOptions.taken_from(options)
        file, pick, turns, fallback = given.levels, given.pick, given.turns, given.fallback
        how_hard = vars(DifficultyOptions.taken_from(given))
        named = [name for name, value in how_hard.items() if value is not None]
        if file is None and pick is not None:
            raise InputError("`pick=` chooses among the levels of `levels=`")
        if not isinstance(file, str | PathLike | None):
            raise TypeError(f"levels= is the path of one file, not {type(file).__name__}")
        if file is not None and named:
            raise InputError(f"give `{named[0]}=` or `levels=`, not both")
        if isinstance(turns, bool) or turns not in (None, *range(1, MAX_TURNS + 1)):
            raise InputError(f"`turns=` is from 1 to {MAX_TURNS} for each level")
        if fallback not in (None, "pusher"):
            raise InputError("`fallback=` is pusher; without it, a turn with no usable reply waits")
        return cls(
            Difficulty.chosen(**how_hard),
            Forms(
                _hints(given.hide),
                checked_form("game" if given.board is None else given.board, BoardForm, "board"),
                checked_form("plan" if given.reply is None else given.reply, ReplyForm, "reply"),
            ),
            None if file is None else expanded(file),
            None if pick is None else listed_numbers(pick, "pick"),
            int(turns or LEVEL_TURN_CAP),
            "pusher" if fallback else None,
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
    config, levels = Ladder.chosen(LadderOptions(variant=variant, **choice)).episode(seed)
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
