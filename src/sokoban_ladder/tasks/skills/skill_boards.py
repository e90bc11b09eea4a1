"""The boards on which each skill is asked. Each is a pure function of a seed and a number."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise, product
from random import Random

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
from sokoban_ladder.tasks.exam_puzzles import Series
from sokoban_ladder.tasks.skills.skill_questions import Skill, SkillObservation

# Any change to what a seed and a number give needs a new version.
SKILLS_SET = "skills v2"
LENGTHS = dict([*bands(1, 3, 5, 9, 17, 33).items()][:-1])
_BLOCK = 20  # questions of judgment
_BUMPS = 0.25  # the chance of a blocked move, wherever one can be made
_PLAIN_EVERY = 5  # so many pairs have one that the game's own tests see to be lost

Chance = Callable[[], float]


def asked_of(skill: Skill, seed: int, number: int) -> SkillObservation:
    if skill is Skill.JUDGE:
        board = _pair(seed, number)[_is_winnable(seed, number)]
        return SkillObservation(question=skill.value, board=draw(*board))
    chance, levels = _levels(skill, seed, number)
    if skill is Skill.READ:
        level = next(it for it in levels if number % 5 == 4 or parked(it.room, it.start))
        room, start = level.room, level.start
        if number % 5 == 2 and (marks := ascending(room.marks & ~start.crates)):
            start = start._replace(cog=marks[0])  # a mark under the cog is easily missed
        return SkillObservation(question=skill.value, board=draw(room, start))
    band = [*LENGTHS.values()][number % len(LENGTHS)]
    length = band[int(chance() * len(band))]
    return next(filter(None, (_to_follow(it, length, chance) for it in levels)))


def _levels(skill: Skill, seed: int, number: int) -> tuple[Chance, Iterator[Level]]:
    chance = Random(f"{skill} {seed} {number}").random
    index = Series.SKILLS + len(Skill) * number + [*Skill].index(skill)
    return chance, levels_at_depth(4 + int(chance() * 9), seed, index)


def _to_follow(level: Level, length: int, chance: Chance) -> SkillObservation | None:
    """The end of a ramble, with a push in it, and from five moves up a blocked move too."""
    room, positions, moves = level.room, [level.start], ""
    while len(moves) < length:
        now = positions[-1]
        afters = ((it, after_push(room, now, it)) for it in legal_pushes(room, now))
        pushes = [it for it, to in afters if not (find_deadlock(room, to) or is_solved(room, to))]
        if not pushes:
            return None
        for move in moves_of_push(room, now, pushes[int(chance() * len(pushes))]) or "":
            bumps = [it for it in DIRECTIONS if step(room, positions[-1], it) == positions[-1]]
            bump = bumps[int(chance() * len(bumps))] if bumps and chance() < _BUMPS else ""
            for made in bump + move:
                positions.append(step(room, positions[-1], made))
                moves += made
    last = positions[-length - 1 :]
    is_blocked = any(before == after for before, after in pairwise(last))
    if last[0].crates == last[-1].crates or (length > 4 and not is_blocked):
        return None
    return SkillObservation(
        question=Skill.FOLLOW.value, board=draw(room, last[0]), moves=moves[-length:]
    )


def _is_winnable(seed: int, number: int) -> bool:
    """Half of each block are. It is long, so that earlier answers tell little of the next."""
    chance = Random(f"winnable {seed} {number // _BLOCK}").random
    draws = [chance() for _ in range(_BLOCK)]
    return draws[number % _BLOCK] >= sorted(draws)[_BLOCK // 2]


@lru_cache(maxsize=256)  # for a question's further samples
def _pair(seed: int, number: int) -> list[tuple[Room, Position]]:
    """A lost board and a winnable one, each one push from the same position. Only one is asked.

    No count tells them apart: it is the same on both, or as often larger on one as on the other.
    """
    _, levels = _levels(Skill.JUDGE, seed, number)
    is_plain = number % _PLAIN_EVERY == _PLAIN_EVERY - 1
    signs = [1 if number >> bit & 1 else -1 for bit in (0, 1)]
    for level in levels:
        room, lefts = level.room, Tablebase(level.room).pushes_left_after(level.start)
        boards = {after_push(room, level.start, push): left for push, left in lefts.items()}
        lost = [
            it for it in boards if boards[it] is None and bool(find_deadlock(room, it)) == is_plain
        ]
        for pair in product(lost, filter(boards.get, boards)):
            ours, theirs = (_counts(room, it) for it in pair)
            gaps = [one - other for one, other in zip(ours, theirs, strict=True)]
            if not any(gaps[:-2]) and all(
                0 <= sign * it <= 2 for sign, it in zip(signs, gaps[-2:], strict=True)
            ):
                return [(room, it) for it in pair]
    raise AssertionError("the rooms are endless")


def _counts(room: Room, position: Position) -> tuple[int, ...]:
    """What can be seen with no search. The last two are legal pushes, and the way to the marks."""
    crates, marks = room.squares(position.crates), room.squares(room.marks)
    free, ways = room.floor & ~position.crates, room.offsets.values()
    return (
        parked(room, position),
        region(room, position) == free,
        sum(
            not free >> position.cog + 2 * it & 1
            for it in ways
            if position.crates >> position.cog + it & 1
        ),
        sum(x in (1, room.width - 2) or y in (1, room.height - 2) for x, y in crates),
        sum(any(room.walls >> cell + it & 1 for it in ways) for cell in ascending(position.crates)),
        len(legal_pushes(room, position)),
        sum(min(abs(x - to_x) + abs(y - to_y) for to_x, to_y in marks) for x, y in crates),
    )
