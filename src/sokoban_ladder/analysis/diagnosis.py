"""A player's mistakes, ranked by what they cost, each with a sentence and a few boards."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sokoban_ladder.analysis.advice import WORDINGS
from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.mistakes import Mistake, Slip, is_the_players, slips_of, totals_of
from sokoban_ladder.analysis.review import LevelReview, Review
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.score import most_points, score_of
from sokoban_ladder.rules.board import Room, draw

EXAMPLES = 3


class Example(Record):
    """A board where a mistake shows. `link` opens the replay there, if it has a page."""

    episode: str = ""
    level: int
    tick: int
    rows: list[str]
    stuck_crates: list[tuple[int, int]]
    note: str
    weight: float
    link: str | None = None


class Finding(Record):
    """One kind of mistake. It is ranked by `weight`, which is `points` if it costs any."""

    kind: Mistake
    title: str
    count: int
    of: int
    unit: str
    rate: float
    points: float
    weight: float
    moves: float
    details: dict[str, int]
    codes: dict[str, int]  # the same cases, by a name that does not change
    sentence: str
    examples: list[Example]

    @property
    def rate_words(self) -> str:
        return f"{'under 1%' if self.rate < 0.005 else f'{self.rate:.0%}'} of {self.unit}"

    @property
    def cost_words(self) -> str:
        if self.kind is Mistake.LOST_BOARD:
            return f"cost no points, but the requests of {counted(self.count, 'turn')}"
        return f"cost about {counted(round(self.points), 'point')} in all"


class Charge(NamedTuple):
    """A slip with its share of what the level forwent."""

    slip: Slip
    points: float
    weight: float


class Diagnosis:
    """Mistakes added up over levels or episodes. Its size does not grow with their number."""

    def __init__(self) -> None:
        self.totals = Counter[str]()
        self._sums: dict[Mistake, list[float]] = {}
        self._details: dict[Mistake, Counter[str]] = {}
        self._codes: dict[Mistake, Counter[str]] = {}
        self._examples: dict[Mistake, list[Example]] = {}

    def add_level(self, number: int, room: Room, charges: Iterable[Charge]) -> None:
        worst: dict[Mistake, Charge] = {}
        for charge in charges:
            slip = charge.slip
            sums = slip.count, charge.points, charge.weight, slip.moves
            cases = ({str(it): slip.count} if it else {} for it in (slip.detail, slip.code))
            self._add(slip.mistake, sums, *cases)
            if charge.weight > worst.setdefault(slip.mistake, charge).weight:
                worst[slip.mistake] = charge
        for mistake, (slip, _, weight) in worst.items():
            example = Example(
                level=number,
                tick=slip.tick,
                rows=draw(room, slip.position),
                stuck_crates=room.squares(slip.stuck),
                note=slip.note,
                weight=round(weight, 3),
            )
            self._show(mistake, [example])

    def add_findings(
        self, findings: Iterable[Finding], totals: Mapping[str, int], episode: str, page: str | None
    ) -> None:
        self.totals.update(totals)
        for it in findings:
            self._add(it.kind, (it.count, it.points, it.weight, it.moves), it.details, it.codes)
            self._show(it.kind, [_placed(example, episode, page) for example in it.examples])

    def _add(
        self,
        mistake: Mistake,
        sums: Iterable[float],
        details: Mapping[str, int],
        codes: Mapping[str, int],
    ) -> None:
        self._codes.setdefault(mistake, Counter()).update(codes)
        before = self._sums.get(mistake, [0] * 4)
        self._sums[mistake] = [old + new for old, new in zip(before, sums, strict=True)]
        if details:
            merged = self._details.get(mistake, Counter[str]()) + Counter(details)
            self._details[mistake] = Counter(dict(merged.most_common(50)))

    def _show(self, mistake: Mistake, examples: list[Example]) -> None:
        known = [*self._examples.get(mistake, ()), *examples]
        self._examples[mistake] = heapq.nlargest(EXAMPLES, known, lambda it: it.weight)

    @property
    def findings(self) -> list[Finding]:
        found = map(self._finding, self._sums)
        return sorted(found, key=lambda it: (-it.weight, -it.moves, -it.rate, it.kind))

    def _finding(self, mistake: Mistake) -> Finding:
        kind, (count, points, weight, moves) = WORDINGS[mistake], self._sums[mistake]
        details = dict(self._details.get(mistake, Counter()).most_common(3))
        codes = dict(self._codes[mistake].most_common())
        of = max(self.totals[kind.unit], 1)
        return Finding(
            kind=mistake,
            title=kind.title,
            count=int(count),
            of=of,
            unit=kind.unit,
            rate=count / of,
            points=round(points, 3),
            weight=round(weight, 3),
            moves=round(moves, 3),
            details=details,
            codes=codes,
            sentence=kind.sentence(int(count), of, next(iter(details), ""), next(iter(codes), "")),
            examples=self._examples.get(mistake, []),
        )


def _placed(example: Example, episode: str, page: str | None) -> Example:
    link = page and f"{page}#tick={example.tick}&level={example.level}"
    return example.model_copy(update={"episode": episode, "link": link})


def diagnose(review: Review) -> Diagnosis:
    diagnosis = Diagnosis()
    for number, level in enumerate(review.levels, 1):
        if level.grades:
            diagnosis.totals.update(totals_of(level.grades) + Counter(levels=1))
            diagnosis.add_level(number, level.play.level.room, _charges(level))
    return diagnosis


def _charges(review: LevelReview) -> Iterator[Charge]:
    """Share out the points that a level fell short of perfect by."""
    play, budget, lost = review.play, review.step_budget, review.losing_push
    level, slips = play.level, slips_of(play.level.room, review.grades)
    short = most_points(level, review.opt_moves, budget) - score_of([play], budget).total
    forgone = 0 if review.cause is Cause.STOPPED or review.opt_moves > budget else short

    # A push loses nothing that the moves left had not lost already.
    by_a_push = bool(lost) and review.out_of_time is None
    lefts = (push.left for push in reversed(review.pushes) if push.left is not None)
    progress = review.opt_moves * (1 - next(lefts, level.opt_pushes) / level.opt_pushes)
    spent = lost.tick.number - play.turns[0].ticks[0].number if lost else play.moves
    if play.outcome is not Outcome.SOLVED and forgone and not by_a_push:
        outages = sum(len(turn.ticks) for turn in play.turns if not is_the_players(turn))
        slips += _wandering(review.grades[-1], spent - progress - outages, slips)
    for charge in _shared_out(forgone, slips, spent - progress, by_a_push):
        if charge.slip.mistake is Mistake.LOST_BOARD:  # no points, but this share of the level
            share = len(play.turns[-1].ticks) / budget
            yield charge._replace(weight=by_a_push * forgone * share)
        else:
            yield charge


def diagnose_turn(grade: Grade, most: int) -> Diagnosis:
    """The mistakes of a turn that stands alone, in which a reply could have earned `most`."""
    slips, forgone = slips_of(grade.room, [grade]), most - grade.points
    wasted, by_a_push = len(grade.executed) * forgone / max(1, most), grade.points < 0
    if most and not grade.points:
        slips += _wandering(grade, wasted, slips)
    diagnosis = Diagnosis()
    diagnosis.totals.update(totals_of([grade]) + Counter(levels=1))
    diagnosis.add_level(1, grade.room, _shared_out(forgone, slips, wasted, by_a_push))
    return diagnosis


def _wandering(last: Grade, wasted: float, slips: list[Slip]) -> list[Slip]:
    """The wasted moves that no other mistake explains, if they are a fair part."""
    moves, end = wasted - sum(slip.moves for slip in slips), last.turn.ticks[-1]
    if 4 * moves < wasted or moves < 1:
        return []
    note = f"about {moves:.0f} moves came no nearer"
    return [Slip(Mistake.WANDERING, end.number, end.after, note, moves=moves)]


def _shared_out(
    forgone: float, slips: list[Slip], wasted: float, by_a_push: bool
) -> Iterator[Charge]:
    wasted = max(1, wasted, sum(slip.moves for slip in slips))
    for slip in slips:
        points = forgone * (slip.loses_level if by_a_push else slip.moves / wasted)
        yield Charge(slip, points, points)
