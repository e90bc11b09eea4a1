"""This module grades an answer about a board, and finds the kind of error in a wrong one."""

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
    """A pattern is a kind of wrong answer, such as one that has x and y swapped."""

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
        """Return what a report calls this kind of wrong answer."""
        return _WORDS_AND_ADVICE[self][0]

    @property
    def advice(self) -> str:
        """Return how a prompt might prevent this kind of wrong answer, or "" if we cannot say."""
        return _WORDS_AND_ADVICE[self][1]


_LEGEND = (
    "\nIn its answer a ring is the cog, a square a crate and a diamond a mark."
    " What is right is solid, and what is wrong is dashed."
)
_STEPS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
_WORDS_AND_ADVICE = {
    Pattern.UNUSABLE: (
        "no usable reply",
        "ask for strict JSON (a question's page tells how to read its reply)",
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
    """A `SkillAnalysis` says whether a player answered a question about a board correctly.

    It holds the right answer and, if the player was wrong, the kind of mistake, such as swapping
    x and y.
    """

    version: int = ANALYSIS_VERSION
    right: Statement
    pattern: Pattern | None  # None if the player's answer is right
    reason: Reason | None  # why the board is lost, if it is a lost board to judge


class SkillRow(NamedTuple):
    """A `SkillRow` is the row in `puzzles.csv` for one answer to a question about a board."""

    question: Skill
    right: bool
    pattern: Pattern | None
    reason: Reason | None
    letters: str  # the moves to follow
    answer: Statement | None
    expected: Statement
    board: str


class SkillRecord(PuzzleRecord):
    """A skill record holds one question about a board, the player's answer, and its grade."""

    skill: Skill
    moves: str
    answer: Statement | None
    analysis: SkillAnalysis

    def analyze(self) -> SkillAnalysis:
        asked = SkillObservation(question=self.skill, board=list(self.board), moves=self.moves)
        right = right_answer(asked)
        pattern = _pattern(asked, self.answer, right)
        reason = None
        if right.winnable is False:
            room, start = read_board(self.board)
            reason = _why_lost(room, start).reason
        return SkillAnalysis(right=right, pattern=pattern, reason=reason)

    def row(self) -> SkillRow:
        return SkillRow(
            question=self.skill,
            right=self.analysis.pattern is None,
            pattern=self.analysis.pattern,
            reason=self.analysis.reason,
            letters=self.moves,
            answer=self.answer,
            expected=self.analysis.right,
            board="|".join(self.board),
        )

    @property
    def remarks(self) -> list[str]:
        pattern = self.analysis.pattern
        return ["wrong", pattern.words] if pattern else ["right"]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return int(self.answer is None), 1

    @property
    def outcome(self) -> str:
        """Return "right", or "wrong" with the kind of error in words."""
        return f"wrong: {self.analysis.pattern.words}" if self.analysis.pattern else "right"

    @property
    def _verdict(self) -> str:
        """Return what the player answered, followed by the right answer if that differs."""
        text = f"It answered {self.answer}.\n" if self.answer else "Its reply could not be read.\n"
        if self.analysis.pattern:
            text += f"The answer is {self.analysis.right}."
        return text

    def shown(self) -> tuple[str, list[Json]]:
        room, start = read_board(self.board)
        end = start
        for move in self.moves:
            end = step(room, end, move)

        def side(
            title: str, position: Position, remark: str = "", plan: Plan | None = None
        ) -> Json:
            level = Level(room, position, tier_of(0), opt_pushes=0)
            played = present_solution(level, plan or LongPlan())
            return {"title": title, "remark": remark, "level": played, "isStill": not plan}

        answer = self.answer or Statement()
        remark = self._verdict
        if answer.player:
            remark += _LEGEND
        overlay = answer.squares
        if left_out := _left_out(answer, self.analysis.right):
            remark += " A cross is on what it left out."
            overlay["missed"] = left_out
        overlays = {"overlay": overlay, "right": self.analysis.right.squares}
        sides = [side(self.outcome.capitalize(), end, remark) | overlays]
        if self.moves:
            plan = LongPlan(actions=(LongMovesAction(seq=self.moves),))
            sides.append(side("The moves", start, plan=plan))
        elif self.analysis.right.winnable:
            sides.append(side("A solution", start, plan=whole_solution(Tablebase(room), start)))
        elif self.analysis.reason:
            stuck = _why_lost(room, start)
            why = side("Why it is lost", start, remark=f"It is lost because {stuck.words}.")
            sides.append(why | {"overlay": {"box": room.squares(stuck.crates)}})
        return self.skill.words, sides

    def in_words(self) -> str:
        room, start = read_board(self.board)
        heading = f"{self.name}, {self.policy}: {self.outcome}"
        question = f"{self.skill.words} {self.moves}".strip()
        return "\n".join([heading, *draw(room, start), question, self._verdict])


def _why_lost(room: Room, lost: Position) -> Stuck:
    """Return the crates that make a position unwinnable, with the reason."""
    # The board was made by one push, so the crate that was pushed is next to the cog.
    offsets = room.offsets.values()
    pushed = next(crate for crate in ascending(lost.crates) if crate - lost.cog in offsets)
    return stuck_crates(room, lost, pushed)


def _pattern(asked: SkillObservation, answer: Statement | None, right: Statement) -> Pattern | None:
    """Return the kind of error in an answer, or None if the answer is right."""
    if not answer:
        return Pattern.UNUSABLE
    if answer.agrees_with(right):
        return None
    if asked["question"] == Skill.JUDGE:
        return Pattern.MISSED_LOSS if answer.winnable else Pattern.FALSE_ALARM
    for pattern, wrong_answer in _wrong_answers(asked, right):
        if answer.agrees_with(wrong_answer):
            return pattern
    return Pattern.MISSED_PARKED if _lacks_only_parked(asked, answer, right) else Pattern.OTHER


def _left_out(answer: Statement, right: Statement) -> list[StatedSquare]:
    """Return the squares of the crates and marks that an answer lacks, if it lists too few."""
    if not answer.player:  # the reply was unusable, or the question was about winning
        return []
    squares: set[StatedSquare] = set()
    for stated, true in ((answer.boxes, right.boxes), (answer.targets, right.targets)):
        if len(set(stated)) < len(true):
            squares |= set(true) - set(stated)
    return sorted(squares)


def _lacks_only_parked(asked: SkillObservation, answer: Statement, right: Statement) -> bool:
    """Return whether a wrong answer only leaves out some parked crates, or the marks under them."""
    room, _ = read_board(asked["board"])
    parked = set(right.boxes) & set(room.squares(room.marks))

    def completed(
        stated: tuple[StatedSquare, ...], true: tuple[StatedSquare, ...]
    ) -> tuple[StatedSquare, ...]:
        return (*stated, *parked.intersection(true).difference(stated))

    mended = Statement(
        player=answer.player,
        boxes=completed(answer.boxes, right.boxes),
        targets=completed(answer.targets, right.targets),
    )
    return mended.agrees_with(right)


def _wrong_answers(
    asked: SkillObservation, right: Statement
) -> Iterator[tuple[Pattern, Statement]]:
    """Yield each known kind of error, with the answer that a player who made it would give."""
    yield Pattern.SWAPPED, right.moved(lambda x, y: (y, x))
    yield Pattern.FROM_ONE, right.moved(lambda x, y: (x + 1, y + 1))

    room, start = read_board(asked["board"])
    if moves := asked.get("moves"):
        walls = room.squares(room.walls)
        before = Statement.of(room, start)
        ignoring_crates = _walked(before.model_copy(update={"boxes": ()}), moves, walls)
        yield Pattern.THROUGH_CRATE, ignoring_crates.model_copy(update={"boxes": before.boxes})
        yield Pattern.THROUGH_CRATE, _walked(before, moves, walls, passes_stuck_crates=True)
        yield Pattern.THROUGH_WALL, _walked(before, moves, walls=[])
        yield Pattern.THROUGH_WALL, _walked(before, moves, walls, passes_walls=True)


def _walked(
    start: Statement,
    moves: str,
    walls: list[StatedSquare],
    passes_stuck_crates: bool = False,
    passes_walls: bool = False,
) -> Statement:
    """Return the position after `moves`, as imagined by a model that misunderstands a rule.

    With `passes_stuck_crates`, the player walks through crates that it cannot push. With
    `passes_walls`, it walks through walls, and may even leave the board.
    """
    x, y = start.player or (0, 0)
    boxes = list(start.boxes)
    for move in moves:
        dx, dy = _STEPS[move]
        ahead = (x + dx, y + dy)
        beyond = (x + 2 * dx, y + 2 * dy)
        if ahead in boxes and beyond not in boxes + walls:
            boxes[boxes.index(ahead)] = beyond
        if (passes_stuck_crates or ahead not in boxes) and (passes_walls or ahead not in walls):
            x, y = ahead
    return Statement(player=(x, y), boxes=tuple(boxes))
