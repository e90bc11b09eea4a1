"""Each kind of mistake in words: what happened, and what a prompt's author should change."""

from collections.abc import Mapping
from typing import NamedTuple

from sokoban_ladder.analysis.mistakes import Case, Mistake
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.game.plan import MAX_ACTIONS

# Where the commonest case calls for advice of its own.
_BY_CODE: dict[Miss | Obstacle | None, str] = {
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
    """Return the cause that a finding names and advises on. Both counts have the commonest first.

    Codes decide, because one cause may have many details: "no crate 4", "no crate 5" and so on.
    A detail says more than its code, so it is named where it covers most of the cases.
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
    """Return the advice that a cause calls for, if it has any of its own."""
    return _BY_CODE.get(cause, otherwise)


class Wording(NamedTuple):
    title: str
    unit: str
    happened: str
    advice: str = ""

    def sentence(self, count: int, of: int, cause: Case, is_costly: bool) -> str:
        """A mistake that cost nothing gets no advice, since following any might cost something."""
        mostly = f" (most often: {cause.detail})" if cause.detail else ""
        advice = advice_on(cause.code, self.advice) if is_costly else "it needs no change"
        return f"{count:,} of {of:,} {self.unit} {self.happened}{mostly}; {advice}."


WORDINGS = {
    Mistake.UNUSABLE_REPLY: Wording(
        "Unusable replies",
        "replies",
        "held no usable plan",
        'have each reply end with one whole {"actions": […]}',
    ),
    Mistake.DROPPED_ENTRY: Wording(
        "Dropped entries", "entries", "were dropped", "show the exact form of an entry"
    ),
    Mistake.IMPOSSIBLE_ENTRY: Wording(
        "Impossible entries",
        "entries",
        "asked for the impossible",
        "have it check that the crate's landing square and the cog's way round are free",
    ),
    Mistake.BLOCKED_MOVE: Wording(
        "Blocked moves",
        "moves",
        "ran into a wall or a crate that could not move",
        'prefer "push" entries to "moves", and keep "times" to the free squares',
    ),
    Mistake.CUT_PLAN: Wording(
        "Cut plans",
        "turns",
        "ran out of moves before their plan ended",
    ),
    Mistake.WAITING: Wording(
        "Turns mostly spent waiting",
        "turns",
        "were more than half waits",
        "a short plan is filled with waits, so have it send more pushes a turn",
    ),
    Mistake.BACK_AND_FORTH: Wording(
        "Pushing back and forth",
        "pushes",
        "only put the crates back where they had been",
        'have it settle on one plan, and between turns keep it in "notes"',
    ),
    Mistake.WANDERING: Wording(
        "Wandering",
        "levels",
        "fell short through moves that led nowhere",
        'have it settle which crate goes to which mark, and let "push" entries do the walking',
    ),
    Mistake.SLOW_PUSH: Wording(
        "Slow pushes",
        "turns",
        "had a push that came no nearer",
        "have it trace each crate's whole way to its mark, round the walls, before it pushes",
    ),
    Mistake.RENUMBERED: Wording(
        "Numbering the crates afresh",
        "turns",
        "would play much better if the crates were numbered afresh after each entry",
        "tell it that a crate keeps its number for the whole turn, wherever it is pushed",
    ),
    Mistake.OFF_BY_ONE: Wording(
        "Coordinates off by one",
        "turns",
        "would play much better with their coordinates moved by one",
        "tell it that x and y count from 0, and that the outer wall is row 0 and column 0",
    ),
    Mistake.FATAL_DEAD_SQUARE: Wording(
        "Fatal pushes: a dead square",
        "levels",
        "were lost by a push onto a dead square",
        "have it check every square that a crate will land on against the dead squares",
    ),
    Mistake.FATAL_NO_WAY_ROUND: Wording(
        "Fatal pushes: no way round",
        "levels",
        "were lost by a push that left the cog no way round the crate",
        "have it check that the cog can still reach the side that it must push from next",
    ),
    Mistake.FATAL_FROZEN: Wording(
        "Fatal pushes: frozen together",
        "levels",
        "were lost by freezing crates together",
        "unless all are on marks, have it keep crates apart along a wall, and out of 2 × 2 blocks",
    ),
    Mistake.FATAL_TOO_FEW_MARKS: Wording(
        "Fatal pushes: too few marks",
        "levels",
        "were lost by leaving crates fewer marks than they need",
        "a crate cannot leave a straight wall, so have it count that wall's marks first",
    ),
    Mistake.FATAL_IN_THE_WAY: Wording(
        "Fatal pushes: in each other's way",
        "levels",
        "were lost by putting crates in each other's way",
        "have it settle the order of parking first, and keep doorways clear",
    ),
    Mistake.LOST_BOARD: Wording(
        "Turns paid for on a lost board",
        "turns",
        "were played on a board that was already lost",
    ),
}
