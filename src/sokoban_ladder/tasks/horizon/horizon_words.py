"""This module puts a horizon's figures into sentences, for the terminal and the report."""

from collections import Counter

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import PERCENT, Line, mean_text
from sokoban_ladder.tasks.horizon.horizon_summary import FittedSummary, HorizonSummary
from sokoban_ladder.tasks.lead import FEWEST_FOR_ADVICE, Bar
from sokoban_ladder.tasks.result_set import ResultSet

PUSHES = ".1f"  # the format of a horizon
_MANY_UNUSABLE = 0.2  # a larger share of turns with no usable reply gets a caveat
_MANY_ERRORS = 0.1  # and so do more errors than this for each scored answer
_SIZES_LISTED = 5
_ADVICE = {
    Failure.NO_USABLE_REPLY: "have each reply end with its whole answer, in the form asked for",
    Failure.CUT_OFF: "allow more tokens, or ask for less reasoning",
    Failure.BLOCKED_MOVE: "have it write down where the cog and the crates are after each push",
    Failure.IMPOSSIBLE_ENTRY: "have it check each push's landing square, and the cog's way round",
    Failure.FATAL_PUSH: "have it check that every crate can still reach a mark after each push",
    Failure.STOPPED_SHORT: "have it check that every crate ends on a mark",
}  # the other failures are not known to be the player's fault, so they have no advice
_MEANINGS = {
    Failure.NO_USABLE_REPLY: "no moves could be read in its reply",
    Failure.CUT_OFF: "its answer ran out of tokens",
    Failure.BLOCKED_MOVE: "it walked into a wall, or into a crate that cannot move",
    Failure.IMPOSSIBLE_ENTRY: "it asked for a push or a walk that cannot be made",
    Failure.FATAL_PUSH: "it made a push after which no solution is left",
    Failure.STOPPED_SHORT: "its moves ended while the puzzle could still be won",
    Failure.LOST_FROM_START: "the board has no solution, which is not the player's fault",
    Failure.UNDECIDED: "its moves were legal, and the solver cannot say what was wrong",
}


def headline(summary: HorizonSummary) -> str:
    """Return a few sentences that sum up a player's results at solving whole puzzles.

    They say how many pushes ahead it can plan and how many puzzles it solved, with any warning.
    """
    if not summary.solve_rate.of:
        return "It has no answers yet."
    solved = _solved_sentence(summary)
    if isinstance(summary, FittedSummary):
        horizon = _fitted_horizon_sentence(summary)
    else:
        horizon = _horizon_sentence(summary)
    sentences = [solved, horizon] if summary.is_on_other_boards else [horizon, solved]
    if (attempts := len(summary.by_attempt)) > 1:
        sentences.append(
            f"That is by the last of {attempts} attempts, each told of the fault before."
        )
    if summary.is_on_other_boards:
        sentences.append(
            "These are other boards than ours, so the result is not ranked with horizons on ours."
            " On them, blocked moves are forgiven: each is skipped, and the answer goes on."
        )
    if warning := caveat(summary):
        sentences.append(f"But {warning}.")
    return " ".join(sentences)


def _solved_sentence(summary: HorizonSummary) -> str:
    """Return the sentence that says how many puzzles the player solved."""
    solved = summary.solve_rate
    unit = "board" if summary.is_on_other_boards else "puzzle"
    if solved.of > summary.boards:  # some were asked more than once
        boards = counted(summary.boards, unit)
        return f"Of its {solved.of:,} answers to {boards}, it got {solved.count:,.0f} right."
    return f"It solved {solved.count:,.0f} of {counted(solved.of, unit)}."


def _bound(summary: HorizonSummary, pushes: float | None) -> str:
    """Return "or less" or "or more" if a horizon of `pushes` is only a bound, or else "".

    It is a bound if it is the shortest or the longest length that the player answered.
    """
    lengths = summary.by_pushes
    if pushes is None or isinstance(summary, FittedSummary):
        return ""
    if len(lengths) == 1:  # it is both the shortest and the longest, so only the share can tell
        return {0.0: "or less", 1.0: "or more"}.get(lengths[0].solved.mean or 0, "")
    if pushes <= lengths[0].pushes:
        return "or less"
    return "or more" if pushes >= lengths[-1].pushes else ""


def horizon_line(name: str, horizon: Estimate, summary: HorizonSummary, beside: str = "") -> Line:
    """Return the table row for one of a summary's horizons, which may be only a bound.

    No interval reaches past the lengths that were asked, so a bound's has only its other end.
    """
    line = Line.of(name, horizon, PUSHES, beside)
    bound = _bound(summary, horizon.mean)
    if bound:
        line = line._replace(mean=f"{horizon.mean:,.0f} {bound}")
    if horizon.low == horizon.high:
        return line._replace(interval="")
    if horizon.mean not in (horizon.low, horizon.high):
        return line  # missing answers take the interval past the bound
    if bound == "or less":
        return line._replace(interval=f"up to {horizon.high:{PUSHES}}")
    if bound == "or more":
        return line._replace(interval=f"{horizon.low:{PUSHES}} or more")
    return line


