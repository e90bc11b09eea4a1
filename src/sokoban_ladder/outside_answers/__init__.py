"""This package exports a task's requests, and grades the answers that a user got elsewhere.

Each line of a file of answers is graded as if a live request had returned it. `export` writes the
requests, `answer_lines` reads the answers, `grader` grades them, and `grade_answers`, here, makes
folders of results.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import name_of, write_whole
from sokoban_ladder.common.text import counted, printable
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.grid import safe_name, unused_name
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.game.config import ModelSettings
from sokoban_ladder.outside_answers.answer_lines import AnswerLine, read_answers
from sokoban_ladder.outside_answers.boards import Boards
from sokoban_ladder.outside_answers.by_model import lines_by_model
from sokoban_ladder.outside_answers.export import CustomId, exported_as
from sokoban_ladder.outside_answers.exported_puzzles import ExportedPuzzles
from sokoban_ladder.outside_answers.grader import SpooledAnswer, grade_all
from sokoban_ladder.policies.interfaces import given_label
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions, Settings
from sokoban_ladder.tasks.task import Sample

_FAILURES_SHOWN = 5

log = logging.getLogger(__name__)


class Provenance(NamedTuple):
    """A `Provenance` is what a user tells us about how they obtained a file of model answers.

    It gives the player's name and reasoning effort. `knows_board` is true if the user stated the
    format in which the model saw each Sokoban board. `knows_reply` is true if they stated the
    format in which it was told to reply.
    """

    label: str | None = None  # the player's name
    effort: str | None = None
    knows_board: bool = False  # the job's form of the board is the one that was shown
    knows_reply: bool = False  # the job's form of the reply is the one that was asked for


def grade_answers(job: Job[Any, Any], file: Path, provenance: Provenance) -> list[Path]:
    """Grade a file of answers obtained outside this program, and return the folders written.

    The results go in the output folder of `job`, with a subfolder for each model if there are
    several. `provenance` is what the user says about how the answers were obtained. The results are
    first written to a temporary folder, so that a failure leaves none behind.
    """
    out = job.destination.path or Path()
    is_empty_folder = out.is_dir() and not any(out.iterdir())
    if out.exists() and not is_empty_folder:
        raise InputError(f"{out} exists already; give `out=` a new folder")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=out if out.exists() else out.parent) as scratch:
            # The responses wait on disk, since they may be long and are read in another order.
            spool = Path(scratch, "spool")
            lines = []
            offsets = {}
            with spool.open("wb") as spool_file:
                for line, exchange in read_answers(file):
                    offsets[line.number] = spool_file.tell()
                    spool_file.write(exchange.model_dump_json().encode() + b"\n")
                    lines.append(line)
            try:
                label = given_label(provenance.label)
                by_model = lines_by_model(lines, label=label, default_name=file.stem)
                puzzles = _puzzles_of(job, lines, provenance)
            except InputError as error:
                raise InputError(f"{name_of(file)}: {error}") from None

            draft = Path(scratch, "draft")
            names = _folder_names(list(by_model))
            folders = {}
            for model, name in zip(by_model, names, strict=True):
                conditions = puzzles.conditions(by_model[model])
                folders[model] = _new_folder(draft / name, model, conditions, provenance.effort)
            grade_all(list(_answers(by_model, puzzles, folders, offsets)), spool)
            for model, folder in folders.items():
                _note_as_missing(folder, puzzles.skipped(by_model[model], folder.settings))
                collection = puzzles.coverage(by_model[model])
                folder.expect(folder.sample_ids(), price=job.spending.price, collection=collection)
                folder.save_asked()
                write_reports(Snapshot(folder))
            _move_results(draft, out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    _warn_of_failures([line for model_lines in by_model.values() for line in model_lines])
    return [out / name for name in names]


def _puzzles_of(
    job: Job[Any, Any], lines: list[AnswerLine], provenance: Provenance
) -> Boards | ExportedPuzzles:
    """Return a lookup that says which Sokoban puzzle each line of a file of answers is about.

    If the lines contain their boards, the lookup is a `Boards`. If they only have the id of a
    request that this program exported, it is an `ExportedPuzzles`. Raises InputError if the file
    has both kinds of line.
    """
    custom_ids = {line.puzzle for line in lines if isinstance(line.puzzle, CustomId)}
    if with_board := next((line for line in lines if isinstance(line.puzzle, str)), None):
        if custom_ids or not job.task.takes_boards:
            raise InputError(
                f'line {with_board.number} needs its export\'s "custom_id", and no "board"'
            )
        return Boards(
            lines,
            job.choice,
            knows_board=provenance.knows_board,
            knows_reply=provenance.knows_reply,
        )
    if not custom_ids:
        raise InputError("it is empty")
    return ExportedPuzzles(exported_as(custom_ids, job))


def _folder_names(models: list[str]) -> list[str]:
    """Return a safe name for each model's subfolder, distinct even where case is ignored.

    A single model needs no subfolder, so its name is empty.
    """
    names: list[str] = []
    for model in models:
        names.append(unused_name(safe_name(model) or "model", taken=names))
    return names if len(names) > 1 else [""]


def _new_folder(path: Path, model: str, conditions: Conditions, effort: str | None) -> Folder:
    """Create the folder for one model's results, and store its settings."""
    model_settings = ModelSettings(name=model, effort=effort) if effort else None
    settings = Settings(
        **dict(conditions), policy=model, player_kind="outside", model=model_settings
    )
    write_whole(path / SETTINGS, settings.model_dump_json(indent=2) + "\n")
    return Folder(path, may_write=True)


