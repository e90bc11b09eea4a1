"""A player's mistakes, ranked by what they cost, each with a sentence and a few boards."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from sokoban_ladder.analysis.advice import WORDINGS, commonest_cause
from sokoban_ladder.analysis.charges import Charge, charges_of_level, charges_of_turn, shortfall
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.mistakes import Mistake, totals_of
from sokoban_ladder.analysis.review import Review
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.room import Room, draw

EXAMPLES = 3
_MOST_DETAILS = 50
# Their boards are from before the turn, and so of the last tick of the turn before.
_OF_A_WHOLE_TURN = (
    *(Mistake.UNUSABLE_REPLY, Mistake.LOST_BOARD, Mistake.RENUMBERED, Mistake.OFF_BY_ONE),
    *(Mistake.DROPPED_ENTRY, Mistake.IMPOSSIBLE_ENTRY),
)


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

    @property
    def folder(self) -> str:
        """That of its episode or puzzle, from where `link` starts."""
        page, _, puzzle = (self.link or "").partition("#")[0].partition("?task=")
        return str(PurePosixPath(page).parent / (puzzle and f"puzzles/{puzzle}"))


class Finding(Record):
    """A finding is one kind of mistake, with its examples. It is ranked by its `points`."""

    kind: Mistake
    title: str
    count: int
    of: int
    unit: str
    rate: float
    points: float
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
        if self.kind is Mistake.UNUSABLE_REPLY and self.moves and not self.points:
            return "cost no points, but only because its other replies earned none"
        if self.points < 1:
            return "cost under 1 point" if self.points else "cost no points"
        return f"cost about {counted(round(self.points), 'point')} in all"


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
            sums = slip.count, charge.points, slip.moves
            details = Counter(case.detail for case in slip.cases if case.detail)
            codes = Counter(str(case.code) for case in slip.cases if case.code)
            self._add(slip.mistake, sums, details, codes)
            if charge.points > worst.setdefault(slip.mistake, charge).points:
                worst[slip.mistake] = charge
        for mistake, (slip, weight) in worst.items():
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
            self._add(it.kind, (it.count, it.points, it.moves), it.details, it.codes)
            self._show(
                it.kind, [_placed(example, it.kind, episode, page) for example in it.examples]
            )

    def _add(
        self,
        mistake: Mistake,
        sums: Iterable[float],
        details: Mapping[str, int],
        codes: Mapping[str, int],
    ) -> None:
        self._codes.setdefault(mistake, Counter()).update(codes)
        before = self._sums.get(mistake, [0] * 3)
        self._sums[mistake] = [old + new for old, new in zip(before, sums, strict=True)]
        if details:
            merged = self._details.get(mistake, Counter[str]()) + Counter(details)
            self._details[mistake] = Counter(dict(merged.most_common(_MOST_DETAILS)))

    def _show(self, mistake: Mistake, examples: list[Example]) -> None:
        known = [*self._examples.get(mistake, ()), *examples]
        self._examples[mistake] = heapq.nlargest(EXAMPLES, known, lambda it: it.weight)

    @property
    def findings(self) -> list[Finding]:
        found = map(self._finding, self._sums)
        return sorted(found, key=lambda it: (-it.points, -it.moves, -it.rate, it.kind))

    @property
    def unexplained(self) -> float:
        """The points short of the most that no mistake accounts for."""
        return round(max(0, self.totals["forgone"] - sum(it.points for it in self.findings)), 3)

    def worth(self, mistake: str) -> float:
        """A puzzle with no usable reply is charged its most, but would earn as the others did."""
        if mistake == Mistake.UNUSABLE_REPLY and self.totals["possible"]:
            return max(0, self.totals["earned"]) / self.totals["possible"]
        return 1

    def _finding(self, mistake: Mistake) -> Finding:
        kind, (count, points, moves) = WORDINGS[mistake], self._sums[mistake]
        points *= self.worth(mistake)
        details = dict(self._details.get(mistake, Counter()).most_common())
        codes = dict(self._codes[mistake].most_common())
        # A turn with no reply is never harmless, even for a player whose replies earn nothing.
        is_costly = round(points, 3) > 0 or (mistake is Mistake.UNUSABLE_REPLY and moves > 0)
        of = max(self.totals[kind.unit], 1)
        return Finding(
            kind=mistake,
            title=kind.title,
            count=int(count),
            of=of,
            unit=kind.unit,
            rate=count / of,
            points=round(points, 3),
            moves=round(moves, 3),
            details=details,
            codes=codes,
            sentence=kind.sentence(
                int(count), of, commonest_cause(mistake, details, codes), is_costly
            ),
            examples=self._examples.get(mistake, []),
        )


def _placed(example: Example, mistake: Mistake, episode: str, page: str | None) -> Example:
    link = page and f"{page}#tick={example.tick}&level={example.level}"
    if link and mistake in _OF_A_WHOLE_TURN:
        link += "&turn=next"
    return example.model_copy(update={"episode": episode, "link": link})


def diagnose(review: Review) -> Diagnosis:
    diagnosis = Diagnosis()
    for number, level in enumerate(review.levels, 1):
        if level.grades:
            diagnosis.totals.update(totals_of(level.grades), levels=1, forgone=shortfall(level))
            diagnosis.add_level(number, level.play.level.room, charges_of_level(level))
    return diagnosis


def diagnose_turn(grade: Grade, most: int) -> Diagnosis:
    """The mistakes of a turn that stands alone, in which a reply could have earned `most`."""
    diagnosis = Diagnosis()
    diagnosis.totals.update(totals_of([grade]), levels=1, forgone=most - grade.points)
    if grade.usable:
        diagnosis.totals.update(earned=grade.points, possible=most)
    diagnosis.add_level(1, grade.room, charges_of_turn(grade, most))
    return diagnosis


def unexplained_words(points: float) -> str:
    return (
        f"Left unexplained: about {counted(round(points), 'point')} short of the most,"
        " which mending these mistakes alone would not gain."
    ) * (points >= 1)
