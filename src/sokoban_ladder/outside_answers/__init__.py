"""Grade answers that were got elsewhere, and keep them as a horizon's folder."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expanded, name_of, write_whole
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Asked, Folder
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.collection import Coverage, Faulty, any_level, drawn_in
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.outside_answers.lines import AnswerLine, read_answers
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.rules.board import LevelError
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.horizon.fixed_set import CustomId, are_fixed_puzzles, fixed_puzzle
from sokoban_ladder.tasks.horizon.puzzles import HORIZON_SET, name_of_set
from sokoban_ladder.tasks.horizon.records import SolutionRecord, key_of
from sokoban_ladder.tasks.records import ErrorRecord, Finished
from sokoban_ladder.tasks.settings import Conditions, Settings

MAX_MODELS = 50

_Levels = dict[str | CustomId, Level | LevelError]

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


def grade_answers(file: Path, options: HorizonOptions) -> list[Path]:
    """The folders that were written: `out` itself, or one in it for each of several models."""
    out, price = expanded(options.out or ""), Price.given(options.price)
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already; give `out=` a new folder")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with (
            TemporaryDirectory(prefix=".", dir=out.parent) as scratch,
            Path(scratch, "spool").open("w+b") as kept,
        ):
            spool, draft = _Spool(kept), Path(scratch, "draft")
            lines = [spool.add(*answer) for answer in read_answers(file)]
            try:
                by_model, levels = _by_model(lines, options.label, file.stem), _levels(lines)
                conditions = _conditions(lines, levels, options)
            except InputError as error:
                raise InputError(f"{name_of(file)}: {error}") from None
            names = _folder_names([*by_model])
            folders = {
                model: _new_folder(draft / name, model, conditions)
                for model, name in zip(by_model, names, strict=True)
            }
            _grade(by_model, levels, spool, folders)
            for model, folder in folders.items():
                folder.asked = Asked(price=price, collection=_coverage(by_model[model], levels))
                folder.ask_for(folder.task_keys())
                write_reports(Snapshot(folder))
            draft.replace(out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    return [out / name for name in names]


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
    asked = {(model, line.puzzle) for model, own in by_model.items() for line in own}
    ownerless = 0
    for line in strays:
        lacking = [model for model in by_model if (model, line.puzzle) not in asked]
        if not lacking and isinstance(line.puzzle, CustomId):
            continue  # it was sent again, and answered
        if owners := [*by_model] if len(by_model) == 1 else lacking:
            by_model[owners[0]].append(line)
            asked.add((owners[0], line.puzzle))
        else:
            ownerless += 1
    if ownerless:
        log.warning("Left out: %s with no model.", counted(ownerless, "failed request"))
    return {label: next(iter(by_model.values()))} if label and len(by_model) == 1 else by_model


def _levels(lines: list[AnswerLine]) -> _Levels:
    levels: _Levels = {}
    puzzles = dict.fromkeys(line.puzzle for line in lines)
    with progress("Boards", len(puzzles)) as advance:
        for puzzle in puzzles:
            try:
                levels[puzzle] = _level(puzzle)
            except LevelError as error:
                levels[puzzle] = error
            advance(len(levels))
    if not any(isinstance(level, Level) for level in levels.values()):
        why = f"; line {lines[0].number}: {levels[lines[0].puzzle]}" if lines else ""
        raise InputError(f"it has no board that can be played{why}")
    return levels


def _level(puzzle: str | CustomId) -> Level:
    if isinstance(puzzle, CustomId):
        return fixed_puzzle(puzzle.seed, puzzle.number)
    drawn = drawn_in(puzzle, as_drawn=True)
    return any_level(drawn.room, drawn.start)


def _conditions(lines: list[AnswerLine], levels: _Levels, options: HorizonOptions) -> Conditions:
    """An exported line notes its seed, but may have lost it on the way."""
    names = [puzzle for puzzle in levels if isinstance(puzzle, CustomId)]
    seed = checked_seed(options.seed)
    if len(askings := {name.asking for name in names} or {Ladder.chosen(options).asking}) > 1:
        raise InputError("its batches differ in `board=`, `reply=` or `hide=`; grade each alone")
    fitting = {puzzle: level for puzzle, level in levels.items() if isinstance(level, Level)}
    by_seed = defaultdict[int, list[AnswerLine]](list)
    for line in (line for line in lines if line.puzzle in fitting):
        noted = line.puzzle.seed if isinstance(line.puzzle, CustomId) else line.seed
        by_seed[seed if noted is None else noted].append(line)

    def are_ours(seed: int, lines: list[AnswerLine]) -> bool:
        drawn = [fitting[line.puzzle] for line in lines if isinstance(line.puzzle, str)]
        return are_fixed_puzzles(seed, drawn, {line.puzzle_number or 0 for line in lines})

    if all(are_ours(*group) for group in by_seed.items()):
        only_seed = min(by_seed) if len(by_seed) == 1 else None
        return HORIZON.conditions(only_seed, HORIZON_SET, *askings)
    if are_ours(seed, [line for group in by_seed.values() for line in group]):
        return HORIZON.conditions(seed, HORIZON_SET, *askings)  # its `seed` was the sampler's
    return HORIZON.conditions(None, name_of_set(fitting.values()), *askings)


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


def _new_folder(path: Path, model: str, conditions: Conditions) -> Folder:
    settings = Settings(**dict(conditions), policy=model, player_kind="outside")
    write_whole(path / SETTINGS, settings.model_dump_json(indent=2) + "\n")
    return Folder(path, may_write=True)


def _grade(
    by_model: dict[str, list[AnswerLine]],
    levels: _Levels,
    spool: _Spool,
    folders: dict[str, Folder],
) -> None:
    """Board by board, since a large room's search would not stay in memory for the next model."""
    by_level = defaultdict[Level, list[tuple[str, AnswerLine]]](list)
    for model, lines in by_model.items():
        for line in lines:
            if isinstance(level := levels[line.puzzle], Level):
                by_level[level].append((model, line))
    done = 0
    with progress("Answers", sum(map(len, by_level.values()))) as advance:
        for level, answers in by_level.items():
            repeats = Counter(model for model, line in answers if not line.failure)
            for model, line in answers:
                transcript, key = spool.transcript(line), key_of(line.number)
                exchange = Exchange.model_validate_json(transcript)
                finished = Finished(ErrorRecord(key=key, error=exchange.error or ""))
                if answer := exchange.answer:
                    usage = Usage.of(answer) if answer.tokens else Usage()
                    facts = {"key": key, "policy": model, "usage": usage, "repeats": repeats[model]}
                    finished = SolutionRecord.of(level, _read(answer), **facts)
                files = {**finished.files, TRANSCRIPT: transcript}
                folders[model].save(finished._replace(files=files))
                advance(done := done + 1)


def _coverage(lines: Iterable[AnswerLine], levels: _Levels) -> Coverage:
    first_lines: dict[str | CustomId, int] = {}
    for line in lines:
        first_lines.setdefault(line.puzzle, line.number)
    faults = [
        Faulty.of(0, "The board", number, error)
        for puzzle, number in first_lines.items()
        if isinstance(error := levels[puzzle], LevelError)
    ]
    return Coverage.of(len(first_lines), faults)


def _read(answer: Answer) -> Decision[Plan]:
    if answer.miss:
        return Decision(None, (answer.miss,))
    try:
        return Decision(parse_solution(answer.text))
    except ReplyError as error:
        return Decision(None, (error.miss,))
