"""This module holds the three questions about a board: what is asked, and how a reply is read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Annotated, Any, NotRequired, Self, TypeAlias, TypedDict

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.prose import json_objects, without_thinking
from sokoban_ladder.common.record import Record
from sokoban_ladder.game.config import Drawing, ShownAs
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.policies.forms import position_in
from sokoban_ladder.policies.questions import JSON_ALONE, Script, rules_text
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import Position, Room, read_board
from sokoban_ladder.search.tablebase import Tablebase


class Skill(StrEnum):
    """A `Skill` is one part of playing Sokoban that is tested by questions of its own.

    The skills are reading a board, following moves on it, and judging whether it can be won. Each
    needs those before it.
    """

    READ = "read"
    FOLLOW = "follow"
    JUDGE = "judge"

    @property
    def words(self) -> str:
        """Return the question that tests this skill, as a player is asked it."""
        return {
            Skill.READ: "Where are the player, the boxes and the targets?",
            Skill.FOLLOW: "Where are the player and the boxes after the moves?",
            Skill.JUDGE: "Can this board still be won?",
        }[self]


class SkillObservation(TypedDict):
    """A `SkillObservation` is what a player is shown for one question about a board.

    It has the kind of question ("read", "follow" or "judge"), the board, and any moves to follow.
    """

    question: str
    board: list[str]
    moves: NotRequired[str]


def _as_pair(square: object) -> object:
    """Return a square written as {"x": 1, "y": 2} as the tuple (1, 2).

    Anything that is not a dict is returned unchanged.
    """
    return (square.get("x"), square.get("y")) if isinstance(square, dict) else square


_Number: TypeAlias = Annotated[int, Field(gt=-1000, lt=1000)]
StatedSquare: TypeAlias = Annotated[tuple[_Number, _Number], BeforeValidator(_as_pair)]
_Squares: TypeAlias = Annotated[tuple[StatedSquare, ...], Field(max_length=100)]
_REQUIRED_FIELDS = {
    Skill.READ: ("player", "boxes", "targets"),
    Skill.FOLLOW: ("player", "boxes"),
    Skill.JUDGE: ("winnable",),
}
# The rules write a square as (x, y), so a model may do the same inside its JSON.
_SQUARE_IN_PARENTHESES = re.compile(r"\((\s*+-?\d++\s*+,\s*+-?\d++\s*+)\)")
_FORMS = {"player": "[x, y]", "winnable": "true or false"}


class Statement(Record):
    """A statement is an answer about a board: where things are, or whether it can be won."""

    model_config = ConfigDict(extra="ignore")

    player: StatedSquare | None = None
    boxes: _Squares = ()
    targets: _Squares = ()
    winnable: bool | None = None

    @classmethod
    def of(cls, room: Room, position: Position, with_targets: bool = False) -> Self:
        """Return an answer that says where the crates and the cog (the player's figure) are.

        Their squares are taken from `position`. If `with_targets`, the goal squares are given too.
        """
        return cls(
            player=room.xy(position.cog),
            boxes=tuple(room.squares(position.crates)),
            targets=tuple(room.squares(room.marks)) if with_targets else (),
        )

    @property
    def squares(self) -> dict[str, list[tuple[int, int]]]:
        """Return the (x, y) squares in this answer, under the keys "player", "box" and "target"."""
        player = [self.player] if self.player else []
        return {"player": player, "box": [*self.boxes], "target": [*self.targets]}

    def moved(self, move: Callable[[int, int], tuple[int, int]]) -> "Statement":
        """Return the statement with each of its squares replaced by `move(x, y)`."""
        return Statement(
            player=move(*self.player) if self.player else None,
            boxes=tuple(move(x, y) for x, y in self.boxes),
            targets=tuple(move(x, y) for x, y in self.targets),
            winnable=self.winnable,
        )

    def agrees_with(self, other: "Statement") -> bool:
        """Return whether two statements say the same, in whatever order they list squares."""
        return (
            self.player == other.player
            and sorted(self.boxes) == sorted(other.boxes)
            and sorted(self.targets) == sorted(other.targets)
            and self.winnable == other.winnable
        )

    def __str__(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


def right_answer(asked: SkillObservation) -> Statement:
    """Return the right answer to a question about a board."""
    room, position = read_board(asked["board"])
    if asked["question"] == Skill.JUDGE:
        return Statement(winnable=Tablebase(room).pushes_left(position) is not None)
    for move in asked.get("moves", ""):
        position = step(room, position, move)
    return Statement.of(room, position, with_targets=asked["question"] == Skill.READ)


def _guess(asked: SkillObservation) -> Statement:
    """Return a random answer of the right form, which is always the same for one question."""
    chance = Random(str(asked)).random
    room, start = read_board(asked["board"])
    if asked["question"] == Skill.JUDGE:
        return Statement(winnable=chance() < 0.5)
    floor = room.squares(room.floor)
    at_start = Statement.of(room, start, with_targets=asked["question"] == Skill.READ)
    return at_start.moved(lambda x, y: floor[int(chance() * len(floor))])


@dataclass(frozen=True)
class SkillQuestion:
    """A `SkillQuestion` writes the prompt for a question about a board, and parses the reply.

    `skill` is what the question tests: reading the board, following moves, or judging whether the
    board can be won.
    """

    seed: int
    skill: Skill
    board: ShownAs
    drawing: Drawing | None = None
    reply_form = JSON_ALONE

    @property
    def closing(self) -> str:
        """Return the last words of each prompt, which state the question and ask for a JSON answer.

        Without them, a small model only copies the board, or answers in prose.
        """
        return f"{self.skill.words} End with the JSON object."

    def rules(self, league: bool = False) -> str:
        """Return the instructions that a model is given before a question about a board.

        Raise InputError if `league` is true. That flag requests the prompt of the Sokoban league, a
        competition that never asks such questions.
        """
        if league:
            raise InputError("the league never asks these questions, so leave out `league=`")
        return rules_text("skills", skill=self.skill, board=self.board)

    def shown(self, observation: SkillObservation) -> Mapping[str, object]:
        """Return an observation as the player sees it, with the board in the chosen form."""
        moves = {"moves": observation["moves"]} if "moves" in observation else {}
        return {
            "question": self.skill.value,
            **position_in(self.board, observation["board"], self.drawing),
            **moves,
        }

    def read(self, text: str, league: bool = False) -> Statement:
        """Return the answer in a reply, or raise ReplyError if it has no usable one.

        Only the last JSON object that looks like an answer counts, so a draft is never graded.
        """
        reply = _SQUARE_IN_PARENTHESES.sub(r"[\1]", without_thinking(text))
        names = _REQUIRED_FIELDS[self.skill]
        fields: dict[str, Any] = {}
        for candidate in json_objects(reply):
            written = reply[candidate.start : candidate.end]
            if candidate.unfinished or any(f'"{name}"' in written for name in names):
                fields = candidate.fields or {}
        if missing := [name for name in names if fields.get(name) is None]:
            raise ReplyError(
                f'it does not end with an object in strict JSON that has "{missing[0]}"'
            )
        try:
            return Statement.model_validate({name: fields[name] for name in names})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise ReplyError(f'"{name}" must be {_FORMS.get(name, "a list of [x, y]")}') from None

    def scripted(self, name: str, script: Script) -> Callable[[SkillObservation], Statement]:
        """Return a function that answers questions about a board as the scripted player `name`.

        "optimal" gives the right answer, "random" guesses, and any other name raises InputError.
        `script` is not used.
        """
        if name not in ("optimal", "random"):
            raise InputError(
                f"{name} cannot answer questions about a board;"
                " for skills, give a model, or `policy=` optimal or random"
            )
        return right_answer if name == "optimal" else _guess
