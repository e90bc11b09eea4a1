"""The kinds of mistake, and where one level's turns show them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.misreadings import misreading_of
from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.entries import Entry, Fate
from sokoban_ladder.game.history import Outcome, Tick, Turn
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.game.plan import Source
from sokoban_ladder.rules.moves import WAIT, walk
from sokoban_ladder.rules.room import Cells, Position, Room

_ENTRY_MOVES = 3  # what an entry that is not played is worth at least: 8 of them fill a turn


class Mistake(StrEnum):
    """A fatal push's kind is `fatal_` and its `stuck.Reason`."""

    UNUSABLE_REPLY = "unusable_reply"
    DROPPED_ENTRY = "dropped_entry"
    IMPOSSIBLE_ENTRY = "impossible_entry"
    BLOCKED_MOVE = "blocked_move"
    CUT_PLAN = "cut_plan"
    WAITING = "waiting"
    BACK_AND_FORTH = "back_and_forth"
    WANDERING = "wandering"
    SLOW_PUSH = "slow_push"
    RENUMBERED = "renumbered"
    OFF_BY_ONE = "off_by_one"
    FATAL_DEAD_SQUARE = "fatal_dead_square"
    FATAL_NO_WAY_ROUND = "fatal_no_way_round"
    FATAL_FROZEN = "fatal_frozen"
    FATAL_TOO_FEW_MARKS = "fatal_too_few_marks"
    FATAL_IN_THE_WAY = "fatal_in_the_way"
    LOST_BOARD = "lost_board"


class Case(NamedTuple):
    """A case is the cause of one reply's or entry's mistake, in words that others may share."""

    detail: str
    code: Miss | Obstacle | None = None  # what that detail is a case of


@dataclass
class Slip:
    """One place where a mistake was made `count` times, wasting `moves` on a winnable board."""

    mistake: Mistake
    tick: int
    position: Position
    note: str
    count: int = 1
    moves: float = 0
    cases: Sequence[Case] = ()  # one for each of the `count` whose cause is known
    stuck: Cells = 0
    loses_level: bool = False
    mended_points: int | None = None  # what its turn would have earned, if that is known


def slips_of(room: Room, grades: Sequence[Grade]) -> list[Slip]:
    """A level's slips. No move is counted as wasted twice."""
    loops, looped = _loops(room, grades)
    return [*loops, *(slip for grade in grades for slip in _slips_in(grade, looped))]


def is_the_players(turn: Turn) -> bool:
    """Whether a turn was the player's to get right, and not lost to its provider or socket."""
    return turn.source is not Source.FALLBACK or all(it.is_the_players for it in turn.misses)


def totals_of(grades: Sequence[Grade]) -> Counter[str]:
    """What the counts of mistakes are out of."""
    totals = Counter[str]()
    for grade in grades:
        turn = grade.turn
        totals["replies"] += len(_unusable(turn)) + (turn.source is not Source.FALLBACK)
        totals["turns"] += 1
        if turn.source is not Source.FALLBACK:
            totals["entries"] += len(grade.entries)
            totals["moves"] += len(turn.ticks)
            totals["pushes"] += len(grade.pushes)
    return totals


def _unusable(turn: Turn) -> list[Miss | None]:
    unrecorded = turn.source is Source.FALLBACK and not turn.misses
    return [None] if unrecorded else [it for it in turn.misses if it.is_the_players]


