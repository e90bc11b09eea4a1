"""A folder as it stands: its measurements, its summary, and what they lack."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import Analysis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import spans
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Folder, number_in
from sokoban_ladder.policies.base import UNKNOWABLE
from sokoban_ladder.runs.files import PAGE, REPLAY
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.stats.intervals import linearized, mean_of
from sokoban_ladder.tasks.measurements import LATENCY, MISSES, Measurements
from sokoban_ladder.tasks.records import ErrorRecord, PuzzleRecord
from sokoban_ladder.tasks.summary import SharedFigures, Summary


class Snapshot:
    """A folder's results, read once. They are `stale` if a command is about to add to them."""

    def __init__(self, folder: Folder, stale: bool = False) -> None:
        self.folder, self.stale = folder, stale
        self.path, self.settings, self.kind = folder.path, folder.settings, folder.kind
        self.played: Callable[[str], Any] = folder.played
        self.pairing = self.kind.pairing(self.settings)
        self.collection = folder.asked.collection
        self.measured = Measurements(self.kind.metrics)
        for key, record, usage in folder.entries():
            self.measured.add(key, record, usage, f"{self.kind.unit}s/{key}")

    @cached_property
    def summary(self) -> Summary:
        settings, asked, found = self.settings, self.folder.asked, self.measured
        usage = found.usage
        is_counted = usage.tokens or not usage.requests  # an agent need not say
        is_untimed = settings.player_kind == "outside"
        misses = {miss: found.share(metric) for miss, metric in MISSES.items()}
        shared = SharedFigures(
            policy=settings.policy,
            player_kind=settings.player_kind,
            variant=settings.variant,
            hide=settings.hide,
            board=settings.board,
            reply=settings.reply,
            turns=settings.turns,
            league=bool(settings.model and settings.model.league),
            fallback=settings.fallback,
            stale=self.stale,
            errors=len(found.errors),
            unfinished=len(found.unfinished),
            unfinished_numbers=_numbers(found.unfinished),
            error_causes=Counter(found.errors.values()),
            unusable_replies={miss: share for miss, share in misses.items() if share.count},
            requests=usage.requests,
            wasted_requests=usage.wasted,
            uncounted_requests=usage.uncounted,
            unreported_requests=usage.unreported,
            total_tokens=usage.charged_tokens if is_counted else None,
            input_tokens=usage.input_tokens if is_counted else None,
            output_tokens=usage.charged_output_tokens if is_counted else None,
            thinking_tokens=usage.thinking_tokens,
            price=asked.price or asked.listed_price,
            dollars=usage.dollars(asked.price),
            latency_ms=mean_of([] if is_untimed else linearized(*found[LATENCY])),
            diagnosis=found.diagnosis.findings,
            unexplained=found.diagnosis.unexplained,
        )
        summary: Summary = self.kind.summarize(shared, self)
        return summary

    @property
    def conditions(self) -> str:
        settings, parts = self.settings, [self.kind.describe(self.settings)]
        parts += [f"{' and '.join(settings.hide)} hidden"] * bool(settings.hide)
        parts += [f"the board as {settings.board}"] * (settings.board != "game")
        parts += ["replies as moves"] * (settings.reply == "moves")
        parts += [f"{settings.fallback} plays turns with no usable reply"] * bool(settings.fallback)
        return ", ".join(parts + ["league limits"] * self.summary.league)

    @property
    def gaps(self) -> list[str]:
        """What the figures lack, why that may bias them, and how to go on."""
        summary, unit, told = self.summary, self.kind.unit, []
        if summary.stale:
            told.append(
                "Stale: this was written when a command began, which is still running or was"
                " killed. Run that command again to bring it up to date."
            )
        errors, unfinished = [*self.measured.errors], self.measured.unfinished
        if summary.unfinished:
            told.append(
                f"{counted(summary.unfinished, f'unfinished {unit}')} left out."
                + " Quick ones finish first, so the figures may be biased."
                * (not self.kind.is_adaptive and summary.player_kind != "mcp")
                + f" To go on, run {self.kind.way_on(_numbers(errors + unfinished))}."
            )
        if summary.errors:
            way_on = f"Run {self.kind.way_on(_numbers(errors))} to play them again."
            if summary.player_kind == "outside":
                way_on = (
                    "Send those requests again, put their answers in the file, and grade it anew."
                )
            left_out = counted(summary.errors, "error")
            told.append(f"{left_out} left out, which may bias the figures. {way_on}")
        if told and summary.player_kind in UNKNOWABLE:
            told[-1] += " It needs --resume, which says that the agent is the same."
        return told


def _numbers(keys: Sequence[str]) -> str:
    return spans(number for number in map(number_in, keys) if number is not None)


def puzzle_at(path: Path) -> PuzzleRecord | None:
    """The puzzle whose own folder this is, if it is one's."""
    place = path.resolve()
    if place.parent.name != "puzzles" or not (place.parents[1] / SETTINGS).is_file():
        return None
    record = Folder(place.parents[1]).record(place.name)
    if isinstance(record, ErrorRecord):
        raise InputError(f"{path} was not played: {record.error}")
    if not isinstance(record, PuzzleRecord):
        raise InputError(f"{path}: no such puzzle has been played")
    return record


def undiagnosed_at(path: Path) -> Snapshot | None:
    """A folder of a kind that names its failures in its own figures, and has no diagnosis."""
    if (path / SETTINGS).is_file() and "mistakes" not in (folder := Folder(path)).kind.columns:
        return Snapshot(folder)
    return None


class Diagnosed(NamedTuple):
    """The mistakes of some tasks, and its whole analysis if one replay was given."""

    diagnosis: Diagnosis
    tasks: int
    only: Analysis | None


def diagnose_paths(paths: Sequence[Path]) -> Diagnosed:
    """One diagnosis of any runs, replays and folders of tasks."""
    diagnosis, tasks, analysis = Diagnosis(), 0, None
    paths = list({(it / REPLAY if it.is_dir() else it).resolve(): it for it in paths}.values())
    with progress("Tasks", None) as advance:
        for path in paths:
            if undiagnosed_at(path):
                raise InputError(f"{path} does not add up with others; analyze it alone")
            if (path / SETTINGS).exists():
                folder, analysis = Folder(path), None
                for record in filter(None, map(folder.played, folder.task_keys())):
                    record.add_to(diagnosis, str(folder.place(record.key)))
                    advance(tasks := tasks + 1)
            elif puzzle := puzzle_at(path):
                puzzle.add_to(diagnosis, str(path))
                advance(tasks := tasks + 1)
            else:
                analysis = load_replay(path).analysis
                page = (path.parent if path.name == REPLAY else path) / PAGE
                link = str(page) if page.is_file() else None
                diagnosis.add_findings(analysis.diagnosis, analysis.totals, str(path), link)
                advance(tasks := tasks + 1)
    return Diagnosed(diagnosis, tasks, analysis if len(paths) == 1 else None)
