"""This module defines the format of `replay.json`, and makes a replay of an episode."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Record
from sokoban_ladder.game.config import MAX_LEVELS, MAX_TICKS, Config, PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.plan import Plan, Source
from sokoban_ladder.game.results import Results
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.rules.room import read_board

FORMAT = "sokoban-ladder/replay"
VERSION = 2


class StoredLevel(Record):
    """A `StoredLevel` is a level as a replay stores it, with its board as rows of text."""

    rows: tuple[str, ...]
    tier: Tier
    opt_pushes: int = Field(ge=0)
    title: str = Field("", max_length=100)
    relaxed: bool = False

    @field_validator("rows")
    @classmethod
    def _is_board(cls, rows: tuple[str, ...]) -> tuple[str, ...]:
        read_board(rows)
        return rows

    @classmethod
    def of(cls, level: Level) -> Self:
        """Return the stored form of a level."""
        return cls(
            rows=tuple(level.rows),
            tier=level.tier,
            opt_pushes=level.opt_pushes,
            title=level.title,
            relaxed=level.relaxed,
        )

    def level(self) -> Level:
        """Return the playable level that this record stores."""
        room, start = read_board(self.rows)
        return Level(
            room=room,
            start=start,
            tier=self.tier,
            opt_pushes=self.opt_pushes,
            title=self.title,
            relaxed=self.relaxed,
        )


class StoredTurn(Record):
    """A `StoredTurn` is one turn of a replay, with the actions that were played, `plan`.

    `source` says who chose them: a language model, a script, or a fallback for a player who gave no
    usable reply. `misses` has the reason why each unusable reply in that turn was rejected.
    """

    plan: Plan | None
    source: Source
    misses: tuple[Miss, ...] = Field((), max_length=2)


class Replay(Record):
    """A replay holds all that is needed to play an episode again and to check its results.

    `hashes` has a hash of the game's state after each tick, which is one move or wait.
    """

    format: Literal["sokoban-ladder/replay"] = "sokoban-ladder/replay"
    version: Literal[1, 2] = 2
    config: Config
    player: PlayerInfo
    levels: list[StoredLevel] = Field(max_length=MAX_LEVELS)
    turns: list[StoredTurn] = Field(max_length=MAX_TICKS, fail_fast=True)
    hashes: list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]] = Field(
        max_length=MAX_TICKS, fail_fast=True
    )
    results: Results
    has_remarks: bool = Field(False, description="Plans say what was dropped or clamped, and why.")
    presentation: dict[str, Any] | None = Field(
        None,
        description="Frames and verdicts for the viewer, derived from the rest.",
        exclude_if=lambda block: block is None,
    )

    @model_validator(mode="after")
    def _levels_fit_the_ladder(self) -> Self:
        ladder = self.config.tier_ladder
        tiers = tuple(level.tier for level in self.levels)
        # Generated levels are stored only as far as the episode got.
        expected = ladder if self.config.levels_from == "file" else ladder[: len(tiers)]
        if tiers != expected:
            raise ValueError("the levels' tiers must match config.tierLadder")
        return self


def record(episode: Episode) -> Replay:
    """Return the replay of an episode, from which the episode can be played again and checked.

    If the levels were generated, the replay holds only those that were played. If they came from a
    file, it holds all the episode's levels.
    """
    from_file = episode.config.levels_from == "file"
    level_count = len(episode.config.tier_ladder if from_file else episode.plays)
    return Replay(
        config=episode.config,
        player=episode.player,
        levels=[StoredLevel.of(episode.level_at(index)) for index in range(level_count)],
        turns=[
            StoredTurn(plan=turn.plan, source=turn.source, misses=turn.misses)
            for turn in episode.turns
        ],
        hashes=[f"{state_hash:016x}" for state_hash in episode.hashes],
        results=episode.settled(),
        has_remarks=episode.has_remarks,
    )
