"""A graded answer about a board, and the pattern in a wrong one."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.stuck import Reason, Stuck, stuck_crates
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.game.plan import LongMovesAction, LongPlan, Plan
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import Position, Room, ascending, draw, read_board
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.sample_records import PuzzleRecord
from sokoban_ladder.tasks.skills.skill_questions import (
    Skill,
    SkillObservation,
    StatedSquare,
    Statement,
    right_answer,
)
from sokoban_ladder.viewer.presentation import present_solution


class Pattern(StrEnum):
    """What a wrong answer would be right under, or what it left out."""

    UNUSABLE = "unusable"
    SWAPPED = "swapped"
    FROM_ONE = "from_one"
    MISSED_PARKED = "missed_parked"
    THROUGH_CRATE = "through_crate"
    THROUGH_WALL = "through_wall"
    MISSED_LOSS = "missed_loss"
    FALSE_ALARM = "false_alarm"
    OTHER = "other"

    @property
    def words(self) -> str:
        return _WORDS[self][0]

    @property
    def advice(self) -> str:
        return _WORDS[self][1]


_STEPS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
_WORDS = {
    Pattern.UNUSABLE: (
        "no usable reply",
        "read one with `sokoban analyze`, and ask for strict JSON",
    ),
    Pattern.SWAPPED: ("x and y swapped", "tell it that the column comes first, and then the row"),
    Pattern.FROM_ONE: ("counting from 1", "tell it that the outer wall is row 0 and column 0"),
    Pattern.MISSED_PARKED: (
        "a parked crate missed",
        "remind it that a parked crate is both a box and a target",
    ),
    Pattern.THROUGH_CRATE: (
        "walking through a crate",
        "have it check for a crate before each move",
    ),
    Pattern.THROUGH_WALL: ("walking through a wall", "have it check for a wall before each move"),
    Pattern.MISSED_LOSS: (
        "a lost board called winnable",
        "have it trace each crate's way to a mark of its own",
    ),
    Pattern.FALSE_ALARM: (
        "a winnable board called lost",
        "have it try other orders before it gives up",
    ),
    Pattern.OTHER: ("no pattern", ""),
}


class SkillAnalysis(Record):
    """The right answer, and the `reason` for which a board is lost."""

    version: int = ANALYSIS_VERSION
    right: Statement
    pattern: Pattern | None
    reason: Reason | None


class SkillRow(NamedTuple):
    question: Skill
    right: bool
    pattern: Pattern | None
    reason: Reason | None
    letters: str
    answer: Statement | None
    expected: Statement
    board: str


class SkillRecord(PuzzleRecord):
    """A graded answer."""

    skill: Skill
    moves: str
    answer: Statement | None
    analysis: SkillAnalysis

    def analyze(self) -> SkillAnalysis:
        asked = SkillObservation(question=self.skill, board=[*self.board], moves=self.moves)
        right = right_answer(asked)
        return SkillAnalysis(
            right=right,
            pattern=_pattern(asked, self.answer, right),
            reason=_proof(*read_board(self.board)).reason if right.winnable is False else None,
        )

    def row(self) -> SkillRow:
        found = self.analysis
        graded = not found.pattern, found.pattern, found.reason
        return SkillRow(
            self.skill, *graded, self.moves, self.answer, found.right, "|".join(self.board)
        )

    @property
    def remarks(self) -> list[str]:
        pattern = self.analysis.pattern
        return [self.skill, "wrong", pattern.words] if pattern else [self.skill]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return int(self.answer is None), 1

    @property
    def outcome(self) -> str:
        return f"wrong: {self.analysis.pattern.words}" if self.analysis.pattern else "right"

    @property
    def _verdict(self) -> str:
        said = f"It answered {self.answer}.\n"
        if not self.answer:
            said = "Its reply could not be read; `sokoban view` on its folder shows the words.\n"
        return f"{said}The answer is {self.analysis.right}." if self.analysis.pattern else said

    def shown(self) -> tuple[str, list[Json]]:
        room, start = read_board(self.board)
        table, said, end = Tablebase(room), self.answer or Statement(), start
        for move in self.moves:
            end = step(room, end, move)

        def side(
            title: str, remark: str, at: Position, plan: Plan | None = None, **more: object
        ) -> Json:
            shown = present_solution(Level(room, at, tier_of(0), 0), plan or LongPlan())
            return {"title": title, "remark": remark, "level": shown, "isStill": not plan, **more}

        overlay, right = said.squares, self.analysis.right.squares
        key = (
            "\nIn its answer a ring is the cog, a square a crate and a diamond a mark."
            " What is right is solid, and what is wrong is dashed."
        )
        remark = self._verdict + key if said.player else self._verdict
        sides = [side(self.outcome.capitalize(), remark, end, overlay=overlay, right=right)]
        if self.moves:
            sides.append(
                side("The moves", "", start, LongPlan(actions=(LongMovesAction(seq=self.moves),)))
            )
        elif self.analysis.right.winnable:
            sides.append(side("A solution", "", start, whole_solution(table, start)))
        elif self.analysis.reason:
            proof = _proof(room, start)
            why, stuck = f"It is lost because {proof.words}.", room.squares(proof.crates)
            sides.append(side("Why it is lost", why, start, overlay={"box": stuck}))
        return self.skill.words, sides

    def in_words(self) -> str:
        asked = [*draw(*read_board(self.board)), f"{self.skill.words} {self.moves}".strip()]
        return "\n".join([f"{self.name}, {self.policy}: {self.outcome}", *asked, self._verdict])


def _proof(room: Room, lost: Position) -> Stuck:
    beside = (it for it in ascending(lost.crates) if it - lost.cog in room.offsets.values())
    return stuck_crates(room, lost, next(beside))


def _pattern(asked: SkillObservation, answer: Statement | None, right: Statement) -> Pattern | None:
    if not answer:
        return Pattern.UNUSABLE
    if answer.agrees_with(right):
        return None
    if asked["question"] == Skill.JUDGE:
        return Pattern.MISSED_LOSS if answer.winnable else Pattern.FALSE_ALARM
    found = (pattern for pattern, it in _mistaken(asked, right) if answer.agrees_with(it))
    return next(found, Pattern.OTHER)


def _mistaken(asked: SkillObservation, right: Statement) -> Iterator[tuple[Pattern, Statement]]:
    """What a player with each wrong idea would answer."""
    yield Pattern.SWAPPED, right.moved(lambda x, y: (y, x))
    yield Pattern.FROM_ONE, right.moved(lambda x, y: (x + 1, y + 1))
    room, start = read_board(asked["board"])
    marks, walls = room.squares(room.marks), room.squares(room.walls)
    boxes = {"boxes": tuple(it for it in right.boxes if it not in marks)}
    targets = {"targets": tuple(it for it in right.targets if it not in right.boxes)}
    for left in (boxes, targets, boxes | targets):
        yield Pattern.MISSED_PARKED, right.model_copy(update=left)
    if moves := asked.get("moves"):
        before = Statement.of(room, start)
        no_crates = _walked(before.model_copy(update={"boxes": ()}), moves, walls)
        yield Pattern.THROUGH_CRATE, no_crates.model_copy(update={"boxes": before.boxes})
        yield Pattern.THROUGH_CRATE, _walked(before, moves, walls, passes_stuck_crates=True)
        yield Pattern.THROUGH_WALL, _walked(before, moves, [])
        yield Pattern.THROUGH_WALL, _walked(before, moves, walls, passes_walls=True)


def _walked(
    start: Statement,
    moves: str,
    walls: list[StatedSquare],
    passes_stuck_crates: bool = False,
    passes_walls: bool = False,
) -> Statement:
    """Under wrong rules, by which the cog may even leave the board."""
    (x, y), boxes = start.player or (0, 0), list(start.boxes)
    for dx, dy in map(_STEPS.__getitem__, moves):
        ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
        if ahead in boxes and beyond not in boxes + walls:
            boxes[boxes.index(ahead)] = beyond
        if (passes_stuck_crates or ahead not in boxes) and (passes_walls or ahead not in walls):
            x, y = ahead
    return Statement(player=(x, y), boxes=tuple(boxes))
