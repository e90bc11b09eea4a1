"""This module says what a ranking shows: who is best, and which player to buy at each cost.

A rank orders the scores as they fell. Only a verdict shows that one player beats another, so every
claim of that kind rests on the verdicts. The lack of a verdict is never a reason to buy a player.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import in_a_sentence
from sokoban_ladder.experiments.standings import Standing
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.tasks.display import mean_text

_MOST_NAMED = 3  # more players than this are only counted
_FEWEST_FOR_BUYS = 10  # puzzles or episodes; on fewer, the best buys would be mostly luck
_NEAR = 0.8  # a score comes near the best if it is at least this share of it


class Takeaway(NamedTuple):
    """A `Takeaway` is what a comparison leads with, in the terminal and on its page."""

    headline: str
    details: list[str]
    buying: str = ""  # what the best result costs, and who comes near it for less


def takeaway_of(board: Leaderboard) -> Takeaway:
    """Return a few sentences that say what a leaderboard shows."""
    first, *others = board.ranking
    if not others:
        return Takeaway(f"{_name(first)} is the only player that can be ranked.", details=[])
    if len(others) == 1:
        (pair,) = board.comparisons
        headline, *more = pair.sentences
        size = f"The difference is {pair.size}; {pair.basis}."
        if pair.ratio and pair.ratio.mean and any(row.bound for row in board.ranking):
            size += " A horizon here is only a bound, so the true ratio may differ."
        return Takeaway(headline, details=[size, *more])
    return Takeaway(_headline(board), details=list(_details(board)), buying=_buying(board))


def _headline(board: Leaderboard) -> str:
    """Return the sentence that says who ranks first among many, and whom it is shown to beat."""
    first, *others = board.ranking
    beaten = len(first.better_than)
    if beaten == len(others):
        everyone = "both" if beaten == 2 else f"all {beaten:,}"
        return f"{_name(first)} is best: it is shown to beat {everyone} others."
    if not any(standing.better_than for standing in board.ranking):
        return f"None of the {len(board.ranking):,} players is shown to beat another."
    place = "ranks first"
    if tied := [other for other in others if other.rank == 1]:
        rivals = _named(tied) if len(tied) <= _MOST_NAMED else f"{len(tied):,} others"
        place = f"shares first place with {rivals}"
    whom = f"{beaten or 'none'} of the {len(others):,} others"
    return f"{_name(first)} {place}, and is shown to beat {whom}."


def _details(board: Leaderboard) -> Iterator[str]:
    """Yield sentences on whom the first of many players is not shown to beat, and any warning."""
    first, *others = board.ranking
    close = [other for other in others if board.verdict(first, other) == "cannot tell"]
    decided = sum(len(standing.better_than) for standing in board.ranking)
    if not decided:
        yield f"Their order may be luck. More {board.task.unit}s could tell them apart."
    elif close:
        yield f"It cannot be told apart from {_named(close)}."
    if better := [other for other in others if board.verdict(first, other) == "worse"]:
        yield f"On all that each pair shares, it is shown to be worse than {_named(better)}."
    if (wins := _wins_by_part(board, first)).total():
        counts = listed(f"{count:,} in “{part}”" for part, count in wins.items())
        yield f"Skill by skill, {_name(first)} is shown to beat {counts}."
    if caveat := FolderWords(board.folder_at(first.folder)).caveat:
        yield f"For {_name(first)}, {caveat}."
    tally = f"Of the {len(board.comparisons):,} pairs, {decided or 'none'} can be told apart."
    if board.shared:
        tally += " The more pairs there are, the more evidence each verdict needs."
    yield tally


def _wins_by_part(board: Leaderboard, player: Standing) -> Counter[str]:
    """Return how many others a player is shown to beat in each part of the task, if it has any."""
    wins = Counter[str]()
    for pair in board.comparisons:
        if player.folder in (pair.baseline, pair.candidate):
            winning = "better" if player.folder == pair.candidate else "worse"
            for part, verdict in pair.part_verdicts.items():
                wins[part] += int(verdict == winning)
    return wins


def _name(standing: Standing) -> str:
    return in_a_sentence(standing.name)


def _named(standings: Sequence[Standing]) -> str:
    """Return a few players' names, or the number of many."""
    if len(standings) > _MOST_NAMED:
        return f"{len(standings):,} of them"
    return listed(map(_name, standings))


def priced(board: Leaderboard) -> list[Standing]:
    """Return the players whose costs can be set side by side, the cheapest first.

    An estimate may be far too low, as when thinking is hidden, so it counts as unknown.
    """
    if not board.shared:  # each paid for other puzzles
        return []
    known = [row for row in board.ranking if row.dollars is not None and not row.dollars_estimated]
    return sorted(known, key=lambda standing: standing.dollars or 0)


def best_buys(board: Leaderboard) -> list[Standing]:
    """Return the players that scored more than every cheaper one, the cheapest first.

    The list is empty unless at least two players have a known cost, on more than a few samples. A
    player that scored nothing is no buy at any cost.
    """
    players = priced(board)
    if len(players) < 2 or _has_few_samples(board):
        return []
    buys: list[Standing] = []
    for player in players:
        if player.score > (buys[-1].score if buys else 0):
            buys.append(player)
    return buys


def _has_few_samples(board: Leaderboard) -> bool:
    return len(board.shared) < _FEWEST_FOR_BUYS * board.task.questions_each


def _buying(board: Leaderboard) -> str:
    """Return sentences on what the best result costs, and on the cheapest that comes near it."""
    buys = best_buys(board)
    if not buys:
        return _why_no_best_buy(board)
    if not any(standing.better_than for standing in board.ranking):
        return ""  # the order may be luck, as the headline says
    top = buys[-1]
    best = "The best result"
    if top.rank > 1:
        best += " with a known cost"
    text = f"{best} is {_score_and_cost(board, top)} for each {board.task.unit}, by {_name(top)}."
    near = next(buy for buy in buys if buy.score >= _NEAR * top.score)
    if near is top:
        text += f" No cheaper player scored {_NEAR:.0%} as much."
    else:
        text += (
            f" The cheapest player that scored at least {_NEAR:.0%} as much is {_name(near)}:"
            f" {_score_and_cost(board, near)}."
        )
    if len(priced(board)) < len(board.ranking):
        text += " Only players with a known cost are counted."
    return text


def _why_no_best_buy(board: Leaderboard) -> str:
    """Return a sentence on why no player is named as a best buy, or "" if nobody would ask."""
    if not board.shared or all(row.player_kind == "scripted" for row in board.ranking):
        return ""
    known = len(priced(board))
    if known < 2:
        whose = "only one player's" if known else "no player's"
        why = f"{whose} cost is known"
        if any(row.dollars is None and row.player_kind != "scripted" for row in board.ranking):
            why += ". A run's --price gives a model's prices"
    elif _has_few_samples(board):
        why = f"the players share fewer than {counted(_FEWEST_FOR_BUYS, board.task.unit)}"
    else:
        why = "no player with a known cost scored anything"
    return f"No best buy is named, because {why}."


def _score_and_cost(board: Leaderboard, standing: Standing) -> str:
    """Return a phrase such as "32 of 64 solved at $0.02"."""
    metric = board.task.ranking
    score = f"{metric.words} {mean_text(standing.result, metric.style)}"
    if standing.solved:
        score = f"{standing.solved.count:,.0f} of {standing.solved.of + standing.missing:,} solved"
    if standing.missing:
        score += f" ({counted(standing.missing, 'answer')} missing)"
    return f"{score} at {dollars_text(standing.dollars)}"
