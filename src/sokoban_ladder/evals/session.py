"""What `evaluate` and `exam` share: play what a folder lacks, and keep its findings true."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypedDict, TypeVar

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.progress import progress
from sokoban_ladder.evals.claiming import claimed, folder_for
from sokoban_ladder.evals.figures import FolderFigures
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.metrics import sample_of, scale_of
from sokoban_ladder.evals.playing import Sitting, Throttle
from sokoban_ladder.evals.records import Tasks
from sokoban_ladder.evals.report import write_report
from sokoban_ladder.evals.sample import Sample
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.evals.spending import Forecast, forecast, price_of, spent_in
from sokoban_ladder.evals.tables import write_tables
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.budget import Account, Budget
from sokoban_ladder.models.prices import Price
from sokoban_ladder.policies.base import Entrant

SUMMARY, REPORT = "summary.json", "report.html"

Summary = TypeVar("Summary", bound=FolderFigures)


@dataclass(frozen=True)
class Findings(Generic[Summary]):
    """A folder's tasks, also those of earlier calls. `stopped` says why some are missing."""

    summary: Summary = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


class SessionOptions(TypedDict, total=False):
    """The arguments that change no result."""

    out: str | PathLike[str] | None
    label: str | None
    concurrency: int | None
    ray: str | None
    max_total_tokens: int | None
    max_dollars: float | None
    price: str | tuple[float, float] | None
    requests_per_minute: int | None
    on_end: Callable[[Findings[Any]], None]  # told of the findings, however play ended


@dataclass
class Session(Generic[Summary]):
    """One call's work. `summarize` gives a sample's figures, and is told if they are stale."""

    entrant: Entrant
    tasks: Tasks
    settings: Settings
    summarize: Callable[[Sample, bool], Summary]
    options: Mapping[str, Any]
    collection: Coverage | None = None

    def forecast(self) -> Forecast:
        """What is still to spend. Nothing is sent or written."""
        folder = folder_for(Path(self.options["out"]), self.settings, self.tasks)
        return forecast(self.entrant, folder.missing(self.tasks), folder, self._price(folder))

    def _price(self, folder: Folder) -> Price | None:
        return price_of(self.options.get("price"), folder.ledger.price)

    async def run(self) -> Findings[Summary]:
        throttle = Throttle(**{name: self.options.get(name) for name in Throttle._fields})
        throttle.check(self.entrant)
        budget = throttle.budget()
        out = self.options.get("out")
        with nullcontext(out) if out is not None else TemporaryDirectory() as path:
            price = self._price(folder_for(Path(path), self.settings, self.tasks))
            listed = self.entrant.price()
            with claimed(
                Path(path), self.settings, self.tasks, price, listed, self.collection
            ) as folder:
                account = budget.account(price, spent_in(folder), answered=folder.holds_work())
                try:
                    await self._play(folder, account, throttle)
                except BaseException:
                    with suppress(InputError):  # a full disk must not hide what went wrong first
                        self._conclude(folder, budget)
                    raise
                return self._conclude(folder, budget)

    async def _play(self, folder: Folder, account: Account, throttle: Throttle) -> None:
        if left := folder.missing(self.tasks):
            self._write(sample_of(folder), stale=True)  # it stands if this process is killed
            with progress(f"{self.settings.unit.capitalize()}s", len(left)) as advance:
                await Sitting(folder, self.entrant, account, advance).play(left, throttle)

    def _write(self, sample: Sample, stale: bool) -> Summary:
        figures, path = self.summarize(sample, stale), sample.folder.path
        if self.options.get("out") is not None:
            write_tables(sample.folder, path)
            write_report(path / REPORT, sample.folder, figures)
            write_whole(path / SUMMARY, figures.model_dump_json(indent=2) + "\n", replace=True)
        return figures

    def _conclude(self, folder: Folder, budget: Budget) -> Findings[Summary]:
        sample = sample_of(folder)
        values, done = sample[scale_of(sample, sample.keys).metric].counts, set(sample.keys)
        findings = Findings(
            self._write(sample, stale=False),
            dict(zip(sample.keys, map(int, values), strict=True)),
            sample.errors,
            None if all(task.key in done for task in self.tasks) else budget.closed_because,
            None if self.options.get("out") is None else folder.path,
        )
        if on_end := self.options.get("on_end"):
            on_end(findings)
        return findings
