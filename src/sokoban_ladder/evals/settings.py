"""What an evaluation is of."""

from hashlib import sha256
from typing import Any, Literal, Self

from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import (
    CUSTOM,
    LEVEL_TURN_CAP,
    Config,
    Fallback,
    Hint,
    ModelSettings,
)
from sokoban_ladder.policies.base import Entrant

VERSION = 2
EXAM = "exam"  # the variant of an exam at the ladder's difficulty
MAX_TASKS = 100_000


class Settings(Record):
    """`eval.json`. Every task in a folder was played under these."""

    format: Literal["sokoban-ladder/eval"] = "sokoban-ladder/eval"
    version: Literal[1, 2] = 2
    policy: str
    variant: str
    hide: tuple[Hint, ...]
    turns: int = LEVEL_TURN_CAP
    fallback: Fallback | None = None
    seed: int | None = None  # an exam's, and only an exam's
    script: str | None = None
    code_sha256: str | None = None
    mended: bool = False  # the agent's code was changed after some of its replies
    model: ModelSettings | None = None
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None

    @classmethod
    def of(cls, entrant: Entrant, config: Config) -> Self:
        player = entrant.player
        shared = {"policy": player.label, "turns": config.level_turn_cap} | config.model_dump(
            include={"variant", "hide", "fallback"}
        )
        return cls.model_validate(shared | {"model": player.model} | entrant.identity(config))

    @classmethod
    def of_exam(cls, entrant: Entrant, config: Config, difficulty: str = "ladder") -> Self:
        variant = EXAM if difficulty == "ladder" else difficulty
        return cls.of(entrant, config).model_copy(update={"variant": variant, "seed": config.seed})

    @property
    def is_exam(self) -> bool:
        return self.seed is not None

    @property
    def unit(self) -> str:
        return "puzzle" if self.is_exam else "episode"

    @property
    def field(self) -> str:
        """What two folders must share for their tasks to pair, in words."""
        return field_of(self.variant, self.seed, self.turns)

    @property
    def sha256(self) -> str:
        """A stamp for records. It outlasts a mended agent, and settings that are added later."""
        lasting = self.model_dump_json(
            exclude={"version", "code_sha256", "mended"}, exclude_defaults=True
        )
        return sha256(lasting.encode()).hexdigest()

    @property
    def reads_as_0_1_0(self) -> bool:
        return self.version == 1 and self.model is not None

    def differences(self, other: Self) -> list[str]:
        """What keeps the two apart, in words. What only follows from the rest is left out."""
        ours, theirs = self.flat(), other.flat()
        follows = {"version", "mended", "system", "systemSha256"}
        if self.reads_as_0_1_0:
            follows |= {"maxTokens", "systemPromptSha256"}  # its defaults were others
        differing = [key for key in ours if key not in follows and ours[key] != theirs.get(key)]
        if self.is_exam != other.is_exam:
            return [f"it is {self.field}"]
        if "policy" in differing:
            differing = ["policy"]
        elif {"hide", "league", "turns"}.intersection(
            differing
        ) and "systemPromptSha256" in differing:
            differing.remove("systemPromptSha256")
        special = {
            "codeSha256": "the agent's code differs",
            "prompt": "the prompt differs",
            "systemPromptSha256": "the system prompt differs",
        }
        names = {"policy": "model" if self.model and other.model else "policy"}
        return [
            special.get(key)
            or f"{names.get(key, key)} is {ours[key]!r} there, {theirs.get(key)!r} here"
            for key in differing
        ]

    def flat(self) -> dict[str, Any]:
        fields = self.as_dict()
        return (fields.pop("model") or {}) | fields


def field_of(variant: str, seed: int | None, turns: int) -> str:
    if seed is not None:
        return f"an exam of seed {seed}" + f" ({variant})" * (variant != EXAM)
    levels = "own levels" if variant == CUSTOM else f"variant {variant}"
    return f"an evaluation on {levels}" + f", {counted(turns, 'turn')} a level" * (
        turns != LEVEL_TURN_CAP
    )
