"""Join the game to its levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import listed_numbers, seed_or_secret
from sokoban_ladder.game.config import (
    CUSTOM,
    HINTS,
    MAX_LEVELS,
    STEP_BUDGET,
    Config,
    Fallback,
    Hint,
    Kind,
    Player,
    ladder_config,
    variant_tiers,
)
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.rules.level import Level


class LadderChoice(TypedDict, total=False):
    """The arguments that say which levels are played, and what is shown of them."""

    variant: str | None
    levels: str | PathLike[str] | None
    pick: str | Iterable[int] | None
    hide: str | Iterable[str]


@dataclass(frozen=True)
class Ladder:
    """A checked choice of levels: a variant's, or a file's."""

    variant: str
    hide: tuple[Hint, ...] = ()
    file: Path | None = None
    pick: Sequence[int] | None = None
    fallback: Fallback | None = None

    @classmethod
    def chosen(cls, given: Mapping[str, Any], known: type = LadderChoice) -> Self:
        """The ladder that some arguments choose. `known` is the TypedDict that they must fit."""
        if unknown := [name for name in given if name not in known.__annotations__]:
            raise TypeError(f"unexpected argument {unknown[0]!r}")
        variant, file, pick = map(given.get, ("variant", "levels", "pick"))
        hide = _hints(given.get("hide", ()))
        if (fallback := given.get("fallback")) not in (None, "pusher"):
            raise InputError("`fallback=` is pusher; without it, a turn with no usable reply waits")
        if file is None:
            if pick is not None:
                raise InputError("`pick=` chooses among the levels of `levels=`")
            variant_tiers(name := "ladder" if variant is None else variant)
            return cls(name, hide, fallback=fallback)
        if variant is not None:
            raise InputError("give `variant=` or `levels=`, not both")
        return cls(
            CUSTOM,
            hide,
            Path(file),
            None if pick is None else listed_numbers(pick, "pick"),
            fallback,
        )

    def own_levels(self, most: int | None = None) -> list[Level]:
        return playable_levels(self.file, STEP_BUDGET, self.pick, most) if self.file else []

    def episode(self, seed: int | None, **settings: Any) -> tuple[Config, list[Level]]:
        """One episode's config, and its levels if the seed does not give them."""
        levels = self.own_levels(MAX_LEVELS)
        return self.config(seed_or_secret(seed), levels, **settings), levels

    def config(self, seed: int, levels: Sequence[Level] = (), **settings: Any) -> Config:
        """The config for these levels, or with none for the seed's."""
        settings |= {"hide": self.hide, "fallback": self.fallback}
        if levels:
            return ladder_config(seed, [it.tier for it in levels], levels_from="file", **settings)
        return ladder_config(seed, variant_tiers(self.variant), **settings)


def _hints(hide: str | Iterable[str]) -> tuple[Hint, ...]:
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
            tier = self._config.tier_ladder[index]
            self._levels[index] = generate_level(self._config.seed, index, tier)
        return self._levels[index]


def new_episode(
    seed: int | None = None,
    variant: str = "ladder",
    *,
    label: str = CUSTOM,
    kind: Kind = "scripted",
) -> Episode:
    """An episode to play turn by turn. With no seed one is drawn, and the results record it.

    >>> new_episode(seed=42).observation()["level"]["tier"]
    'unfiltered'
    """
    config = ladder_config(seed_or_secret(seed), variant_tiers(variant))
    return start_episode(config, Player(label=label, kind=kind))


def start_episode(config: Config, player: Player, levels: Sequence[Level] = ()) -> Episode:
    return Episode(config, LadderLevels(config, levels), player)


def puzzle_episode(
    seed: int, puzzle: Level, player: Player, hide: tuple[Hint, ...] = ()
) -> Episode:
    """An episode that ends after its first turn, and looks like any other until then."""
    config = ladder_config(seed, [puzzle.tier], levels_from="file", hide=hide, max_turns=1)
    return start_episode(config, player, [puzzle])