def _slips_in(grade: Grade, looped: set[int]) -> Iterator[Slip]:
    turn, first, last = grade.turn, grade.turn.ticks[0], grade.turn.ticks[-1]
    winnable, is_own = grade.pushes_left_before is not None, turn.source is not Source.FALLBACK
    if misses := _unusable(turn):
        reasons = [it.words if it else "" for it in misses]
        lost_turn = not is_own and is_the_players(turn)
        yield Slip(
            Mistake.UNUSABLE_REPLY,
            first.number - 1,
            first.before,
            f"{'lost the turn' if lost_turn else 'took a retry'}: {', '.join(reasons)}".rstrip(
                ": "
            ),
            count=len(reasons),
            moves=len(turn.ticks) * (winnable and lost_turn),
            cases=[Case(miss.words, miss) for miss in misses if miss],
            loses_level=lost_turn and grade.losing_push is not None,
        )
    if not winnable and (is_own or (is_the_players(turn) and not turn.plan)):
        yield Slip(Mistake.LOST_BOARD, first.number - 1, first.before, f"turn {turn.number}")
    if not is_own:
        return
    if misread := misreading_of(grade):  # whatever else went wrong in the turn follows from it
        yield Slip(
            Mistake.RENUMBERED if misread.renumbers else Mistake.OFF_BY_ONE,
            first.number - 1,
            first.before,
            f"it earns {grade.points}, and {misread.points} {misread.words}",
            moves=len(turn.ticks) * (1 - max(0, grade.points) / misread.points),
            cases=[] if misread.renumbers else [Case(misread.words)],
            loses_level=grade.losing_push is not None,
            mended_points=misread.points,
        )
        return
    if (lost := grade.losing_push) and (stuck := lost.stuck):
        mistake, tick = Mistake(f"fatal_{stuck.reason}"), lost.tick
        yield Slip(
            mistake, tick.number, tick.after, stuck.words, stuck=stuck.crates, loses_level=True
        )

    counts = winnable and not lost  # once the level is lost, no move is worth anything
    waits = sum(tick.move == WAIT for tick in turn.ticks)
    unplayed = {
        Mistake.DROPPED_ENTRY: _with_fate(grade, Fate.DROPPED),
        Mistake.IMPOSSIBLE_ENTRY: _with_fate(grade, Fate.SKIPPED),
    }
    # An entry that is not played would have taken as many moves as those that were.
    in_all, played = sum(map(len, unplayed.values())), sum(bool(it.moves) for it in grade.entries)
    each = min(waits / max(in_all, 1), (len(turn.ticks) - waits) / played if played else waits)
    for mistake, entries in unplayed.items():
        if entries:
            moves = len(entries) * max(_ENTRY_MOVES, each) * counts
            yield Slip(
                mistake,
                first.number - 1,
                first.before,
                str(entries[0]),
                count=len(entries),
                moves=moves,
                cases=[_case_of(entry) for entry in entries],
            )
    if blocked := [tick for tick in turn.ticks if tick.blocked]:
        tick, note = blocked[0], f"{counted(len(blocked), 'move')} blocked in {turn.executed}"
        yield Slip(
            Mistake.BLOCKED_MOVE, tick.number, tick.after, note, len(blocked), len(blocked) * counts
        )
    if cut := _with_fate(grade, Fate.CUT):
        yield Slip(Mistake.CUT_PLAN, last.number, last.after, str(cut[0]))
    if counts and turn.outcome is Outcome.RUNNING and 2 * (waits - each * in_all) > len(turn.ticks):
        idle = sum(tick.move == WAIT and tick.number not in looped for tick in turn.ticks)
        moves = max(0, idle - each * in_all)
        yield Slip(Mistake.WAITING, last.number, last.after, f"played {turn.executed}", moves=moves)


def _case_of(entry: Entry) -> Case:
    return Case("" if entry.obstacle is Obstacle.NOT_RECORDED else entry.reason, entry.obstacle)


def _with_fate(grade: Grade, fate: Fate) -> list[Entry]:
    return [entry for entry in grade.entries if entry.fate is fate]


def _loops(room: Room, grades: Sequence[Grade]) -> tuple[list[Slip], set[int]]:
    """The pushes that put the crates back where walking would have left them, and their ticks."""
    ticks = {tick.number: (tick, grade.turn) for grade in grades for tick in grade.turn.ticks}
    slips, looped, left_by = [], set[int](), dict[Cells, JudgedPush]()
    for push in (push for grade in grades for push in grade.pushes):
        if push.verdict in (Verdict.FATAL, Verdict.ALREADY_LOST):
            break
        away, left_by[push.tick.before.crates] = left_by.get(push.tick.after.crates), push
        if not (away and away.own and push.own):
            continue
        # From the start of the turn that left, or from the push before if there is one in it.
        pushes = [it.number for it in away.turn.ticks if it.pushed and it.number < away.tick.number]
        since = pushes[-1] + 1 if pushes else away.turn.ticks[0].number
        span = [ticks[number] for number in range(since, push.tick.number + 1)]
        shortcut = walk(room, span[0][0].before, push.tick.after.cog)
        if shortcut is None or len(shortcut) >= sum(tick.before != tick.after for tick, _ in span):
            continue  # good solutions do this too, to get to a crate's other side
        span += [(tick, push.turn) for tick in _waits_after(push)]
        wasted = {tick.number for tick, turn in span if _is_free(tick, turn)} - looped
        looped |= wasted
        note = f"the crates stand as they did before tick {away.tick.number}"
        slips.append(
            Slip(Mistake.BACK_AND_FORTH, push.tick.number, push.tick.after, note, moves=len(wasted))
        )
    return slips, looped


def _waits_after(push: JudgedPush) -> list[Tick]:
    rest = [tick for tick in push.turn.ticks if tick.number > push.tick.number]
    return rest if all(tick.move == WAIT for tick in rest) else []


def _is_free(tick: Tick, turn: Turn) -> bool:
    """Whether no other mistake has claimed a move."""
    explained_wait = tick.move == WAIT and bool(turn.dropped or turn.unreachable)
    return turn.source is not Source.FALLBACK and not tick.blocked and not explained_wait
