"""This module adds up a player's mistakes, and ranks them by the points that they cost."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sokoban_ladder.analysis.advice import WORDINGS, commonest_cause
from sokoban_ladder.analysis.charges import Charge, charges_of_level, charges_of_turn, shortfall
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.mistakes import Mistake
from sokoban_ladder.analysis.review import Review
from sokoban_ladder.analysis.slips import totals_of
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.room import Room, draw

EXAMPLES = 3
_MOST_DETAILS = 50
# An example of these mistakes shows the board before its turn, at the previous turn's last tick.
_OF_A_WHOLE_TURN = (
    Mistake.UNUSABLE_REPLY,
    Mistake.LOST_BOARD,
    Mistake.RENUMBERED,
    Mistake.OFF_BY_ONE,
    Mistake.DROPPED_ENTRY,
    Mistake.IMPOSSIBLE_ENTRY,
)


class Example(Record):
    """An `Example` is a board from a played game that illustrates one of the player's mistakes.

    `weight` is the points that the mistake cost there. `link` opens the game's replay at that
    board, if the replay has a web page.
    """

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
        """Return the directory of the episode or puzzle in which this example mistake was made.

        The path is derived from `link`, the relative URL of the replay page. Both are relative to
        the same directory.
        """
        address, _, _ = (self.link or "").partition("#")
        page, _, puzzle = address.partition("?task=")
        folder = PurePosixPath(page).parent
        return str(folder / f"puzzles/{puzzle}" if puzzle else folder)


class Finding(Record):
    """A `Finding` sums up one kind of a player's mistakes: how often, at what cost, and examples.

    Reports rank findings by `points`, the points that the mistake cost in all.
    """

    kind: Mistake
    title: str
    count: int
    of: int  # how many of `unit` there were in all
    unit: str
    rate: float
    points: float  # what the mistake cost in all
    moves: float  # how many moves it wasted
    details: dict[str, int]  # the number of cases, by their cause in words
    codes: dict[str, int]  # the same cases, by a name that does not change
    sentence: str
    examples: list[Example]

    @property
    def rate_words(self) -> str:
        """Return how often the mistake was made, as in "12% of turns", for a reader."""
        rate = "under 1%" if self.rate < 0.005 else f"{self.rate:.0%}"
        return f"{rate} of {self.unit}"

    @property
    def cost_words(self) -> str:
        """Return a phrase that says what the mistake cost."""
        if self.kind is Mistake.LOST_BOARD:
            return f"cost no points, but the requests of {counted(self.count, 'turn')}"
        if self.kind is Mistake.UNUSABLE_REPLY and self.moves and not self.points:
            return "cost no points, but only because its other replies earned none"
        if self.points < 1:
            return "cost under 1 point" if self.points else "cost no points"
        return f"cost about {counted(round(self.points), 'point')} in all"


@dataclass
class _Tally:
    """A `_Tally` adds up the occurrences of one kind of mistake, and keeps its worst examples."""

    count: int = 0
    points: float = 0
    moves: float = 0
    details: Counter[str] = field(default_factory=Counter)
    codes: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)

    def add(
        self,
        *,
        count: int,
        points: float,
        moves: float,
        details: Mapping[str, int],
        codes: Mapping[str, int],
    ) -> None:
        self.count += count
        self.points += points
        self.moves += moves
        self.codes.update(codes)
        if details:
            merged = self.details + Counter(details)
            self.details = Counter(dict(merged.most_common(_MOST_DETAILS)))

    def offer(self, examples: list[Example]) -> None:
        """Add `examples` to those already held, and keep the few with the greatest `weight`."""
        candidates = self.examples + examples
        self.examples = heapq.nlargest(EXAMPLES, candidates, key=lambda example: example.weight)


class Diagnosis:
    """A `Diagnosis` adds up a player's mistakes over many levels or episodes, in bounded memory.

    `totals` counts the turns, moves and so on, from which the rates of mistakes are computed.
    `totals["forgone"]` is the points that the player missed. For one-turn puzzles that got a usable
    reply, `totals["earned"]` is the points scored and `totals["possible"]` is the maximum.

    The findings give advice on the player's prompt, unless `advises` is false.
    """

    def __init__(self, advises: bool = True) -> None:
        self._advises = advises
        self.totals = Counter[str]()
        self._tallies = defaultdict[Mistake, _Tally](_Tally)

    def add_level(self, number: int, room: Room, charges: Iterable[Charge]) -> None:
        """Add the mistakes made on level `number`, which `charges` lists with their costs.

        The costliest mistake of each kind may be kept as an example to show in reports.
        """
        costliest: dict[Mistake, Charge] = {}
        for charge in charges:
            slip = charge.slip
            self._tallies[slip.mistake].add(
                count=slip.count,
                points=charge.points,
                moves=slip.moves,
                details=Counter(case.detail for case in slip.cases if case.detail),
                codes=Counter(str(case.code) for case in slip.cases if case.code),
            )
            if slip.mistake not in costliest or charge.points > costliest[slip.mistake].points:
                costliest[slip.mistake] = charge
        for mistake, (slip, points) in costliest.items():
            example = Example(
                level=number,
                tick=slip.tick,
                rows=draw(room, slip.position),
                stuck_crates=room.squares(slip.stuck),
                note=slip.note,
                weight=round(points, 3),
            )
            self._tallies[mistake].offer([example])

    def add_findings(
        self, findings: Iterable[Finding], totals: Mapping[str, int], episode: str, page: str | None
    ) -> None:
        """Add the saved summary of the mistakes made in one episode or puzzle.

        `findings` has one item for each kind of mistake, and `totals` counts the turns, moves and
        so on. The example boards are labelled with the name `episode`, and link to the replay at
        `page`.
        """
        self.totals.update(totals)
        for finding in findings:
            tally = self._tallies[finding.kind]
            tally.add(
                count=finding.count,
                points=finding.points,
                moves=finding.moves,
                details=finding.details,
                codes=finding.codes,
            )
            tally.offer(
                [_linked(example, finding.kind, episode, page) for example in finding.examples]
            )

    @property
    def findings(self) -> list[Finding]:
        """Return a summary of each kind of mistake that the player made, the costliest first."""
        return sorted(
            map(self._finding, self._tallies),
            key=lambda finding: (-finding.points, -finding.moves, -finding.rate, finding.kind),
        )

    @property
    def unexplained(self) -> float:
        """Return the lost points that no mistake accounts for."""
        explained = sum(finding.points for finding in self.findings)
        return round(max(0, self.totals["forgone"] - explained), 3)

    def worth(self, mistake: str) -> float:
        """Return the fraction of lost points that avoiding `mistake` would likely win back.

        Only the points lost to that mistake count. The result is 1 for every mistake except an
        unusable reply, such as one that cannot be parsed. That loses all of a puzzle's points, but
        a usable reply would probably have earned only some. For example, the result is 0.6 if the
        player's usable replies earned 60% of their possible points.
        """
        if mistake == Mistake.UNUSABLE_REPLY and self.totals["possible"]:
            return max(0, self.totals["earned"]) / self.totals["possible"]
        return 1

    def _finding(self, mistake: Mistake) -> Finding:
        wording = WORDINGS[mistake]
        tally = self._tallies[mistake]
        points = round(tally.points * self.worth(mistake), 3)
        details = dict(tally.details.most_common())
        codes = dict(tally.codes.most_common())
        cause = commonest_cause(mistake, details=details, codes=codes)
        # A turn with no reply is never harmless, even for a player whose replies earn nothing.
        is_costly = points > 0 or (mistake is Mistake.UNUSABLE_REPLY and tally.moves > 0)
        total = max(self.totals[wording.unit], 1)
        return Finding(
            kind=mistake,
            title=wording.title,
            count=tally.count,
            of=total,
            unit=wording.unit,
            rate=tally.count / total,
            points=points,
            moves=round(tally.moves, 3),
            details=details,
            codes=codes,
            sentence=wording.sentence(
                tally.count, of=total, cause=cause, is_costly=is_costly, advises=self._advises
            ),
            examples=tally.examples,
        )


def _linked(example: Example, mistake: Mistake, episode: str, page: str | None) -> Example:
    """Return a copy of a mistake's example board, with its episode's name and a link added.

    The link opens the replay at the URL `page`, at the moment of the mistake.
    """
    link = f"{page}#tick={example.tick}&level={example.level}" if page else page
    if link and mistake in _OF_A_WHOLE_TURN:
        link += "&turn=next"
    return example.model_copy(update={"episode": episode, "link": link})


def diagnose(review: Review) -> Diagnosis:
    """Return a tally of the mistakes in a reviewed episode, with the points that they cost."""
    diagnosis = Diagnosis()
    for number, level in enumerate(review.levels, 1):
        if level.grades:
            diagnosis.totals.update(totals_of(level.grades), levels=1, forgone=shortfall(level))
            diagnosis.add_level(number, level.play.level.room, charges_of_level(level))
    return diagnosis


def diagnose_turn(grade: Grade, most: int) -> Diagnosis:
    """Return a tally of the mistakes in the reply to a one-turn puzzle, and the points lost.

    `grade` holds the played turn with a verdict on each push. `most` is the best possible score.
    """
    diagnosis = Diagnosis()
    diagnosis.totals.update(totals_of([grade]), levels=1, forgone=most - grade.points)
    if grade.usable:
        diagnosis.totals.update(earned=grade.points, possible=most)
    diagnosis.add_level(1, grade.room, charges_of_turn(grade, most))
    return diagnosis


def unexplained_words(points: float) -> str:
    """Return a sentence that says how many lost points no known mistake explains.

    `points` is that number. Return "" if it is under 1.
    """
    if points < 1:
        return ""
    return (
        f"Left unexplained: about {counted(round(points), 'point')} short of the most,"
        " which mending these mistakes alone would not gain."
    )
