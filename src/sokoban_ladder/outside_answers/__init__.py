"""Grade answers that were got elsewhere. Each is a reply that came late to its dialogue."""

import logging
import re
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import name_of, write_whole
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.text import counted, printable
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.game.config import ModelSettings, PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.outside_answers.answer_lines import AnswerLine, read_answers
from sokoban_ladder.outside_answers.boards import Boards
from sokoban_ladder.outside_answers.export import CustomId, Export, exported_as
from sokoban_ladder.policies.interfaces import Decision, given_label
from sokoban_ladder.policies.model.policy import Unusable, read_answer
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import ErrorRecord, TaskRecord
from sokoban_ladder.tasks.settings import Conditions, Settings
from sokoban_ladder.tasks.task import AnyTask, Sample, SampleSet

MAX_MODELS = 50
_FAILURES_SHOWN = 5

log = logging.getLogger(__name__)


class _Spool:
    """The exchanges of a file's lines, kept on disk, since they are not graded in its order."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._starts = file, dict[int, int]()

    def add(self, line: AnswerLine, exchange: Exchange) -> AnswerLine:
        self._starts[line.number] = self._file.tell()
        self._file.write(exchange.model_dump_json().encode() + b"\n")
        return line

    def transcript(self, line: AnswerLine) -> str:
        self._file.seek(self._starts[line.number])
        return self._file.readline().decode()


class ExportedPuzzles:
    """These are the puzzles of one export, which its lines name. `Boards` has the same methods."""

    def __init__(self, exported: SampleSet[Any]) -> None:
        self._conditions = exported.conditions
        self._samples: dict[object, Sample[Any]] = {
            CustomId(sample.id, Export.of(exported.conditions)): sample
            for sample in exported.samples
        }

    def conditions(self, lines: list[AnswerLine]) -> Conditions:
        return self._conditions

    def sample(self, line: AnswerLine, conditions: Conditions) -> Sample[Any]:
        return self._samples[line.puzzle]

    def skipped(self, lines: list[AnswerLine], conditions: Conditions) -> list[Sample[Any]]:
        """Return the puzzles with no line, between the first and the last that have one."""
        names, answered = list(self._samples), {line.puzzle for line in lines}
        places = [place for place, name in enumerate(names) if name in answered]
        between = names[places[0] : places[-1]]
        return [self._samples[name] for name in between if name not in answered]

    def coverage(self, lines: list[AnswerLine]) -> Coverage | None:
        return None


class Provenance(NamedTuple):
    """A provenance is what the user says of how a file's answers were got, which no line tells."""

    label: str | None = None
    effort: str | None = None
    knows_board: bool = False  # the job's form of the board is the one that was shown
    knows_reply: bool = False


def grade_answers(job: Job[Any, Any], file: Path, provenance: Provenance) -> list[Path]:
    """Grade a file's answers into the job's folder, and return the folders that were written.

    That is the job's own folder, or one inside it for each of several models.
    """
    out = job.destination.path or Path()
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already; give `out=` a new folder")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with (
            TemporaryDirectory(prefix=".", dir=out if out.exists() else out.parent) as scratch,
            Path(scratch, "spool").open("w+b") as kept,
        ):
            spool, draft = _Spool(kept), Path(scratch, "draft")
            lines = [spool.add(*answer) for answer in read_answers(file)]
            try:
                by_model = _by_model(lines, given_label(provenance.label), file.stem)
                puzzles = _puzzles_of(job, lines, provenance)
            except InputError as error:
                raise InputError(f"{name_of(file)}: {error}") from None
            names = _folder_names([*by_model])
            folders = {
                model: _new_folder(
                    draft / name, model, puzzles.conditions(by_model[model]), provenance.effort
                )
                for model, name in zip(by_model, names, strict=True)
            }
            _grade(by_model, puzzles, spool, folders)
            for model, folder in folders.items():
                _note_as_missing(folder, puzzles.skipped(by_model[model], folder.settings))
                collection = puzzles.coverage(by_model[model])
                folder.expect(folder.sample_ids(), price=job.spending.price, collection=collection)
                folder.save_asked()
                write_reports(Snapshot(folder))
            _move_results(draft, out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    _warn_of_failures([line for own in by_model.values() for line in own])
    return [out / name for name in names]


def _note_as_missing(folder: Folder, samples: list[Sample[Any]]) -> None:
    """Count some exported requests as begun, or a player would gain by the ones that it lost."""
    with folder.task.made_ahead(samples) as ready:
        for sample in ready:
            folder.begin(sample)


def _move_results(draft: Path, out: Path) -> None:
    """Give the results their place. An empty folder that is there already is filled.

    Windows cannot rename onto a folder, and no system can onto a link or a mounted volume.
    """
    if not out.exists():
        draft.rename(out)
        return
    # The settings go last, since they make a folder count as results.
    for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == SETTINGS):
        entry.rename(out / entry.name)


def _warn_of_failures(lines: list[AnswerLine]) -> None:
    """Show the commonest reasons why requests failed, each with the first line that gives it."""
    numbers = defaultdict[str, list[int]](list)
    for line in lines:
        if line.failure:
            numbers[line.failure].append(line.number)
    commonest = sorted(numbers, key=lambda failure: -len(numbers[failure]))
    for failure in commonest[:_FAILURES_SHOWN]:
        others = len(numbers[failure]) - 1
        more = f" and {others:,} more" if others else ""
        log.warning("Line %d%s: %s", min(numbers[failure]), more, printable(failure))
    if untold := len(commonest[_FAILURES_SHOWN:]):
        log.warning("The records have %s.", counted(untold, "other reason"))


