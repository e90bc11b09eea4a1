"""This module works out what became of each entry in a turn's plan."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from sokoban_ladder.common.text import counted
from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.game.macros import Expansion, Obstacle
from sokoban_ladder.game.plan import Action, LongPlan, Plan, PushAction, Remark

_MOST_LISTED = 100  # of the entries past the cap


class Fate(StrEnum):
    """A `Fate` says what became of an action in a player's reply, such as played or skipped."""

    PLAYED = "played"
    CLAMPED = "clamped"
    DROPPED = "dropped"
    SKIPPED = "skipped"
    CUT = "cut"
    NOT_REACHED = "not_reached"


@dataclass(frozen=True)
class Entry:
    """An `Entry` is one item of the "actions" list in a player's reply, with what became of it.

    `number` counts from 1, in the order written. `moves` holds the item's moves that were played.
    """

    number: int
    fate: Fate
    action: Action | None = None  # None if it could not be read
    moves: str = ""
    blocked: tuple[int, ...] = ()  # which moves of the turn, from 1
    clamped_from: dict[str, int] = field(default_factory=dict)  # the numbers as they were written
    obstacle: Obstacle | None = None
    square: tuple[int, int] | None = None  # where the obstacle is
    how: str = ""  # a reason to give in place of the obstacle's own words

    @classmethod
    def refused(
        cls, number: int, action: Action, obstacle: Obstacle, square: tuple[int, int] | None
    ) -> "Entry":
        """Return an `Entry` which records that a player's `action` was impossible to play.

        `number` is the action's place in the reply, from 1. `obstacle` is the reason, such as a
        wall in the way, and `square` is the obstacle's (x, y) if it has one.
        """
        if obstacle is Obstacle.NO_SUCH_CRATE and isinstance(action, PushAction):
            how = f"{obstacle.words} {action.box}"
            return cls(number, Fate.DROPPED, action, obstacle=obstacle, how=how)
        return cls(number, Fate.SKIPPED, action, obstacle=obstacle, square=square)

    @property
    def reason(self) -> str:
        """Return why this action was not played in full, in words that include no coordinates."""
        return self.how or (self.obstacle.words if self.obstacle else "")

    @property
    def why(self) -> str:
        """Return why this action was not played in full, with the (x,y) of any obstacle to it."""
        if not self.square:
            return self.reason
        x, y = self.square
        return f"{self.reason}, at ({x},{y})"

    @property
    def note(self) -> str:
        """Return one line on what went wrong with a player's action, or "" if nothing did.

        The line says why the action was not played in full, which of its numbers were clamped into
        range, and how many of its moves were blocked.
        """
        clamps = [
            f"{name} {written} became {getattr(self.action, name, None)}"
            for name, written in self.clamped_from.items()
        ]
        blocked = f"{counted(len(self.blocked), 'move')} blocked" if self.blocked else ""
        return "; ".join(filter(None, [self.why, *clamps, blocked]))

    def __str__(self) -> str:
        asked = f" ({self.action})" if self.action else ""
        fate = self.fate.replace("_", " ") + (f": {self.note}" if self.note else "")
        moves = f" Moves: {self.moves}" if self.moves else ""
        return f"Entry {self.number}{asked} was {fate}.{moves}"


def entries_of(turn: Turn) -> list[Entry]:
    """Return each action that the player asked for in a turn, with what became of it.

    An action that could not be read is dropped. Some replays record only how many were, and each of
    those gets an empty entry at the end.
    """
    plan = turn.plan or Plan()
    remarks = {remark.entry: remark for remark in plan.remarks}
    expanded_actions = zip(plan.actions, turn.expansions, strict=True)
    read_count = len(plan.actions) + plan.invalid
    entries: list[Entry] = []
    moves_before = 0
    for index in range(min(read_count, max(_MOST_LISTED, plan.max_actions))):
        number = index + 1
        remark = remarks.get(index) or Remark(entry=0)
        if remark.dropped:
            entry = Entry(number, Fate.DROPPED, obstacle=Obstacle.MALFORMED, how=remark.dropped)
        elif expanded := next(expanded_actions, None):
            action, expansion = expanded
            entry = _entry_of_action(turn, number, action, expansion, remark, start=moves_before)
            moves_before += len(expansion.moves)
        else:
            entry = Entry(number, Fate.DROPPED, obstacle=Obstacle.NOT_RECORDED)
        entries.append(entry)

    if read_count == plan.max_actions:
        obstacle = Obstacle.PAST_THE_CAP
        how = f"only the first {read_count} entries are read"
    else:
        obstacle = Obstacle.NOT_RECORDED
        how = ""
    for _ in range(min(plan.overflow, _MOST_LISTED)):
        entries.append(Entry(len(entries) + 1, Fate.DROPPED, obstacle=obstacle, how=how))
    return entries


def _entry_of_action(
    turn: Turn, number: int, action: Action, expansion: Expansion, remark: Remark, start: int
) -> Entry:
    """Return an `Entry` that says how much of a player's `action` was played in `turn`, and why.

    `number` is the action's place in the player's reply, from 1. `expansion` holds the single moves
    that carry it out, and `remark` lists any faults in how it was written. `start` is the index of
    its first move among all the moves of the turn.
    """
    ticks = turn.ticks[start : start + len(expansion.moves)]
    moves_asked = remark.seq_length or len(expansion.moves)
    level_ended = turn.outcome is not Outcome.RUNNING
    entry = Entry(
        number=number,
        fate=Fate.CLAMPED if remark.clamped else Fate.PLAYED,
        action=action,
        moves="".join(tick.move for tick in ticks),
        blocked=tuple(move for move, tick in enumerate(ticks, start + 1) if tick.blocked),
        clamped_from={str(name): written for name, written in remark.clamped.items()},
    )
    refused = None
    if expansion.obstacle:
        refused = Entry.refused(number, action, expansion.obstacle, expansion.square)
        refused = replace(refused, clamped_from=entry.clamped_from)
    if refused and refused.fate is Fate.DROPPED:
        return refused
    if level_ended and start >= len(turn.ticks):
        return replace(entry, fate=Fate.NOT_REACHED, how="the level had ended")
    if start > len(turn.ticks) or (moves_asked and start == len(turn.ticks)):
        how = f"the turn's {len(turn.ticks)} moves were used up before it"
        if isinstance(turn.plan, LongPlan):
            how = "play had ended before it"
        return replace(entry, fate=Fate.CUT, how=how)
    if refused:
        return refused
    if len(ticks) < moves_asked:
        how = f"after {len(ticks)} of its {moves_asked} moves"
        if level_ended:
            return replace(entry, how=f"the level ended {how}")
        return replace(entry, fate=Fate.CUT, how=how)
    return entry


def had_nothing_playable(turn: Turn) -> bool:
    """Return whether the player's plan for a turn had actions, but only invalid or blocked ones."""
    plan = turn.plan or Plan()
    had_entries = bool(plan.actions or plan.dropped)
    return had_entries and all(expansion.obstacle for expansion in turn.expansions)
