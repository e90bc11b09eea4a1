"""This module joins the game to its levels: it checks a choice of levels, and starts episodes."""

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
    Drawing,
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
    """A `Ladder` holds the settings that choose an episode's levels and how they are played.

    The levels are either generated from a seed, as hard as `difficulty` says, or read from the
    level file `file`. `pick` lists the numbers of the levels to use from that file. `turns` is the
    number of turns allowed for each level.
    """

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
        board: object = None,
        reply: object = None,
        fallback: str | None = None,
    ) -> Self:
        """Check a user's options for an episode's levels, and return them as a `Ladder`.

        Each argument is the `sokoban run` option of the same name. Raises InputError if they
        conflict.
        """
        if levels is None and pick is not None:
            raise InputError("`pick=` chooses among the levels of `levels=`")
        file = checked_level_file(levels)
        for name, value in (("variant", variant), ("crates", crates), ("pushes", pushes)):
            if file and value is not None:
                raise InputError(f"give `{name}=` or `levels=`, not both")
        if isinstance(turns, bool) or turns not in (None, *range(1, MAX_TURNS + 1)):
            raise InputError(f"`turns=` must be from 1 to {MAX_TURNS} for each level")
        if fallback not in (None, "pusher"):
            raise InputError(
                "`fallback=` must be pusher; without it, a turn with no usable reply waits"
            )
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
        """Return the most moves that may be made on one level."""
        return self.turns * TURN_MOVES

    def collection(self, distinct: bool = False) -> Collection:
        """Return the playable levels in the level file `self.file`.

        `distinct` leaves out duplicate levels. It is ignored if the user picked levels by number
        (`self.pick`). Raise InputError if a picked level cannot be played.
        """
        assert self.file
        return playable_levels(
            self.file, self.step_budget, self.pick, distinct=distinct and not self.pick
        )

    def episode(self, seed: int | None, **settings: Any) -> tuple[Config, list[Level]]:
        """Return the config for one episode, and the levels read from `self.file`, if there is one.

        The list is empty if the levels are to be generated. If `seed` is None, a random one is
        used. `settings` sets any other field of the config.
        """
        levels: list[Level] = []
        if self.file:
            levels = playable_levels(self.file, self.step_budget, self.pick, most=MAX_LEVELS).levels
        return self.config(seed_or_secret(seed), levels, **settings), levels

    def config(self, seed: int, levels: Sequence[Level] = (), **settings: Any) -> Config:
        """Return the `Config` for an episode on the given `levels`.

        If none are given, the episode's levels are generated from `seed`. `settings` sets any other
        field of the config.
        """
        settings = {
            **self.forms._asdict(),
            "fallback": self.fallback,
            "level_turn_cap": self.turns,
        } | settings
        if levels:
            tiers = [level.tier for level in levels]
            return ladder_config(seed, tiers, levels_from="file", **settings)
        if not self.difficulty.is_leagues:
            settings |= {"variant": self.difficulty.name, "rungs": self.difficulty.rungs}
        return ladder_config(seed, self.difficulty.tiers, **settings)


def checked_level_file(levels: AnyPath | None) -> Path | None:
    """Return the option `levels` as a path, or None. Raises TypeError if it is not one path."""
    if not isinstance(levels, str | PathLike | None):
        raise TypeError(f"levels= must be the path of one file, not {type(levels).__name__}")
    return None if levels is None else expand_home(levels)


def checked_forms(hide: str | Iterable[str], board: object, reply: object) -> Forms:
    """Check the options `hide`, `board` and `reply`, and return them as a `Forms`.

    `hide` names hints to withhold from the player. `board` is the format in which boards are shown,
    such as "image", and `reply` is the format of replies, such as "moves". None selects the default
    format. `board` may also be a user's `Drawing`, which is checked already.
    """
    forms = Forms(
        hide=_hints(hide),
        reply=checked_form("plan" if reply is None else reply, ReplyForm, "reply"),
    )
    if isinstance(board, Drawing):
        return forms._replace(board="drawing", drawing=board)
    return forms._replace(
        board=checked_form("game" if board is None else board, BoardForm, "board")
    )


def checked_form(form: object, forms: Any, name: str) -> Any:
    """Return `form` if the Literal type `forms` allows it, or raise InputError.

    `name` is the option's name, for the message.
    """
    if form not in get_args(forms):
        raise InputError(f"`{name}=` must be one of {', '.join(get_args(forms))}; not {form!r:.40}")
    return form


def _hints(hide: str | Iterable[str]) -> tuple[Hint, ...]:
    """Return the names in the option `hide` as a tuple, in the order of `HINTS`.

    Each names a hint to withhold from the player, such as "dead_squares". A string is split at its
    commas.
    """
    if not isinstance(hide, Iterable):
        raise TypeError(f"hide= must name hints, from {', '.join(HINTS)}; not {hide!r}")
    listed = hide.split(",") if isinstance(hide, str) else hide
    names = {name.strip() for name in listed} - {""}
    if unknown := sorted(names.difference(HINTS)):
        raise InputError(f"`hide=`: unknown hint {unknown[0]!r}; choose from {', '.join(HINTS)}")
    return tuple(hint for hint in HINTS if hint in names)


class LadderLevels:
    """A `LadderLevels` is a callable that returns an episode's level, given the level's index.

    The levels in `given` take the first indexes. Any later level is generated from the seed in
    `config` when it is first asked for.
    """

    def __init__(self, config: Config, given: Sequence[Level] = ()) -> None:
        self._config = config
        self._levels = dict(enumerate(given))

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
    """Return a new episode for you to play turn by turn.

    If `seed` is None, a random one is used, and the results record it. `label` and `kind` are the
    player's name and type. `variant` and the keywords `crates`, `pushes`, `levels`, `pick`, `turns`
    and `hide` are the `sokoban run` options of the same names.

    >>> new_episode(seed=42).observation()["level"]["tier"]
    'unfiltered'
    """
    options = LadderOptions(variant=variant, **choice)
    config, levels = Ladder.chosen(**vars(options)).episode(seed)
    return start_episode(config, PlayerInfo(label=label, kind=kind), levels)


def start_episode(config: Config, player: PlayerInfo, levels: Sequence[Level] = ()) -> Episode:
    """Return a new episode in which `player` is to play `levels`.

    If no levels are given, they are generated from the seed in `config`.
    """
    return Episode(config, LadderLevels(config, levels), player)


def puzzle_episode(
    seed: int, puzzle: Level, player: PlayerInfo, forms: Forms = AS_THE_GAME, **settings: Any
) -> Episode:
    """Return an episode whose only level is `puzzle`, and which ends after one turn.

    The player is not told that it has only one turn. `forms` sets the formats of boards and
    replies, and `settings` sets any other field of the episode's config.
    """
    config = ladder_config(
        seed, [puzzle.tier], levels_from="file", max_turns=1, **forms._asdict(), **settings
    )
    return start_episode(config, player, [puzzle])
