"""The three questions about a board: what is asked, and how a reply is read."""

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
from sokoban_ladder.game.config import BoardForm
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.policies.forms import position_in
from sokoban_ladder.policies.questions import JSON_ALONE, Script, rules_text
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import Position, Room, read_board
from sokoban_ladder.search.tablebase import Tablebase


class Skill(StrEnum):
    """In the order in which each needs the one before."""

    READ = "read"
    FOLLOW = "follow"
    JUDGE = "judge"

    @property
    def words(self) -> str:
        return {
            Skill.READ: "Where are the player, the boxes and the targets?",
            Skill.FOLLOW: "Where are the player and the boxes after the moves?",
            Skill.JUDGE: "Can this board still be won?",
        }[self]


class SkillObservation(TypedDict):
    question: str
    board: list[str]
    moves: NotRequired[str]


_Number: TypeAlias = Annotated[int, Field(gt=-1000, lt=1000)]
StatedSquare: TypeAlias = Annotated[
    tuple[_Number, _Number],
    BeforeValidator(lambda it: (it.get("x"), it.get("y")) if isinstance(it, dict) else it),
]
_Squares: TypeAlias = Annotated[tuple[StatedSquare, ...], Field(max_length=100)]
_FIELDS = {
    Skill.READ: ("player", "boxes", "targets"),
    Skill.FOLLOW: ("player", "boxes"),
    Skill.JUDGE: ("winnable",),
}
_PAIR = re.compile(r"\((\s*+-?\d++\s*+,\s*+-?\d++\s*+)\)")  # as the rules write a square
_FORMS = {"player": "[x, y]", "winnable": "true or false"}


class Statement(Record):
    """An answer to any of the questions."""

    model_config = ConfigDict(extra="ignore")

    player: StatedSquare | None = None
    boxes: _Squares = ()
    targets: _Squares = ()
    winnable: bool | None = None

    @classmethod
    def of(cls, room: Room, position: Position, with_targets: bool = False) -> Self:
        return cls(
            player=room.xy(position.cog),
            boxes=tuple(room.squares(position.crates)),
            targets=tuple(room.squares(room.marks * with_targets)),
        )

    @property
    def squares(self) -> dict[str, list[tuple[int, int]]]:
        player = [self.player] if self.player else []
        return {"player": player, "box": [*self.boxes], "target": [*self.targets]}

    def moved(self, move: Callable[[int, int], tuple[int, int]]) -> "Statement":
        return Statement(
            player=self.player and move(*self.player),
            boxes=tuple(move(*it) for it in self.boxes),
            targets=tuple(move(*it) for it in self.targets),
            winnable=self.winnable,
        )

    def agrees_with(self, other: "Statement") -> bool:
        ours, theirs = (
            (it.player, sorted(it.boxes), sorted(it.targets), it.winnable) for it in (self, other)
        )
        return ours == theirs

    def __str__(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


def right_answer(asked: SkillObservation) -> Statement:
    room, position = read_board(asked["board"])
    if asked["question"] == Skill.JUDGE:
        return Statement(winnable=Tablebase(room).pushes_left(position) is not None)
    for move in asked.get("moves", ""):
        position = step(room, position, move)
    return Statement.of(room, position, with_targets=asked["question"] == Skill.READ)


def _guess(asked: SkillObservation) -> Statement:
    chance, (room, start) = Random(str(asked)).random, read_board(asked["board"])
    if asked["question"] == Skill.JUDGE:
        return Statement(winnable=chance() < 0.5)
    floor = room.squares(room.floor)
    like = Statement.of(room, start, with_targets=asked["question"] == Skill.READ)
    return like.moved(lambda *_: floor[int(chance() * len(floor))])


@dataclass(frozen=True)
class SkillQuestion:
    seed: int
    skill: Skill
    board: BoardForm
    reply_form = JSON_ALONE

    @property
    def closing(self) -> str:
        """Without these, a small model only copies the board, or answers in prose."""
        return f"{self.skill.words} End with the JSON object."

    def rules(self, league: bool = False) -> str:
        if league:
            raise InputError("the league never asks these questions, so leave out `league=`")
        return rules_text("skills", skill=self.skill, board=self.board)

    def shown(self, observation: SkillObservation) -> Mapping[str, object]:
        moves = {"moves": observation["moves"]} if "moves" in observation else {}
        return {
            "question": self.skill.value,
            **position_in(self.board, observation["board"]),
            **moves,
        }

    def read(self, text: str, league: bool = False) -> Statement:
        """The last try at an answer counts, so a draft is never taken for one."""
        answer, names = _PAIR.sub(r"[\1]", without_thinking(text)), _FIELDS[self.skill]
        tries = [
            it
            for it in json_objects(answer)
            if it.unfinished or any(f'"{name}"' in answer[it.start : it.end] for name in names)
        ]
        fields: dict[str, Any] = (tries and tries[-1].fields) or {}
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
        if name not in ("optimal", "random"):
            raise InputError(
                f"{name} only plays; for skills, give a model, or `policy=` optimal or random"
            )
        return right_answer if name == "optimal" else _guess
