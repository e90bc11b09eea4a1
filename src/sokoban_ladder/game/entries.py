"""What became of each entry of a turn's plan."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from sokoban_ladder.common.text import counted
from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.game.macros import Expansion
from sokoban_ladder.game.plan import MAX_ACTIONS, Action, Plan, Remark

PAST_THE_CAP = f"only the first {MAX_ACTIONS} entries are read"
NOT_RECORDED = "this replay does not record why"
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
    why: str = ""
    moves: str = ""
    blocked: tuple[int, ...] = ()  # which moves of the turn, from 1
    clamped_from: dict[str, int] = field(default_factory=dict)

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
    plan, entries, start = turn.plan or Plan(), list[Entry](), 0
    read = zip(plan.actions, turn.expansions, strict=True)
    for number, remark in enumerate(_remarks(plan), 1):
        if remark.dropped:
            entries.append(Entry(number, Fate.DROPPED, why=remark.dropped))
        elif pair := next(read, None):
            entries.append(_followed(turn, number, *pair, remark, start))
            start += len(pair[1].moves)
    return entries


def _remarks(plan: Plan) -> Iterator[Remark]:
    """A remark on every entry. An old replay has only counts, so its dropped entries come last."""
    known = {remark.entry: remark for remark in plan.remarks}
    recorded = len(plan.actions) + sum(bool(remark.dropped) for remark in plan.remarks)
    for index in range(min(len(plan.actions) + plan.invalid, _MOST_LISTED)):
        yield known.get(index) or Remark(entry=0, dropped="" if index < recorded else NOT_RECORDED)
    is_full = len(plan.actions) + plan.invalid == MAX_ACTIONS  # a league replay only has totals
    yield from [Remark(entry=0, dropped=PAST_THE_CAP if is_full else NOT_RECORDED)] * min(
        plan.overflow, _MOST_LISTED
    )


def _followed(
    turn: Turn, number: int, action: Action, expansion: Expansion, remark: Remark, start: int
) -> Entry:
    ticks = turn.ticks[start : start + len(expansion.moves)]
    asked, ended = remark.seq_length or len(expansion.moves), turn.outcome is not Outcome.RUNNING
    fate, why = Fate.CLAMPED if remark.clamped else Fate.PLAYED, ""
    if expansion.no_such_crate:
        fate, why = Fate.DROPPED, expansion.refused
    elif ended and start >= len(turn.ticks):
        fate, why = Fate.NOT_REACHED, "the level had ended"
    elif start > len(turn.ticks) or (asked and start == len(turn.ticks)):
        fate, why = Fate.CUT, f"the turn's {len(turn.ticks)} moves were used up before it"
    elif expansion.refused:
        fate, why = Fate.SKIPPED, expansion.refused
    elif len(ticks) < asked:
        why = f"after {len(ticks)} of its {asked} moves"
        fate, why = (fate, f"the level ended {why}") if ended else (Fate.CUT, why)
    blocked = tuple(move for move, tick in enumerate(ticks, start + 1) if tick.blocked)
    moves = "".join(tick.move for tick in ticks)
    return Entry(
        number, fate, action, why, moves, blocked, {str(k): n for k, n in remark.clamped.items()}
    )


def had_nothing_playable(turn: Turn) -> bool:
    """Whether a plan had entries, and every one was dropped or skipped."""
    plan = turn.plan or Plan()
    return bool(plan.actions or plan.dropped) and all(it.refused for it in turn.expansions)