def _by_model(
    lines: list[AnswerLine], label: str | None, unnamed: str
) -> dict[str, list[AnswerLine]]:
    """A failed request seldom names its model, so it goes to one that lacks its puzzle."""
    if lines and all(line.failure for line in lines):
        raise InputError(f"every request in it failed; line {lines[0].number}: {lines[0].failure}")
    by_model, strays = defaultdict[str, list[AnswerLine]](list), []
    for line in lines:
        if line.model is None and (line.failure or line.is_error):
            strays.append(line)
        else:
            by_model[(label or unnamed) if line.model is None else line.model].append(line)
    if strays and not by_model:
        return {label or unnamed: strays}
    if len(by_model) > MAX_MODELS:
        raise InputError(f"it has over the limit of {MAX_MODELS} models")
    asked = {(model, line.request or line.puzzle) for model in by_model for line in by_model[model]}
    ownerless = 0
    for line in strays:
        request = line.request or line.puzzle
        lacking = [model for model in by_model if (model, request) not in asked]
        if not lacking and line.request:
            continue  # it was sent again, and answered
        if owners := [*by_model] if len(by_model) == 1 else lacking:
            by_model[owners[0]].append(line)
            asked.add((owners[0], request))
        else:
            ownerless += 1
    for model, own in by_model.items():
        answered = {line.request for line in own if line.request and not line.failure}
        by_model[model] = [line for line in own if not (line.failure and line.request in answered)]
    if ownerless:
        log.warning("Left out: %s with no model.", counted(ownerless, "failed request"))
    return {label: next(iter(by_model.values()))} if label and len(by_model) == 1 else by_model


def _puzzles_of(
    job: Job[Any, Any], lines: list[AnswerLine], provenance: Provenance
) -> Boards | ExportedPuzzles:
    """Return the puzzles that some lines answer: those that they draw, or those that they name."""
    names = {line.puzzle for line in lines if isinstance(line.puzzle, CustomId)}
    if drawn := next((line for line in lines if isinstance(line.puzzle, str)), None):
        if names or not job.task.takes_boards:
            raise InputError(f'line {drawn.number} needs its export\'s "custom_id", and no "board"')
        return Boards(lines, job.choice, provenance.knows_board, provenance.knows_reply)
    if not names:
        raise InputError("it is empty")
    return ExportedPuzzles(exported_as(names, job))


def _folder_names(models: list[str]) -> list[str]:
    """A safe name for each model's folder, also where case is ignored. One model needs none."""
    names, used = [], Counter({"report": 1, "report-files": 1, "report.html": 1})
    for model in models:
        name = stem = re.sub(r"[^A-Za-z0-9.]+", "-", model)[:60].strip("-.") or "model"
        while used[name.lower()]:
            used[stem.lower()] += 1
            name = f"{stem}-{used[stem.lower()]}"
        used[name.lower()] += 1
        names.append(name)
    return names if len(names) > 1 else [""]


def _new_folder(path: Path, model: str, conditions: Conditions, effort: str | None) -> Folder:
    asked = ModelSettings(name=model, effort=effort) if effort else None
    settings = Settings(**dict(conditions), policy=model, player_kind="outside", model=asked)
    write_whole(path / SETTINGS, settings.model_dump_json(indent=2) + "\n")
    return Folder(path, may_write=True)


def _grade(
    by_model: dict[str, list[AnswerLine]],
    puzzles: Boards | ExportedPuzzles,
    spool: _Spool,
    folders: dict[str, Folder],
) -> None:
    """Puzzle by puzzle, since a large room's search would not stay in memory for the next model."""
    answers = [(model, line) for model, lines in by_model.items() for line in lines]
    answers.sort(key=lambda answer: str(answer[1].puzzle))
    epochs = Counter[tuple[str, SampleId]]()
    with progress("Answers", len(answers)) as advance:
        for done, (model, line) in enumerate(answers, 1):
            folder = folders[model]
            if sample := puzzles.sample(line, folder.settings):
                transcript = spool.transcript(line)
                epochs[model, sample.id] += 1
                sample = sample.in_epoch(epochs[model, sample.id])
                write_whole(folder.place(sample.id) / TRANSCRIPT, transcript)
                exchange = Exchange.model_validate_json(transcript)
                if not exchange.answer:
                    folder.begin(sample)
                folder.save(_record(folder.task, sample, model, exchange))
            advance(done)


def _record(
    task: AnyTask, sample: Sample[Any], model: str, exchange: Exchange
) -> TaskRecord | ErrorRecord:
    if not (answer := exchange.answer):
        return ErrorRecord(key=str(sample.id), error=exchange.error or "")
    read = read_answer(sample.question, answer, league=False)
    decision = Decision(None, (read.miss,)) if isinstance(read, Unusable) else Decision(read)
    facts = task.facts_of_reply(sample, PlayerInfo(label=model), decision)
    return task.scorer.judged(facts | {"usage": Usage.of(answer) if answer.tokens else Usage()})
