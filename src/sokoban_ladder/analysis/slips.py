"""This module finds the mistakes in a level's turns. Each occurrence of one is a `Slip`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.misreadings import Misreading, misreading_of
from sokoban_ladder.analysis.mistakes import Case, Mistake, Slip
from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.entries import Entry, Fate
from sokoban_ladder.game.history import Outcome, Tick, Turn
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.game.plan import Source
from sokoban_ladder.rules.moves import WAIT, walk
from sokoban_ladder.rules.room import Cells, Room

_ENTRY_MOVES = 3  # an entry that is not played wastes at least this many: 8 of them fill a turn


def slips_of(room: Room, grades: Sequence[Grade]) -> list[Slip]:
    """Return every mistake that a player made on one level.

    `grades` has the solver's assessment of each turn. A wasted move counts in only one mistake.
    """
    slips, looped_ticks = _loops(room, grades)
    for grade in grades:
        slips.extend(_slips_in_turn(grade, looped_ticks))
    return slips


def player_is_responsible(turn: Turn) -> bool:
    """Return whether the player is answerable for how a turn went.

    It is not if its reply went missing because the model's provider or the connection failed.
    """
    return turn.source is not Source.FALLBACK or all(miss.is_players_fault for miss in turn.misses)


def totals_of(grades: Sequence[Grade]) -> Counter[str]:
    """Count the replies, turns, requested actions, moves and pushes in the turns in `grades`.

    The counts are the denominators for rates of mistakes, such as "12% of turns". The actions that
    the replies requested are counted under the key "entries".
    """
    totals = Counter[str]()
    for grade in grades:
        turn = grade.turn
        totals["replies"] += len(_unusable_replies(turn))
        totals["turns"] += 1
        if turn.source is not Source.FALLBACK:
            totals["replies"] += 1
            totals["entries"] += len(grade.entries)
            totals["moves"] += len(turn.ticks)
            totals["pushes"] += len(grade.pushes)
    return totals


def _unusable_replies(turn: Turn) -> list[Miss | None]:
    """Return the cause of each reply in `turn` that was unusable through the player's fault.

    Return `[None]` if the turn had no usable reply and no cause was recorded.
    """
    if turn.source is Source.FALLBACK and not turn.misses:
        return [None]
    return [miss for miss in turn.misses if miss.is_players_fault]


def _slips_in_turn(grade: Grade, looped_ticks: set[int]) -> Iterator[Slip]:
    """Yield the mistakes that the player made in one graded turn.

    `looped_ticks` holds the numbers of the moves that were spent pushing crates back and forth.
    Those are already counted as wasted, so they are not counted again.
    """
    turn = grade.turn
    is_answered = turn.source is not Source.FALLBACK
    if misses := _unusable_replies(turn):
        yield _unusable_reply_slip(grade, misses)
    was_paid_for = is_answered or (player_is_responsible(turn) and not turn.plan)
    if grade.pushes_left_before is None and was_paid_for:
        first = turn.ticks[0]
        note = f"turn {turn.number}"
        yield Slip(Mistake.LOST_BOARD, tick=first.number - 1, position=first.before, note=note)
    if not is_answered:
        return
    if misreading := misreading_of(grade):  # whatever else went wrong in the turn follows from it
        yield _misreading_slip(grade, misreading)
        return
    if (losing_push := grade.losing_push) and (stuck := losing_push.stuck):
        yield Slip(
            Mistake(f"fatal_{stuck.reason}"),
            tick=losing_push.tick.number,
            position=losing_push.tick.after,
            note=stuck.words,
            stuck=stuck.crates,
            loses_level=True,
        )
    yield from _slips_in_plan(grade, looped_ticks)


def _unusable_reply_slip(grade: Grade, misses: list[Miss | None]) -> Slip:
    turn = grade.turn
    first = turn.ticks[0]
    lost_the_turn = turn.source is Source.FALLBACK and player_is_responsible(turn)
    was_winnable = grade.pushes_left_before is not None
    note = "lost the turn" if lost_the_turn else "took a retry"
    if reasons := [miss.words for miss in misses if miss]:
        note += f": {', '.join(reasons)}"
    return Slip(
        Mistake.UNUSABLE_REPLY,
        tick=first.number - 1,
        position=first.before,
        note=note,
        count=len(misses),
        moves=len(turn.ticks) if was_winnable and lost_the_turn else 0,
        cases=[Case(miss.words, miss) for miss in misses if miss],
        loses_level=lost_the_turn and grade.losing_push is not None,
    )


def _misreading_slip(grade: Grade, misreading: Misreading) -> Slip:
    first = grade.turn.ticks[0]
    share_wasted = 1 - max(0, grade.points) / misreading.points
    return Slip(
        Mistake.RENUMBERED if misreading.renumbers else Mistake.OFF_BY_ONE,
        tick=first.number - 1,
        position=first.before,
        note=f"it earns {grade.points}, and {misreading.points} {misreading.words}",
        moves=len(grade.turn.ticks) * share_wasted,
        cases=[] if misreading.renumbers else [Case(misreading.words)],
        loses_level=grade.losing_push is not None,
        mended_points=misreading.points,
    )


def _slips_in_plan(grade: Grade, looped_ticks: set[int]) -> Iterator[Slip]:
    """Yield the mistakes in how a turn's plan was written.

    These are actions that could not be played, blocked moves, and a plan that was too long or far
    too short for the turn. `looped_ticks` holds the numbers of the moves that are already counted
    as wasted, so that none is counted twice.
    """
    turn = grade.turn
    first, last = turn.ticks[0], turn.ticks[-1]
    # Once the level is lost, no move is worth anything.
    moves_matter = grade.pushes_left_before is not None and not grade.losing_push
    waits = sum(tick.move == WAIT for tick in turn.ticks)
    unplayed = {
        Mistake.DROPPED_ENTRY: _with_fate(grade, Fate.DROPPED),
        Mistake.IMPOSSIBLE_ENTRY: _with_fate(grade, Fate.SKIPPED),
    }
    unplayed_count = sum(map(len, unplayed.values()))
    moves_per_entry = _moves_per_unplayed_entry(grade, waits=waits, unplayed=unplayed_count)

    for mistake, entries in unplayed.items():
        if entries:
            yield Slip(
                mistake,
                tick=first.number - 1,
                position=first.before,
                note=str(entries[0]),
                count=len(entries),
                moves=len(entries) * max(_ENTRY_MOVES, moves_per_entry) if moves_matter else 0,
                cases=[_case_of(entry) for entry in entries],
            )
    if blocked := [tick for tick in turn.ticks if tick.blocked]:
        yield Slip(
            Mistake.BLOCKED_MOVE,
            tick=blocked[0].number,
            position=blocked[0].after,
            note=f"{counted(len(blocked), 'move')} blocked in {turn.executed}",
            count=len(blocked),
            moves=len(blocked) if moves_matter else 0,
        )
    if cut := _with_fate(grade, Fate.CUT):
        yield Slip(Mistake.CUT_PLAN, tick=last.number, position=last.after, note=str(cut[0]))

    explained_waits = moves_per_entry * unplayed_count
    is_mostly_waiting = 2 * (waits - explained_waits) > len(turn.ticks)
    if moves_matter and turn.outcome is Outcome.RUNNING and is_mostly_waiting:
        idle = sum(tick.move == WAIT and tick.number not in looped_ticks for tick in turn.ticks)
        yield Slip(
            Mistake.WAITING,
            tick=last.number,
            position=last.after,
            note=f"played {turn.executed}",
            moves=max(0, idle - explained_waits),
        )


def _moves_per_unplayed_entry(grade: Grade, waits: int, unplayed: int) -> float:
    """Estimate how many moves were wasted by each action in a reply that could not be played.

    The estimate is the mean number of moves that the reply's played actions took. It is capped at
    `waits / unplayed`: the moves spent standing still, shared among the unplayable actions.
    """
    room_for_each = waits / max(unplayed, 1)
    played = sum(bool(entry.moves) for entry in grade.entries)
    if not played:
        return room_for_each
    return min(room_for_each, (len(grade.turn.ticks) - waits) / played)


def _case_of(entry: Entry) -> Case:
    return Case("" if entry.obstacle is Obstacle.NOT_RECORDED else entry.reason, entry.obstacle)


def _with_fate(grade: Grade, fate: Fate) -> list[Entry]:
    return [entry for entry in grade.entries if entry.fate is fate]


def _loops(room: Room, grades: Sequence[Grade]) -> tuple[list[Slip], set[int]]:
    """Find the pushes that only returned the crates to an arrangement that they had earlier.

    Return a mistake for each such push, and the numbers of all the moves wasted in this way.
    """
    by_number = {tick.number: (tick, grade.turn) for grade in grades for tick in grade.turn.ticks}
    slips = []
    looped_ticks: set[int] = set()
    departures: dict[Cells, JudgedPush] = {}  # the last push away from each placement of crates
    for push in (push for grade in grades for push in grade.pushes):
        if push.verdict in (Verdict.FATAL, Verdict.ALREADY_LOST):
            break
        departure = departures.get(push.tick.after.crates)
        departures[push.tick.before.crates] = push
        if not (departure and departure.own and push.own):
            continue

        loop = [by_number[number] for number in range(_walk_start(departure), push.tick.number + 1)]
        first_tick, _ = loop[0]
        steps = sum(tick.before != tick.after for tick, _ in loop)
        shortcut = walk(room, first_tick.before, push.tick.after.cog)
        if shortcut is None or len(shortcut) >= steps:
            continue  # good solutions do this too, to get to a crate's other side

        loop += [(tick, push.turn) for tick in _waits_after(push)]
        wasted = {tick.number for tick, turn in loop if _is_unexplained(tick, turn)} - looped_ticks
        looped_ticks |= wasted
        slips.append(
            Slip(
                Mistake.BACK_AND_FORTH,
                tick=push.tick.number,
                position=push.tick.after,
                note=f"the crates stand as they did before tick {departure.tick.number}",
                moves=len(wasted),
            )
        )
    return slips, looped_ticks


def _walk_start(push: JudgedPush) -> int:
    """Return the number of the move with which the player began walking to make `push`.

    That is the move after the turn's previous push, or else the turn's first move.
    """
    ticks = push.turn.ticks
    earlier = [tick.number for tick in ticks if tick.pushed and tick.number < push.tick.number]
    return earlier[-1] + 1 if earlier else ticks[0].number


def _waits_after(push: JudgedPush) -> list[Tick]:
    """Return the moves that follow `push` in its turn if they are all waits, or else []."""
    rest = [tick for tick in push.turn.ticks if tick.number > push.tick.number]
    return rest if all(tick.move == WAIT for tick in rest) else []


def _is_unexplained(tick: Tick, turn: Turn) -> bool:
    """Return whether the wasted move `tick` may be blamed on pushing crates back and forth.

    It may not if it is already blamed on an unusable reply, a blocked move, or an action that could
    not be played. That way no move counts as two mistakes.
    """
    explained_wait = tick.move == WAIT and bool(turn.dropped or turn.unreachable)
    return turn.source is not Source.FALLBACK and not tick.blocked and not explained_wait