def _horizon_sentence(summary: HorizonSummary) -> str:
    """Return a sentence or two that give a player's horizon, or how many pushes ahead it can plan.

    If the horizon is unknown or is only a bound, they say why.
    """
    pushes = summary.horizon.pushes
    if pushes is None:
        return "It has no horizon, because we know the fewest pushes of none of these boards."
    bound = _bound(summary, pushes)
    length = counted(round(pushes), "push", "pushes")
    if summary.fitted_boards < summary.boards:
        known = f"We know the fewest pushes of only {summary.fitted_boards:,} of the boards."
        those = "that board" if summary.fitted_boards == 1 else "all of those"
        if bound:
            did = "failed" if bound == "or less" else "solved"
            return f"{known} It {did} {those}, so its horizon is {length} {bound}."
        return f"{known} On those, its horizon is {_figure_in_words(summary, pushes)}."
    puzzle = "puzzle that it answered" if summary.unfinished or summary.errors else "puzzle"
    if bound == "or less":
        return f"Its horizon is {length} or less, since it failed even the shortest {puzzle}."
    if bound == "or more":
        return f"Its horizon is {length} or more, since it solved even the longest {puzzle}."
    return f"Its horizon is {_figure_in_words(summary, pushes)}."


def _figure_in_words(summary: HorizonSummary, pushes: float) -> str:
    """Return a horizon that is not a bound in words, such as "4.1 pushes"."""
    words = f"{pushes:{PUSHES}} pushes"
    if len(summary.by_pushes) == 1:
        return f"{words}, which says little, because there is no other length to set against it"
    return words


def _fitted_horizon_sentence(summary: FittedSummary) -> str:
    """Return a sentence on how many pushes ahead a player can plan, by an old release's estimate.

    That release found the number by fitting a curve, and the sentence says so.
    """
    release = f"release {summary.fitted_by}"
    if summary.horizon.estimate.place is None:
        return f"It has no horizon, because {release} stored none, and later ones fit no curve."
    opening = f"Its horizon is {mean_text(summary.horizon.estimate, PUSHES)} pushes, as {release}"
    if summary.fitted_answers < summary.puzzles:
        return f"{opening} fitted it to the first {counted(summary.fitted_answers, 'answer')}."
    return f"{opening} fitted it."


def caveat(summary: HorizonSummary) -> str:
    """Return a warning if many replies were unusable or many samples had errors, or else ""."""
    caveats = []
    unusable = summary.fallback_turns
    if unusable.count > _MANY_UNUSABLE * unusable.of:
        share = f"{unusable.mean:.0%} of the replies"
        caveats.append(f"{share} were unusable or cut off, so the figure measures that too")
    errors = summary.errors_by_pushes
    if (failed := sum(errors.values())) > _MANY_ERRORS * summary.puzzles:
        shortest = counted(min(map(int, errors)), "push", "pushes")
        missing = counted(failed, "answer")
        caveats.append(f"errors left {missing} missing, at {shortest} or more, which may bias it")
    return "; and ".join(caveats)


def boards_left_out(results: ResultSet) -> str:
    """Return a sentence that counts the boards of unknown length, or "" if there are none.

    The estimate of how far ahead a player can plan leaves them out. The sentence also gives their
    commonest sizes.
    """
    unknown = results.where(lambda row: row.pushes is None).clusters
    if not unknown:
        return ""
    boards = (answers[0].board.split("|") for answers in unknown.values())
    sizes = Counter(f"{len(rows[0])} × {len(rows)}" for rows in boards)
    commonest = dict(sizes.most_common(_SIZES_LISTED))
    parts = [f"{count} of {size}" for size, count in commonest.items()]
    if others := len(unknown) - sum(commonest.values()):
        parts.append(f"{others} more")
    return (
        f"The horizon leaves out {counted(len(unknown), 'board')} of unknown length"
        f" ({listed(parts)}), whose pushes in puzzles.csv are empty."
        " They count in the share solved."
    )


def failure_title(failure: Failure) -> str:
    """Return the title of the table's row for one kind of failure."""
    return f"First wrong: {failure.words}" if failure in _ADVICE else f"Unsolved: {failure.words}"


def failure_bars(summary: HorizonSummary) -> list[Bar]:
    """Return a bar for each kind of failure, with its share of the failed answers."""
    meanings = dict(_MEANINGS)
    if summary.is_on_other_boards:
        meanings[Failure.BLOCKED_MOVE] += "; that was skipped, but the other moves did not solve it"
    return [
        Bar(
            name=failure.words,
            length=share.count / share.of,
            amount=f"{share.count:,.0f} of {counted(share.of, 'failure')}",
            meaning=meanings[failure],
        )
        for failure, share in summary.failures.items()
    ]


def attempt_bars(summary: HorizonSummary) -> list[Bar]:
    """Return a bar for the share solved by each attempt, or none if only one was allowed."""
    if len(summary.by_attempt) < 2:
        return []
    bars = []
    solved_before = 0.0
    for attempt, share in enumerate(summary.by_attempt, start=1):
        bars.append(
            Bar(
                name=f"Solved by attempt {attempt}",
                length=share.mean or 0,
                amount=mean_text(share, PERCENT),
                meaning=f"{share.count - solved_before:,.0f} on this attempt",
            )
        )
        solved_before = share.count
    return bars


def advice(summary: HorizonSummary) -> str:
    """Return advice on the commonest kind of failure, or "" if there is none to give."""
    counts = [share.count for share in summary.failures.values()]
    if not counts or counts[0] < FEWEST_FOR_ADVICE or counts.count(counts[0]) > 1:
        return ""
    failure = next(iter(summary.failures))
    if failure not in _ADVICE or not summary.takes_advice:
        return ""
    return f"The commonest failure: {failure.words}; {_ADVICE[failure]}."
