"""What a folder's tasks were played under."""

from hashlib import sha256
from typing import Any, Literal, Self

from pydantic import Field
from pydantic_core import to_json

from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import FOLDER_VERSION, settings_to_stamp
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import (
    CUSTOM,
    LEVEL_TURN_CAP,
    BoardForm,
    Fallback,
    Forms,
    Hint,
    ModelSettings,
    ReplyForm,
)
from sokoban_ladder.policies.interfaces import Player, PlayerKind
from sokoban_ladder.policies.questions import Question

OTHER_BOARDS = "other boards"  # the start of the name of a set of puzzles that a user gave
_DECISIVE: tuple[str, ...] = ("kind", "policy")
_WORDS = {"prompt": "the prompt differs", "system": "the system prompt differs"}


class Conditions(Record):
    """The settings that a task chooses. `kind` is its name."""

    kind: str
    variant: str
    hide: tuple[Hint, ...] = ()
    board: BoardForm | None = "game"  # None if answers from a file do not say
    reply: ReplyForm | None = "plan"
    turns: int = LEVEL_TURN_CAP
    fallback: Fallback | None = None
    attempts: int = 1
    seed: int | None = None
    puzzle_set: str | None = None

    @property
    def forms(self) -> Forms:
        return Forms(self.hide, self.board or "game", self.reply or "plan")

    @property
    def description(self) -> str:
        """What is asked, such as "exam of seed 0 on needs-a-plan v1"."""
        if self.puzzle_set:
            seed = "" if self.seed is None else f" of seed {self.seed}"
            variant = "" if self.variant == self.kind else f" ({self.variant})"
            return f"{self.kind}{seed}{variant} on {self.puzzle_set}"
        levels = "own levels" if self.variant == CUSTOM else f"variant {self.variant}"
        turns = "" if self.turns == LEVEL_TURN_CAP else f", {counted(self.turns, 'turn')} a level"
        return f"evaluation on {levels}{turns}"


class Settings(Conditions):
    """`eval.json`: the conditions, and the player."""

    hide: tuple[Hint, ...]  # with no default, since the stamp leaves those out
    format: Literal["sokoban-ladder/eval"] = "sokoban-ladder/eval"
    version: int = FOLDER_VERSION
    policy: str
    player_kind: PlayerKind
    script: str | None = None
    model: ModelSettings | None = None
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None
    # The stamps that its records got before a token limit was set that changes none of them.
    earlier_stamps: tuple[str, ...] = Field((), exclude_if=lambda stamps: not stamps)
    # The release whose fitted horizon the folder keeps. It follows from `version`.
    fitted_by: str | None = Field(None, exclude=True)

    @classmethod
    def of(cls, conditions: Conditions, player: Player, question: Question[Any, Any]) -> Self:
        identity = player.identity(question)._asdict()
        return cls(**dict(conditions), **identity, model=player.info.model)

    @property
    def sha256(self) -> str:
        """The stamp on records. A setting that is added later must not change it at its default."""
        lasting = settings_to_stamp(self.model_dump(mode="json", exclude_defaults=True))
        return sha256(to_json({"policy": self.policy} | lasting)).hexdigest()

    def with_token_limit(self, limit: int | None) -> Self:
        """Return the same settings under another limit, which the records so far still fit."""
        model = self.model and self.model.model_copy(update={"max_tokens": limit})
        return self.model_copy(
            update={"model": model, "earlier_stamps": (*self.earlier_stamps, self.sha256)}
        )

    def flat(self) -> dict[str, Any]:
        """The settings that a user chooses, with the model's among them."""
        fields = self.as_dict()
        fields = (fields.pop("model") or {}) | fields
        derived = (
            "format",
            "version",
            "systemSha256",
            "systemPromptSha256",
            "puzzleSet",
            "earlierStamps",
        )
        return {name: value for name, value in fields.items() if name not in derived}

    def differences(self, other: Self) -> list[str]:
        """What keeps the two apart, in words. What only follows from the rest is left out."""
        ours, theirs = self.flat(), other.flat()
        differing = [key for key in ours if ours[key] != theirs.get(key)]
        differing = [key for key in _DECISIVE if key in differing][:1] or differing
        if not differing and self.seed is None and self.puzzle_set != other.puzzle_set:
            return ["the levels differ"]
        names = {"policy": "model" if self.model and other.model else "policy"}
        return [
            _WORDS.get(key)
            or f"{names.get(key, key)} is {ours[key]!r} there, {theirs.get(key)!r} here"
            for key in differing
        ]
