"""This module defines the kinds of mistake, and the record of where one was made."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.rules.room import Cells, Position


class Mistake(StrEnum):
    """A `Mistake` names one kind of thing that a player can do wrong.

    The kinds of push that make a level unwinnable have values such as "fatal_frozen". The part
    after `fatal_` is a `stuck.Reason`, which says why the crates can no longer reach the goals.
    """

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
    """A `Case` gives the reason why one reply or action was faulty, such as "no crate 4"."""

    detail: str  # in words that other cases may share, such as "no crate 4"
    code: Miss | Obstacle | None = None  # the kind of cause that the detail belongs to


@dataclass
class Slip:
    """A slip is one occurrence of a mistake: where it was made, and how many moves it wasted."""

    mistake: Mistake
    tick: int
    position: Position
    note: str
    count: int = 1  # how many times it was made there, such as the blocked moves of one turn
    moves: float = 0  # the moves that it wasted while the level could still be won
    cases: Sequence[Case] = ()  # one for each of the `count` whose cause is known
    stuck: Cells = 0  # the crates that a fatal push left stuck
    loses_level: bool = False
    mended_points: int | None = None  # what its turn would have earned without it, if known
