"""A folder as it stands: its rows, its summary, and their words."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic.alias_generators import to_camel

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.episode_analysis import Analysis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import spans
from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.experiments.folder import SETTINGS, Folder, number_in
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.interfaces import UNKNOWABLE
from sokoban_ladder.policies.model.league_limits import on_fallback
from sokoban_ladder.runs.finished_run import PAGE, REPLAY
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.stats.intervals import linearized, mean_of
from sokoban_ladder.tasks.display import Line
from sokoban_ladder.tasks.metrics import shares
from sokoban_ladder.tasks.result_set import Result, ResultSet
from sokoban_ladder.tasks.sample_records import ErrorRecord, PuzzleRecord, TaskRecord
from sokoban_ladder.tasks.summary import Summary

_MOST_LISTED = 300  # characters of a list of seeds


class Snapshot:
    """A folder's results, read once. They are `stale` if a command is about to add to them."""

    def __init__(
        self, folder: Folder, stale: bool = False, passes_over_damage: bool = False
    ) -> None:
        self.folder, self.stale = folder, stale
        self.path, self.settings, self.task = folder.path, folder.settings, folder.task
        self.keys, self.diagnosis, results = list[str](), Diagnosis(), []
        self.errors: dict[str, str] = {}
        self.unscored: dict[str, Usage] = {}  # with the errors
        self.damaged: list[str] = []
        missing = []
        for key in folder.task_keys():
            try:
                record = folder.record(key)
            except InputError as error:
                if not passes_over_damage:
                    raise
                self.damaged.append(str(error))
                missing.append(folder.unreadable_answer(key))
                continue
            self.keys.append(key)
            if isinstance(record, TaskRecord):
                results.append(Result.of(record))
                record.add_to(self.diagnosis, f"{self.task.unit}s/{key}")
                continue
            self.unscored[key] = folder.transcript(key).usage
            if record:
                self.errors[key] = record.error
            if answer := folder.missing_answer(key, is_error=record is not None):
                missing.append(answer)
        self.results = ResultSet(results, folder.played, missing)
        self.usage = Usage.total([*(result.usage for result in results), *self.unscored.values()])

    @cached_property
    def summary(self) -> Summary:
        settings, asked, usage, task = self.settings, self.folder.asked, self.usage, self.task
        whole = ResultSet(self.results).whole  # these figures are of the replies that came
        unfinished = [key for key in self.unscored if key not in self.errors]
        is_counted = usage.tokens or not usage.requests  # an agent need not say
        misses = shares(
            whole, Miss, lambda row, miss: row.misses.get(miss, 0), lambda row, _: row.usage.replies
        )
        latencies = linearized(
            whole.sums(lambda row: row.usage.latency_ms), whole.sums(lambda row: row.usage.replies)
        )
        figures: dict[str, Any] = {f"{task.unit}s": len(self.results.clusters)}
        for metric in task.metrics:
            if (figure := metric.figure(self.results)) is not NotImplemented:
                figures[to_camel(metric.key)] = figure
        figures |= {to_camel(key): figure for key, figure in self.folder.fitted_figures.items()}
        return Summary(
            format=f"sokoban-ladder/{f'{task.name}-' if settings.puzzle_set else ''}summary",
            **settings.model_dump(include={*Summary.model_fields} - {"format", "version"}),
            league=bool(settings.model and settings.model.league),
            fitted_by=settings.fitted_by,
            thought_anyway=self.thought_anyway,
            collection=asked.collection,
            stale=self.stale,
            errors=len(self.errors),
            unfinished=len(unfinished),
            unfinished_numbers=_numbers(unfinished),
            error_causes=Counter(self.errors.values()),
            unusable_replies={miss: share for miss, share in misses.items() if share.count},
            fallback_turns=whole.share(
                lambda row: row.turns_without_reply[0], lambda row: row.turns_without_reply[1]
            ),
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
            dollars_estimated=usage.is_estimated or any(each.usage.is_estimated for each in whole),
            latency_ms=mean_of([] if settings.player_kind == "outside" else latencies),
            diagnosis=self.diagnosis.findings,
            unexplained=self.diagnosis.unexplained,
            **figures,
        )

    def lines(self, is_detail: bool | None = None) -> list[Line]:
        """Those of the result or of its details. By default both, and those of the replies."""
        if is_detail is None:
            return [*self.lines(False), *self.lines(True), *self.summary.reply_lines()]
        metrics = (metric for metric in self.task.metrics if metric.is_detail == is_detail)
        return [line for metric in metrics for line in metric.lines(self.summary)]

    @property
    def headline(self) -> str:
        return " ".join(
            filter(None, (metric.headline(self.summary) for metric in self.task.metrics))
        )

    @property
    def caveat(self) -> str:
        """What else the result measures, which a verdict on it must say too."""
        summary = self.summary
        if summary.fallback and (turns := summary.fallback_turns).count:
            return (
                f"{summary.fallback} played {turns.count:,.0f} of the {turns.of:,} turns in place"
                " of the player, and the score includes those moves"
            )
        caveats = [self.task.ranking.caveat(summary)]
        if self.thought_anyway:
            caveats.append("the server thought anyway, although it was asked for effort none")
        return "; and ".join(filter(None, caveats))

    @property
    def thought_anyway(self) -> bool:
        """This is true if the model was asked not to think, and did."""
        model = self.settings.model
        thought = self.usage.thoughtful or self.usage.thinking_tokens
        return bool(model and model.effort == "none" and thought)

    @property
    def notes(self) -> list[str]:
        summary = self.summary
        notes = [on_fallback(int(summary.fallback_turns.count), summary.league, summary.fallback)]
        notes += self.boards_left_out
        return [*filter(None, notes + [metric.note(summary) for metric in self.task.metrics])]

    @property
    def boards_left_out(self) -> list[str]:
        collection = self.summary.collection
        told = [collection.sentence] if collection and collection.left_out else []
        unknown = self.results.where(lambda row: getattr(row, "pushes", 0) is None).clusters
        if unknown:
            boards = (answers[0].board.split("|") for answers in unknown.values())
            sizes = Counter(f"{len(rows[0])} × {len(rows)}" for rows in boards)
            commonest = dict(sizes.most_common(5))
            parts = [f"{count} of {size}" for size, count in commonest.items()]
            if others := len(unknown) - sum(commonest.values()):
                parts.append(f"{others} more")
            told.append(
                f"The horizon leaves out {counted(len(unknown), 'board')} past the solver's limits"
                f" ({listed(parts)}), whose pushes in puzzles.csv are empty."
                " They count in the share solved."
            )
        return told

    @property
    def basis(self) -> str:
        played, summary = counted(len(self.results.clusters), self.task.unit), self.summary
        if len(self.results) > len(self.results.clusters):
            played = f"{len(self.results):,} answers to {played}"
        text = f"{played}, {counted(summary.errors, 'error')}"
        return f"{text}, {summary.unfinished:,} unfinished" if summary.unfinished else text

    @property
    def conditions(self) -> str:
        settings = self.settings
        parts = [
            settings.description,
            settings.model and settings.model.effort and f"effort {settings.model.effort}",
            self.thought_anyway and "though the server thought anyway",
            settings.hide and f"{' and '.join(settings.hide)} hidden",
            settings.model
            and settings.model.temperature is not None
            and f"temperature {settings.model.temperature:g}",
            settings.forms.board != "game" and f"the board as {settings.board}",
            settings.reply == "moves" and "replies as moves",
            settings.attempts > 1 and f"{settings.attempts} attempts",
            settings.fallback and f"{settings.fallback} plays turns with no usable reply",
            self.summary.league and "league limits",
        ]
        return ", ".join(str(part) for part in parts if part)

    @property
    def gaps(self) -> list[str]:
        """What the figures lack, why that may bias them, and how to go on."""
        summary, told = self.summary, []
        if summary.fitted_by and self.unscored:
            left_out = counted(len(self.unscored), self.task.unit)
            told.append(f"{left_out} with no score left out. This folder cannot be extended.")
            return told + self._damage
        if summary.stale:
            told.append(
                "Stale: this was written when a command began, which is still running or was"
                " killed. Run that command again to bring it up to date."
            )
        if summary.unfinished and summary.player_kind == "outside":
            told.append(
                f"The file has no line for {counted(summary.unfinished, 'exported puzzle')} among"
                f" those that it answers, so they count as missing."
                f" To finish it, {self.way_to_finish}."
            )
        elif summary.unfinished:
            left_out = f"{counted(summary.unfinished, f'unfinished {self.task.unit}')} left out."
            if summary.player_kind != "mcp":
                left_out += " Quick ones finish first, so the figures may be biased."
            told.append(
                f"{left_out} To go on, run {_way_on([*self.unscored])}. If a limit stopped it,"
                " raise that first: it counts all that the folder has used."
            )
        if summary.errors:
            way_on = f"Run {_way_on([*self.errors])} to play them again."
            if summary.player_kind == "outside":
                way_on = f"To finish it, {self.way_to_finish}."
            left_out = counted(summary.errors, "error")
            told.append(f"{left_out} left out, and the intervals are wider for it. {way_on}")
        if told and summary.player_kind in UNKNOWABLE:
            told[-1] += " It needs --resume, which says that the agent is the same."
        return told + self._damage

    @property
    def _damage(self) -> list[str]:
        if not self.damaged:
            return []
        return [f"{counted(len(self.damaged), 'damaged record')} left out. {self.damaged[0]}"]

    @property
    def way_to_finish(self) -> str:
        """This says how to get the answers that are missing, as the end of a sentence."""
        if self.settings.player_kind == "outside":
            return "send those requests again, put their answers in the file, and grade it anew"
        way = f"run {_way_on([*self.unscored])}"
        return f"{way}, with --resume" if self.settings.player_kind in UNKNOWABLE else way


def _way_on(keys: Sequence[str]) -> str:
    seeds = _numbers([key for key in keys if key.startswith("seed-")])
    if 0 < len(seeds) <= _MOST_LISTED:
        return f"that folder's eval command again with --seeds {seeds}"
    return "the command that asked for them"


def _numbers(keys: Sequence[str]) -> str:
    return spans({number for number in map(number_in, keys) if number is not None})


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
    """A folder of a task that names its failures in its own figures, and has no diagnosis."""
    if (path / SETTINGS).is_file() and (
        folder := Folder(path)
    ).task.scorer.add_to is TaskRecord.add_to:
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