def _answers(
    by_model: dict[str, list[AnswerLine]],
    puzzles: Boards | ExportedPuzzles,
    folders: dict[str, Folder],
    offsets: dict[int, int],
) -> Iterator[SpooledAnswer]:
    """Yield the answers that can be graded, each with its sample and its model's folder.

    `puzzles` finds the puzzle that a line answers. `offsets` says where each line's response is in
    the spool, by the line's number. All the answers to one puzzle come together, so that they are
    graded while the solver's work on it is still in memory.
    """
    answers = [(model, line) for model, lines in by_model.items() for line in lines]
    answers.sort(key=lambda answer: (str(answer[1].puzzle), answer[1].number))
    epochs = Counter[tuple[str, SampleId]]()
    for model, line in answers:
        folder = folders[model]
        if sample := puzzles.sample(line, folder.settings):
            epochs[model, sample.id] += 1
            yield SpooledAnswer(
                folder=folder,
                sample=sample.in_epoch(epochs[model, sample.id]),
                offset=offsets[line.number],
            )


def _note_as_missing(folder: Folder, samples: list[Sample[Any]]) -> None:
    """Mark unanswered samples as begun in a results folder, so that they count as missing.

    Otherwise they would be ignored, and requests that never came back could flatter the score.
    """
    with folder.task.made_ahead(samples) as ready:
        for sample in ready:
            folder.begin(sample)


def _move_results(draft: Path, out: Path) -> None:
    """Rename the folder `draft` to `out`, or move its contents there if `out` exists.

    Windows cannot rename onto a folder, and no system can onto a link or a mounted volume.
    """
    if not out.exists():
        draft.rename(out)
        return
    # The settings go last, since they make a folder count as results.
    for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == SETTINGS):
        entry.rename(out / entry.name)


def _warn_of_failures(lines: list[AnswerLine]) -> None:
    """Log the commonest reasons why the requests in a file of answers failed.

    Each reason comes with the number of the first line that has it.
    """
    line_numbers = defaultdict[str, list[int]](list)
    for line in lines:
        if line.failure:
            line_numbers[line.failure].append(line.number)
    commonest = sorted(line_numbers, key=lambda failure: -len(line_numbers[failure]))
    for failure in commonest[:_FAILURES_SHOWN]:
        others = len(line_numbers[failure]) - 1
        more = f" and {others:,} more" if others else ""
        log.warning("Line %d%s: %s", min(line_numbers[failure]), more, printable(failure))
    if unshown := len(commonest[_FAILURES_SHOWN:]):
        log.warning("The records have %s.", counted(unshown, "other reason"))
