"""This module holds the settings under which a folder's samples were played, in `eval.json`."""

from hashlib import sha256
from typing import Any, Literal, Self

from pydantic import Field
from pydantic_core import to_json

from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import FOLDER_VERSION, settings_to_stamp
from sokoban_ladder.common.text import counted, flag_word
from sokoban_ladder.game.config import (
    CUSTOM,
    LEVEL_TURN_CAP,
    Drawing,
    Fallback,
    Forms,
    Hint,
    ModelSettings,
    ReplyForm,
    ShownAs,
)
from sokoban_ladder.policies.interfaces import Player, PlayerKind
from sokoban_ladder.policies.questions import Question

OTHER_BOARDS = "other boards"  # the start of the name of a set of puzzles that a user gave
# If one of these settings differs, other differences follow from it and are not worth listing.
_DECISIVE: tuple[str, ...] = ("kind", "policy")
# These are stored with the settings, but no user chooses them.
_DERIVED = ("format", "version", "systemSha256", "systemPromptSha256", "puzzleSet", "earlierStamps")
# These settings are too long to quote.
_DIFFERENCE_WORDS = {"prompt": "the prompt differs", "system": "the system prompt differs"}


class Conditions(Record):
    """`Conditions` are the settings, such as the seed, under which any player is measured.

    They leave out whatever depends on the player.
    """

    kind: str  # the task's name
    variant: str
    hide: tuple[Hint, ...] = ()
    board: ShownAs | None = "game"  # None if answers from a file do not say
    reply: ReplyForm | None = "plan"
    drawing: Drawing | None = Field(None, exclude_if=lambda drawing: drawing is None)
    turns: int = LEVEL_TURN_CAP
    fallback: Fallback | None = None
    attempts: int = 1
    seed: int | None = None
    puzzle_set: str | None = None

    @property
    def forms(self) -> Forms:
        """Return which hints are hidden from the player, and the formats of board and reply."""
        return Forms(self.hide, self.board or "game", self.reply or "plan", self.drawing)

    @property
    def board_label(self) -> str | None:
        """Return the form of the board as reports name it, which tells any two drawings apart."""
        return self.drawing.label if self.drawing else self.board

    @property
    def description(self) -> str:
        """Return a short description of the test: its kind, and which puzzles or levels it uses.

        An example is "exam of seed 0 on needs-a-plan v1", where "needs-a-plan v1" names a set of
        puzzles.
        """
        if self.puzzle_set:
            seed = "" if self.seed is None else f" of seed {self.seed}"
            variant = "" if self.variant == self.kind else f" ({self.variant})"
            return f"{self.kind}{seed}{variant} on {self.puzzle_set}"
        levels = "own levels" if self.variant == CUSTOM else f"variant {self.variant}"
        turns = "" if self.turns == LEVEL_TURN_CAP else f", {counted(self.turns, 'turn')} a level"
        return f"evaluation on {levels}{turns}"


class Settings(Conditions):
    """`Settings` say which task was run, under what conditions, and by which player.

    Each folder of results stores them in its `eval.json`.
    """

    hide: tuple[Hint, ...]  # has no default here, so that `sha256` always includes it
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
    # Earlier values of `sha256` that records may carry. They date from before a change to the token
    # limit that affected none of those records.
    earlier_stamps: tuple[str, ...] = Field((), exclude_if=lambda stamps: not stamps)
    # The release whose fitted horizon the folder keeps. It follows from `version`.
    fitted_by: str | None = Field(None, exclude=True)

    @classmethod
    def of(cls, conditions: Conditions, player: Player, question: Question[Any, Any]) -> Self:
        """Return `Settings` that combine a task's `conditions`, such as its seed, with a player.

        A player is identified partly by the prompts that it is sent, which `question` writes.
        """
        identity = player.identity(question)._asdict()
        return cls(**dict(conditions), **identity, model=player.info.model)

    @property
    def sha256(self) -> str:
        """Return a hash of these settings, which is stored with each result played under them.

        Settings at their defaults are left out, so that adding a setting changes no old hash.
        """
        stamped = settings_to_stamp(self.model_dump(mode="json", exclude_defaults=True))
        return sha256(to_json({"policy": self.policy} | stamped)).hexdigest()

    def with_token_limit(self, limit: int | None) -> Self:
        """Return a copy of these settings in which the model's `max_tokens` is `limit`.

        The copy records the original's hash, so results saved under the original stay valid.
        """
        model = self.model.model_copy(update={"max_tokens": limit}) if self.model else None
        return self.model_copy(
            update={"model": model, "earlier_stamps": (*self.earlier_stamps, self.sha256)}
        )

    def flat(self) -> dict[str, Any]:
        """Return the settings that a user can choose, as one dictionary with no nesting.

        The model's own settings, such as `max_tokens`, are at the top level with the others.
        """
        fields = self.as_dict()
        fields["board"] = self.board_label
        fields.pop("drawing", None)
        model_fields = fields.pop("model") or {}
        all_fields = model_fields | fields
        return {name: value for name, value in all_fields.items() if name not in _DERIVED}

    def differences(self, other: Self) -> list[str]:
        """Return a phrase for each setting in which `other` differs from these stored settings.

        An example is "seed is 0 there, 1 here", where 0 is the stored value and 1 is from `other`.
        If the kind of test or the player differs, only that is mentioned.
        """
        stored = self.flat()
        given = other.flat()
        differing = [key for key in stored if stored[key] != given.get(key)]
        if decisive := [key for key in _DECISIVE if key in differing]:
            differing = decisive[:1]
        if not differing and self.seed is None and self.puzzle_set != other.puzzle_set:
            return ["the levels differ"]

        def in_words(key: str) -> str:
            if key in _DIFFERENCE_WORDS:
                return _DIFFERENCE_WORDS[key]
            name = "model" if key == "policy" and self.model and other.model else flag_word(key)
            there, here = (
                "not set" if value is None else repr(value)
                for value in (stored[key], given.get(key))
            )
            return f"{name} is {there} there, {here} here"

        return [in_words(key) for key in differing]
