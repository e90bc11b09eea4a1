"""This module makes the boards for the test of skills, each from only a seed and a number."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from random import Random
from typing import NamedTuple, TypeVar

from sokoban_ladder.levels.generator import levels_at_depth
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import after_push, legal_pushes, moves_of_push, region, step
from sokoban_ladder.rules.room import (
    DIRECTIONS,
    Position,
    Room,
    ascending,
    draw,
    is_solved,
    parked,
)
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.display import bands
from sokoban_ladder.tasks.puzzle_series import Series
from sokoban_ladder.tasks.skills.skill_questions import Skill, SkillObservation

# Any change to what a seed and a number give needs a new version.
SKILLS_SET = "skills v2"
# The bands of the number of moves to follow.
LENGTHS = {name: band for name, band in bands(1, 3, 5, 9, 17, 33).items() if name != "33+"}
_BLOCK = 20  # of each block of this many boards to judge, exactly half are winnable
_BLOCKED_MOVE_CHANCE = 0.25  # before each move, wherever a blocked move can be made
_OBVIOUS_EVERY = 5  # one lost board in this many has a deadlock that the game itself detects

Chance = Callable[[], float]  # each call returns a new random number between 0 and 1
_Option = TypeVar("_Option")


def skill_observation(skill: Skill, seed: int, number: int) -> SkillObservation:
    """Return what a player is shown for one question: a board, and any moves to follow on it."""
    if skill is Skill.READ:
        return _to_read(seed, number)
    if skill is Skill.FOLLOW:
        return _to_follow(seed, number)
    return _to_judge(seed, number)


def _pick(options: Sequence[_Option], chance: Chance) -> _Option:
    """Return one of the options at random, in a way that no version of Python changes."""
    return options[int(chance() * len(options))]


def _chance_and_levels(skill: Skill, seed: int, number: int) -> tuple[Chance, Iterator[Level]]:
    """Return a random number source and an endless supply of levels, for making one question.

    Both depend only on `seed`, the question's `number`, and the `skill` that it tests.
    """
    chance = Random(f"{skill} {seed} {number}").random
    index = Series.SKILLS + len(Skill) * number + list(Skill).index(skill)
    pushes = _pick(range(4, 13), chance)
    return chance, levels_at_depth(pushes, seed, index)


def _to_read(seed: int, number: int) -> SkillObservation:
    """Return a question that asks where the cog (the player's figure), crates and goals are.

    On most of these boards a crate or the cog covers a goal square, which is then easily missed.
    """
    _, levels = _chance_and_levels(Skill.READ, seed, number)
    needs_parked_crate = number % 5 != 4
    puts_cog_on_mark = number % 5 == 2
    level = next(
        level for level in levels if not needs_parked_crate or parked(level.room, level.start)
    )
    position = level.start
    if puts_cog_on_mark and (free_marks := ascending(level.room.marks & ~position.crates)):
        position = position._replace(cog=free_marks[0])
    return SkillObservation(question=Skill.READ.value, board=draw(level.room, position))


def _to_follow(seed: int, number: int) -> SkillObservation:
    """Return a question that asks where things on a board end up after a list of moves.

    `number` is the question's number. Successive questions cycle from few moves to many.
    """
    chance, levels = _chance_and_levels(Skill.FOLLOW, seed, number)
    band = list(LENGTHS.values())[number % len(LENGTHS)]
    length = _pick(band, chance)
    walks = (_random_walk(level, length, chance) for level in levels)
    return next(walk for walk in walks if walk)


def _random_walk(level: Level, length: int, chance: Chance) -> SkillObservation | None:
    """Return a question that asks where things on a board end up after `length` random moves.

    The moves are the last ones of some random play on `level`. They must include a push. Five or
    more moves must also include a blocked one, such as a step into a wall.

    Return None if the moves fail these conditions, or if the random play finds no push to make.
    """
    room = level.room
    positions = [level.start]
    moves = ""
    while len(moves) < length:
        position = positions[-1]
        pushes = [
            push
            for push in legal_pushes(room, position)
            if not _ends_level(room, after_push(room, position, push))
        ]
        if not pushes:
            return None
        for move in moves_of_push(room, position, _pick(pushes, chance)) or "":
            here = positions[-1]
            blocked_moves = [way for way in DIRECTIONS if step(room, here, way) == here]
            if blocked_moves and chance() < _BLOCKED_MOVE_CHANCE:
                moves += _pick(blocked_moves, chance)
                positions.append(here)
            moves += move
            positions.append(step(room, here, move))
    last_positions = positions[-length - 1 :]
    has_push = last_positions[0].crates != last_positions[-1].crates
    has_blocked_move = any(before == after for before, after in pairwise(last_positions))
    if not has_push or (length > 4 and not has_blocked_move):
        return None
    return SkillObservation(
        question=Skill.FOLLOW.value, board=draw(room, last_positions[0]), moves=moves[-length:]
    )


def _ends_level(room: Room, position: Position) -> bool:
    """Return whether the game would end a level in this position, as deadlocked or solved."""
    return bool(find_deadlock(room, position)) or is_solved(room, position)


def _to_judge(seed: int, number: int) -> SkillObservation:
    """Return a question that asks whether a board can still be won.

    The board is one of two that look alike, of which one is winnable and the other is lost.
    """
    room, lost, winnable = _lookalikes(seed, number)
    position = winnable if _is_winnable(seed, number) else lost
    return SkillObservation(question=Skill.JUDGE.value, board=draw(room, position))


def _is_winnable(seed: int, number: int) -> bool:
    """Return whether question `number`, which asks if a board can be won, gets a winnable board.

    In each block of 20 consecutive questions, exactly 10 boards are winnable. The blocks are long
    so that earlier answers tell little about the next one.
    """
    chance = Random(f"winnable {seed} {number // _BLOCK}").random
    draws = [chance() for _ in range(_BLOCK)]
    return draws[number % _BLOCK] >= sorted(draws)[_BLOCK // 2]


@lru_cache(maxsize=256)  # further epochs ask the same boards
def _lookalikes(seed: int, number: int) -> tuple[Room, Position, Position]:
    """Return a room, an unwinnable position in it, and a similar position that can be won.

    A question shows one of the two positions, and asks whether it can be won. `seed` and the
    question's `number` determine the result. Both positions are one push from the same start.

    They are chosen to look alike, so that a model cannot find the answer just by counting
    something, such as the legal pushes.
    """
    _, levels = _chance_and_levels(Skill.JUDGE, seed, number)
    is_obvious = number % _OBVIOUS_EVERY == _OBVIOUS_EVERY - 1
    for level in levels:
        room = level.room
        pushes_left = {
            after_push(room, level.start, push): left
            for push, left in Tablebase(room).pushes_left_after(level.start).items()
        }
        lost_positions = [
            position
            for position, left in pushes_left.items()
            if left is None and bool(find_deadlock(room, position)) == is_obvious
        ]
        winnable_positions = [position for position, left in pushes_left.items() if left]
        for lost, winnable in product(lost_positions, winnable_positions):
            if _look_alike(_clues(room, lost), _clues(room, winnable), number):
                return room, lost, winnable
    raise AssertionError("the rooms are endless")


class _Clues(NamedTuple):
    """`_Clues` holds simple counts about a board, such as the number of crates by a wall.

    They take no looking ahead, but might hint that the board cannot be won.
    """

    parked_crates: int
    reaches_all_floor: bool
    blocked_crates_by_cog: int
    crates_on_edge: int
    crates_by_wall: int
    legal_pushes: int
    distance_to_marks: int


def _look_alike(lost: _Clues, winnable: _Clues, number: int) -> bool:
    """Return whether an unwinnable board and a winnable one look alike to simple counting.

    `lost` and `winnable` hold each board's counts, such as how many crates are by a wall. The
    number of legal pushes may differ by up to 2, and so may the crates' distance from the goals.
    All other counts must be equal.

    Which board may have the higher count varies with the question's `number`, so that a high count
    gives no clue to the answer.
    """
    extra_pushes = lost.legal_pushes - winnable.legal_pushes
    extra_distance = lost.distance_to_marks - winnable.distance_to_marks
    pushes_sign = 1 if number & 1 else -1
    distance_sign = 1 if number & 2 else -1
    are_others_equal = winnable == lost._replace(
        legal_pushes=winnable.legal_pushes, distance_to_marks=winnable.distance_to_marks
    )
    return (
        are_others_equal
        and 0 <= pushes_sign * extra_pushes <= 2
        and 0 <= distance_sign * extra_distance <= 2
    )


def _clues(room: Room, position: Position) -> _Clues:
    """Return simple counts about a position, such as its legal pushes and its crates on goals."""
    crates = room.squares(position.crates)
    marks = room.squares(room.marks)
    free_floor = room.floor & ~position.crates
    offsets = room.offsets.values()

    def has(cells: int, cell: int) -> bool:
        return bool(cells >> cell & 1)

    return _Clues(
        parked_crates=parked(room, position),
        reaches_all_floor=region(room, position) == free_floor,
        blocked_crates_by_cog=sum(
            not has(free_floor, position.cog + 2 * offset)
            for offset in offsets
            if has(position.crates, position.cog + offset)
        ),
        crates_on_edge=sum(
            x in (1, room.width - 2) or y in (1, room.height - 2) for x, y in crates
        ),
        crates_by_wall=sum(
            any(has(room.walls, crate + offset) for offset in offsets)
            for crate in ascending(position.crates)
        ),
        legal_pushes=len(legal_pushes(room, position)),
        distance_to_marks=sum(
            min(abs(x - mark_x) + abs(y - mark_y) for mark_x, mark_y in marks) for x, y in crates
        ),
    )
