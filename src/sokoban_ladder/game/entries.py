"""What became of each entry of a turn's plan."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from sokoban_ladder.common.text import counted
from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.game.macros import Expansion, Obstacle
from sokoban_ladder.game.plan import Action, LongPlan, Plan, PushAction, Remark

_MOST_LISTED = 100  # of the entries past the cap


class Fate(StrEnum):
    PLAYED = "played"
    CLAMPED = "clamped"
    DROPPED = "dropped"
    SKIPPED = "skipped"
    CUT = "cut"
    NOT_REACHED = "not_reached"


@dataclass(frozen=True)
class Entry:
    """One entry as it was written, from 1. `moves` are those of its moves that were played."""

    number: int
    fate: Fate
    action: Action | None = None  # None if it could not be read
    moves: str = ""
    blocked: tuple[int, ...] = ()  # which moves of the turn, from 1
    clamped_from: dict[str, int] = field(default_factory=dict)
    obstacle: Obstacle | None = None
    square: tuple[int, int] | None = None  # the obstacle's
    how: str = ""  # in place of the obstacle's own words

    @classmethod
    def refused(
        cls, number: int, action: Action, obstacle: Obstacle, square: tuple[int, int] | None
    ) -> "Entry":
        """One that has no moves on its board."""
        if obstacle is Obstacle.NO_SUCH_CRATE and isinstance(action, PushAction):
            how = f"{obstacle.words} {action.box}"
            return cls(number, Fate.DROPPED, action, obstacle=obstacle, how=how)
        return cls(number, Fate.SKIPPED, action, obstacle=obstacle, square=square)

    @property
    def reason(self) -> str:
        """Why it was not played in full, in words that other entries may share."""
        return self.how or (self.obstacle.words if self.obstacle else "")

    @property
    def why(self) -> str:
        return self.reason + (", at ({},{})".format(*self.square) if self.square else "")

    @property
    def note(self) -> str:
        """All that there is to say beside the fate's name."""
        clamps = [
            f"{name} {written} became {getattr(self.action, name, None)}"
            for name, written in self.clamped_from.items()
        ]
        blocked = f"{counted(len(self.blocked), 'move')} blocked" if self.blocked else ""
        return "; ".join(filter(None, [self.why, *clamps, blocked]))

    def __str__(self) -> str:
        asked = f" ({self.action})" if self.action else ""
        fate = self.fate.replace("_", " ") + (f": {self.note}" if self.note else "")
        return (
            f"Entry {self.number}{asked} was {fate}.{f' Moves: {self.moves}' if self.moves else ''}"
        )


def entries_of(turn: Turn) -> list[Entry]:
    """A replay may have only counts of the dropped entries. Those then come last."""
    plan, entries, start = turn.plan or Plan(), list[Entry](), 0
    remarks = {remark.entry: remark for remark in plan.remarks}
    read, written = (
        zip(plan.actions, turn.expansions, strict=True),
        len(plan.actions) + plan.invalid,
    )
    for index in range(min(written, max(_MOST_LISTED, plan.max_actions))):
        remark = remarks.get(index) or Remark(entry=0)
        if remark.dropped:
            entry = Entry(index + 1, Fate.DROPPED, obstacle=Obstacle.MALFORMED, how=remark.dropped)
        elif pair := next(read, None):
            entry = _followed(turn, index + 1, *pair, remark, start)
            start += len(pair[1].moves)
        else:
            entry = Entry(index + 1, Fate.DROPPED, obstacle=Obstacle.NOT_RECORDED)
        entries.append(entry)
    obstacle = Obstacle.PAST_THE_CAP if written == plan.max_actions else Obstacle.NOT_RECORDED
    numbers = range(len(entries) + 1, len(entries) + 1 + min(plan.overflow, _MOST_LISTED))
    how = f"only the first {written} entries are read" * (obstacle is Obstacle.PAST_THE_CAP)
    return entries + [Entry(it, Fate.DROPPED, obstacle=obstacle, how=how) for it in numbers]


def _followed(
    turn: Turn, number: int, action: Action, expansion: Expansion, remark: Remark, start: int
) -> Entry:
    ticks = turn.ticks[start : start + len(expansion.moves)]
    asked, ended = remark.seq_length or len(expansion.moves), turn.outcome is not Outcome.RUNNING
    entry = Entry(
        number,
        Fate.CLAMPED if remark.clamped else Fate.PLAYED,
        action,
        "".join(tick.move for tick in ticks),
        tuple(move for move, tick in enumerate(ticks, start + 1) if tick.blocked),
        {str(name): written for name, written in remark.clamped.items()},
    )
    refused = expansion.obstacle and replace(
        Entry.refused(number, action, expansion.obstacle, expansion.square),
        clamped_from=entry.clamped_from,
    )
    if refused and refused.fate is Fate.DROPPED:
        return refused
    if ended and start >= len(turn.ticks):
        return replace(entry, fate=Fate.NOT_REACHED, how="the level had ended")
    if start > len(turn.ticks) or (asked and start == len(turn.ticks)):
        how = f"the turn's {len(turn.ticks)} moves were used up before it"
        if isinstance(turn.plan, LongPlan):
            how = "play had ended before it"
        return replace(entry, fate=Fate.CUT, how=how)
    if refused:
        return refused
    if len(ticks) < asked:
        how = f"after {len(ticks)} of its {asked} moves"
        if ended:
            return replace(entry, how=f"the level ended {how}")
        return replace(entry, fate=Fate.CUT, how=how)
    return entry


def had_nothing_playable(turn: Turn) -> bool:
    """Whether a plan had entries, and every one was dropped or skipped."""
    plan = turn.plan or Plan()
    return bool(plan.actions or plan.dropped) and all(it.obstacle for it in turn.expansions)
