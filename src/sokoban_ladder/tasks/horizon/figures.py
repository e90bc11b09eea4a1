"""A horizon's figures, and their words."""

from collections.abc import Iterator
from typing import Literal, Self

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import Line, mean_text
from sokoban_ladder.tasks.horizon.puzzles import OTHER_BOARDS
from sokoban_ladder.tasks.summary import Summary

PUSHES = ".1f"
_MANY_UNUSABLE = 0.2
_ADVICE = {
    Failure.NO_USABLE_REPLY: "have each reply end with its whole answer, in the form asked for",
    Failure.CUT_OFF: "allow more tokens, or ask for less reasoning",
    Failure.BLOCKED_MOVE: "have it write down where the cog and the crates are after each push",
    Failure.IMPOSSIBLE_ENTRY: "have it check each push's landing square, and the cog's way round",
    Failure.FATAL_PUSH: "have it check that every crate can still reach a mark after each push",
    Failure.STOPPED_SHORT: "have it check that every crate ends on a mark",
}


class Horizon(Record):
    """If the answers bound it on one side only, `pushes` and the other bound are None."""

    pushes: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        return cls(pushes=estimate.mean, low=estimate.low, high=estimate.high)

    @property
    def estimate(self) -> Estimate:
        return Estimate(mean=self.pushes, low=self.low, high=self.high)


class AtLength(Record):
    """The share of the answers of one length that solved, and the fitted curve there."""

    pushes: int
    solved: Share
    fitted: float


class HorizonFigures(Record):
    """One player's curve."""

    horizon: Horizon
    slope: float | None
    by_pushes: list[AtLength]


class HorizonSummary(Summary, HorizonFigures):
    """A horizon's figures. `puzzles` counts the graded answers, and `boards` their boards."""

    format: Literal["sokoban-ladder/horizon-summary"] = "sokoban-ladder/horizon-summary"
    seed: int | None
    puzzle_set: str
    puzzles: int
    boards: int
    fitted_boards: int  # those whose fewest pushes are known
    solve_rate: Share
    failures: dict[Failure, Share]
    baselines: dict[str, HorizonFigures]
    collection: Coverage | None

    @property
    def played(self) -> str:
        if self.boards == self.puzzles:
            return counted(self.puzzles, "puzzle")
        return f"{counted(self.puzzles, 'answer')} to {counted(self.boards, 'board')}"

    def result_lines(self) -> Iterator[Line]:
        beside = ", ".join(
            f"{who} {mean_text(it.horizon.estimate, PUSHES)}" for who, it in self.baselines.items()
        )
        yield Line.of("Horizon, in pushes", self.horizon.estimate, PUSHES, beside)
        yield Line.of("Solved", self.solve_rate)

    def cause_lines(self) -> Iterator[Line]:
        for failure, share in self.failures.items():
            of = f"{share.count:,.0f} of {counted(share.of, 'failure')}"
            yield Line.of(f"First wrong: {failure.words}", share, beside=of)

    def headline(self) -> str:
        found = self.horizon
        if found.pushes is not None:
            told = f"Its horizon is {found.pushes:{PUSHES}} pushes: it solves half of such puzzles."
        elif found.low or found.high:
            told = f"Its horizon is {mean_text(found.estimate, PUSHES)} pushes."
        else:
            told = "There are too few answers to bound its horizon."
        if self.puzzle_set.startswith(OTHER_BOARDS):
            boards = counted(self.fitted_boards, "board")
            fitted = f"{told} That is fitted on the {boards} whose fewest pushes we know."
            if not self.fitted_boards:
                fitted = "It has no horizon: we know the fewest pushes of 0 of these boards."
            told = f"It solved {self.solve_rate.count:,.0f} of {self.played}. {fitted}"
        if caveat := self.caveat():
            told += f" But {caveat}."
        if self.puzzle_set.startswith(OTHER_BOARDS):
            told += " This is on other boards than ours, and is not ranked with horizons on ours."
        return told

    def caveat(self) -> str:
        unusable = self.fallback_turns
        if unusable.count <= _MANY_UNUSABLE * unusable.of:
            return ""
        share = f"{unusable.mean:.0%} of the replies"
        return f"{share} were unusable or cut off, so the figure measures that too"

    def notes(self) -> list[str]:
        left_out = self.collection and self.collection.left_out
        notes = [self.collection.sentence] if self.collection and left_out else []
        return notes + [
            f"The commonest failure: {it.words}; {_ADVICE[it]}." for it in [*self.failures][:1]
        ]
