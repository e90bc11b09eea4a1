"""This module words each kind of mistake: what happened, and what to change in the prompt."""

from collections.abc import Mapping
from typing import NamedTuple

from sokoban_ladder.analysis.mistakes import Case, Mistake
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.game.plan import MAX_ACTIONS

# If one of these is a mistake's commonest cause, its advice replaces the mistake's general advice.
_ADVICE_BY_CAUSE: dict[Miss | Obstacle | None, str] = {
    Miss.CUT_OFF: "allow more tokens, or if you cannot, ask for less reasoning",
    Miss.TOO_LONG: "ask for less text before the plan",
    Miss.REPETITION: "ask for less reasoning, or raise the temperature",
    Miss.TOOL_CALL: "say that there are no tools, and that the plan is plain text",
    Miss.LATE: "ask for shorter answers",
    Miss.SPEND_LIMIT: "a shorter prompt and shorter answers make the budget last",
    Miss.REFUSAL: "reword whatever the model or its filter objects to",
    Obstacle.PAST_THE_CAP: f'allow {MAX_ACTIONS} entries at most, and have it use "times"',
}


def commonest_cause(mistake: Mistake, details: Mapping[str, int], codes: Mapping[str, int]) -> Case:
    """Return the most frequent cause of one kind of mistake, so that a report can advise on it.

    `codes` counts the mistake's occurrences by cause, and `details` counts them by exact error
    message, such as "no crate 4". Both list the most frequent first.

    The cause is the first in `codes`, since one cause may have many messages. If a single message
    covers over half of the occurrences, it is quoted, because it is more informative. Otherwise the
    cause is described in general terms.
    """
    detail = next(iter(details), "")
    if not codes:
        return Case(detail)
    name = next(iter(codes))
    code = Miss(name) if mistake is Mistake.UNUSABLE_REPLY else Obstacle(name)
    if code is Obstacle.NOT_RECORDED:
        return Case("")
    is_majority = 2 * details.get(detail, 0) > sum(codes.values())
    return Case(detail if is_majority else code.words, code)


def advice_on(cause: Miss | Obstacle | None, otherwise: str) -> str:
    """Return advice on how to avoid a specific cause of faulty replies, such as a cut-off reply.

    Return `otherwise` if `cause` has no advice of its own.
    """
    return _ADVICE_BY_CAUSE.get(cause, otherwise)


class Wording(NamedTuple):
    """A `Wording` holds the phrases that describe one kind of mistake to a reader."""

    title: str
    unit: str  # what the mistake is counted in, such as "turns"
    happened: str  # completes "3 of 10 turns …"
    advice: str = ""

    def sentence(self, count: int, of: int, cause: Case, is_costly: bool, advises: bool) -> str:
        """Return a sentence that says how often this mistake was made, with advice if `advises`.

        It was made `count` times in `of` chances, most often because of `cause`. If `is_costly` is
        false, the mistake cost nothing, so no change is advised: a change might cost something.
        """
        mostly = f" (most often: {cause.detail})" if cause.detail else ""
        how_often = f"{count:,} of {of:,} {self.unit} {self.happened}{mostly}"
        if not advises:
            return f"{how_often}."
        advice = advice_on(cause.code, otherwise=self.advice) if is_costly else "it needs no change"
        return f"{how_often}; {advice}."


WORDINGS = {
    Mistake.UNUSABLE_REPLY: Wording(
        title="Unusable replies",
        unit="replies",
        happened="held no usable plan",
        advice='have each reply end with one whole {"actions": […]}',
    ),
    Mistake.DROPPED_ENTRY: Wording(
        title="Dropped entries",
        unit="entries",
        happened="were dropped",
        advice="show the exact form of an entry",
    ),
    Mistake.IMPOSSIBLE_ENTRY: Wording(
        title="Impossible entries",
        unit="entries",
        happened="asked for the impossible",
        advice="have it check that the crate's landing square and the cog's way round are free",
    ),
    Mistake.BLOCKED_MOVE: Wording(
        title="Blocked moves",
        unit="moves",
        happened="ran into a wall or a crate that could not move",
        advice='prefer "push" entries to "moves", and keep "times" to the free squares',
    ),
    Mistake.CUT_PLAN: Wording(
        title="Cut plans",
        unit="turns",
        happened="ran out of moves before their plan ended",
    ),
    Mistake.WAITING: Wording(
        title="Turns mostly spent waiting",
        unit="turns",
        happened="were more than half waits",
        advice="a short plan is filled with waits, so have it send more pushes a turn",
    ),
    Mistake.BACK_AND_FORTH: Wording(
        title="Pushing back and forth",
        unit="pushes",
        happened="only put the crates back where they had been",
        advice='have it settle on one plan, and between turns keep it in "notes"',
    ),
    Mistake.WANDERING: Wording(
        title="Wandering",
        unit="levels",
        happened="fell short through moves that led nowhere",
        advice=(
            'have it settle which crate goes to which mark, and let "push" entries do the walking'
        ),
    ),
    Mistake.SLOW_PUSH: Wording(
        title="Slow pushes",
        unit="turns",
        happened="had a push that came no nearer",
        advice=(
            "have it trace each crate's whole way to its mark, round the walls, before it pushes"
        ),
    ),
    Mistake.RENUMBERED: Wording(
        title="Numbering the crates afresh",
        unit="turns",
        happened="would play much better if the crates were numbered afresh after each entry",
        advice="tell it that a crate keeps its number for the whole turn, wherever it is pushed",
    ),
    Mistake.OFF_BY_ONE: Wording(
        title="Coordinates off by one",
        unit="turns",
        happened="would play much better with their coordinates moved by one",
        advice="tell it that x and y count from 0, and that the outer wall is row 0 and column 0",
    ),
    Mistake.FATAL_DEAD_SQUARE: Wording(
        title="Fatal pushes: a dead square",
        unit="levels",
        happened="were lost by a push onto a dead square",
        advice="have it check every square that a crate will land on against the dead squares",
    ),
    Mistake.FATAL_NO_WAY_ROUND: Wording(
        title="Fatal pushes: no way round",
        unit="levels",
        happened="were lost by a push that left the cog no way round the crate",
        advice="have it check that the cog can still reach the side that it must push from next",
    ),
    Mistake.FATAL_FROZEN: Wording(
        title="Fatal pushes: frozen together",
        unit="levels",
        happened="were lost by freezing crates together",
        advice=(
            "unless all are on marks, have it keep crates apart along a wall,"
            " and out of 2 × 2 blocks"
        ),
    ),
    Mistake.FATAL_TOO_FEW_MARKS: Wording(
        title="Fatal pushes: too few marks",
        unit="levels",
        happened="were lost by leaving crates fewer marks than they need",
        advice="a crate cannot leave a straight wall, so have it count that wall's marks first",
    ),
    Mistake.FATAL_IN_THE_WAY: Wording(
        title="Fatal pushes: in each other's way",
        unit="levels",
        happened="were lost by putting crates in each other's way",
        advice="have it settle the order of parking first, and keep doorways clear",
    ),
    Mistake.LOST_BOARD: Wording(
        title="Turns paid for on a lost board",
        unit="turns",
        happened="were played on a board that was already lost",
    ),
}
