"""`replay.json`."""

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
        return cls(
            rows=tuple(level.rows),
            tier=level.tier,
            opt_pushes=level.opt_pushes,
            title=level.title,
            relaxed=level.relaxed,
        )

    def level(self) -> Level:
        return Level(*read_board(self.rows), self.tier, self.opt_pushes, self.title, self.relaxed)


class StoredTurn(Record):
    plan: Plan | None
    source: Source
    misses: tuple[Miss, ...] = Field((), max_length=2)


class Replay(Record):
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
        ladder, tiers = self.config.tier_ladder, tuple(level.tier for level in self.levels)
        if tiers != (ladder if self.config.levels_from == "file" else ladder[: len(tiers)]):
            raise ValueError("the levels' tiers are not those of config.tierLadder")
        return self


def record(episode: Episode) -> Replay:
    """The levels that were played; all of them if they came from a file."""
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
        hashes=[f"{value:016x}" for value in episode.hashes],
        results=episode.settled(),
        has_remarks=episode.has_remarks,
    )
