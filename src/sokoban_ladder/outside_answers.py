"""Grade answers that were got elsewhere, and keep them as a horizon's folder."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sokoban_ladder.analysis.reward import reply_in
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_text, write_whole
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import MAX_SEED, checked_seed
from sokoban_ladder.common.text import encodable, one_line
from sokoban_ladder.experiments.folder import SETTINGS, Asked, Folder
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.game.plan import SOLUTION_MOVES, Plan
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import reply_text
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.levels.collection import Coverage, Faulty, drawn_in, level_of
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.rules.board import LevelError
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.horizon.puzzles import HORIZON_SET, are_exported
from sokoban_ladder.tasks.horizon.records import SolutionRecord, key_of
from sokoban_ladder.tasks.records import ErrorRecord, Finished
from sokoban_ladder.tasks.settings import Conditions, Settings

MAX_FILE_BYTES = 256 * MB
MAX_MODELS = 50

_Levels = dict[str, Level | LevelError]  # by a board as it was written


class _GivenAnswer(NamedTuple):
    number: int
    model: str
    board: str
    reply: str | None  # None if its request failed
    seed: object


def grade_answers(file: Path, out: Path, label: str | None, seed: int) -> list[Path]:
    """The folders that were written: `out` itself, or one in it for each of several models."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already; give `out=` a new folder")
    lines = list(_lines(file, label or file.stem))
    if label and len({it.model for it in lines}) == 1:
        lines = [it._replace(model=label) for it in lines]
    if len(models := [*dict.fromkeys(it.model for it in lines)]) > MAX_MODELS:
        raise InputError(f"{name_of(file)}: it has over the limit of {MAX_MODELS} models")
    levels = _levels([it.board for it in lines])
    if not (fitting := [it for it in levels.values() if isinstance(it, Level)]):
        why = f"; line {lines[0].number}: {levels[lines[0].board]}" if lines else ""
        raise InputError(f"{name_of(file)}: it has no board that can be played{why}")
    conditions, names = _conditions(fitting, seed, lines[0].seed), _folder_names(models)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
            draft = Path(scratch, "draft")
            folders = {
                model: _new_folder(draft / name, model, conditions)
                for model, name in zip(models, names, strict=True)
            }
            _grade(lines, levels, folders)
            for model, folder in folders.items():
                _conclude(folder, [it for it in lines if it.model == model], levels)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
    return [out / name for name in names]


def _lines(file: Path, unnamed: str) -> Iterator[_GivenAnswer]:
    for number, text in enumerate(read_text(file, MAX_FILE_BYTES).split("\n"), 1):
        try:
            if text.strip():
                yield _line(number, json.loads(text), unnamed)
        except json.JSONDecodeError:
            raise InputError(
                f"{name_of(file)}, line {number}: it is not JSON; each line is one whole object"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name_of(file)}, line {number}: {error}") from None


def _line(number: int, fields: object, unnamed: str) -> _GivenAnswer:
    if not isinstance(fields, dict) or not fields.keys() >= {"board", "reply"}:
        raise InputError('a line is a JSON object with "board" and "reply"')
    board, reply, model = fields["board"], fields["reply"] or "", fields.get("model")
    name, seed = one_line(str(unnamed if model is None else model), 200), fields.get("seed")
    if isinstance(board, list) and all(isinstance(row, str) for row in board):
        board = "\n".join(board)
    if not isinstance(board, str):
        raise InputError('"board" is text, or a list of rows')
    if isinstance(reply, dict) and reply.get("error"):
        return _GivenAnswer(number, name, board, None, seed)
    if isinstance(reply, dict):
        if not reply.keys() & {"role", "actions"}:
            raise InputError('"reply" is the text of the answer, and not the whole response')
        reply = [reply] if "role" in reply else reply_text(reply)
    try:
        said = encodable(reply_in(reply))
    except (InputError, TypeError) as error:
        raise InputError(f'"reply": {error}') from None
    return _GivenAnswer(number, name, board, said, seed)


def _levels(boards: Sequence[str]) -> _Levels:
    levels: _Levels = {}
    with progress("Boards", len(set(boards))) as advance:
        for board in dict.fromkeys(boards):
            try:
                drawn = drawn_in(board)
                levels[board] = level_of(drawn.room, drawn.start, step_budget=SOLUTION_MOVES)
            except LevelError as error:
                levels[board] = error
            advance(len(levels))
    return levels


def _conditions(levels: list[Level], seed: int, noted: object) -> Conditions:
    """An exported line notes its seed, but may have lost it on the way."""
    for it in {
        checked_seed(seed),
        noted if type(noted) is int and 0 <= noted <= MAX_SEED else seed,
    }:
        if are_exported(it, levels):
            return HORIZON.conditions(it, HORIZON_SET)
    digest = sha256("\n\n".join(sorted({*map(str, levels)})).encode()).hexdigest()
    return HORIZON.conditions(None, f"other boards ({digest[:8]})")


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


def _grade(lines: list[_GivenAnswer], levels: _Levels, folders: dict[str, Folder]) -> None:
    """Board by board, since a large room's search would not stay in memory for the next model."""
    fitting = [(it, level) for it in lines if isinstance(level := levels[it.board], Level)]
    repeats = Counter((line.model, str(level)) for line, level in fitting if line.reply is not None)
    with progress("Answers", len(fitting)) as advance:
        for done, (line, level) in enumerate(sorted(fitting, key=lambda it: it[0].board), 1):
            if line.reply is None:
                failed = ErrorRecord(key=key_of(line.number), error="its request failed")
                folders[line.model].save(Finished(failed))
                continue
            facts = {"key": key_of(line.number), "policy": line.model, "usage": Usage()}
            facts["repeats"] = repeats[line.model, str(level)]
            record, files, _ = SolutionRecord.of(level, _read(line.reply), **facts)
            said = Exchange(turn=1, attempt=1, request={}, answer=Answer(text=line.reply))
            transcript = {TRANSCRIPT: said.model_dump_json() + "\n"}
            folders[line.model].save(Finished(record, {**files, **transcript}))
            advance(done)


def _conclude(folder: Folder, lines: list[_GivenAnswer], levels: _Levels) -> None:
    boards = {it.board: it.number for it in reversed(lines)}  # each with its first line
    faults = [
        Faulty.of(0, "The board", number, error)
        for board, number in sorted(boards.items(), key=lambda it: it[1])
        if isinstance(error := levels[board], LevelError)
    ]
    folder.asked = Asked(collection=Coverage.of(len(boards), faults))
    folder.ask_for(folder.task_keys())
    write_reports(Snapshot(folder))


def _read(reply: str) -> Decision[Plan]:
    try:
        return Decision(parse_solution(reply))
    except ReplyError as error:
        return Decision(None, (error.miss,))
