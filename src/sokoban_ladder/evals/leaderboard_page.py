"""A leaderboard's page, with all that it needs beside it, so that its folder can be sent alone."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, write_whole
from sokoban_ladder.evals.diffs import DiffLine, diff_lines
from sokoban_ladder.evals.leaderboard import Leaderboard
from sokoban_ladder.evals.report import chart_of, write_page
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.evals.tables import write_table, write_tables
from sokoban_ladder.runs.files import PAGE
from sokoban_ladder.runs.loading import load_replay

LEVELS_SHOWN = 5
_HIDDEN = {"format", "version", "prompt", "system", "systemSha256"}


def page_path(out: Path) -> Path:
    """The page for `out`, which is a page or a folder. Refuses what exists."""
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    for path in (page, _files_of(page)):
        refuse_existing(path)
    return page


def _files_of(page: Path) -> Path:
    return page.with_name(f"{page.stem}-files")


def write_leaderboard(page: Path, board: Leaderboard) -> None:
    files, names = _files_of(page), [str(it.folder.path) for it in board.samples]

    def link(name: str, key: str, tick: int) -> str:
        number = names.index(name)
        copy, place = (
            files / str(number + 1) / f"{key}.html",
            board.samples[number].folder.place(key),
        )
        if not copy.exists():
            write_whole(copy, load_replay(place).files[PAGE])
        return f"{quote(copy.relative_to(page.parent).as_posix(), errors='replace')}#tick={tick}"

    settings = [it.folder.settings for it in board.samples]
    try:
        _write_tables(files, board)
        write_page(
            "leaderboard.html",
            page,
            replace=False,
            board=board,
            names=names,
            files=files.name,
            chart=chart_of(list(zip(names, board.figures, strict=True))),
            differences=dict(differences(settings)),
            diffs=list(_prompt_diffs(names, settings)),
            link=link,
            levels_shown=LEVELS_SHOWN,
        )
    except (InputError, KeyboardInterrupt):
        shutil.rmtree(files, ignore_errors=True)
        raise


def differences(settings: list[Settings]) -> Iterator[tuple[str, list[object]]]:
    """Each setting that is not the same in all folders, with its values."""
    flat = [it.flat() for it in settings]
    for name in dict.fromkeys(name for fields in flat for name in fields):
        values = [fields.get(name) for fields in flat]
        if name not in _HIDDEN and any(value != values[0] for value in values):
            is_hash = name.endswith("Sha256")
            title = {"policy": "label", "name": "model"}.get(
                name, name.replace("Sha256", " (hash)")
            )
            yield title, [value[:8] if is_hash and value else _plain(value) for value in values]


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(value) or "nothing") if isinstance(value, list) else value


def _prompt_diffs(
    names: list[str], settings: list[Settings]
) -> Iterator[tuple[str, list[DiffLine]]]:
    models = [(name, it) for name, it in zip(names, settings, strict=True) if it.model]
    for name, other in models[1:]:
        first_name, first = models[0]
        for what in ("prompt", "system"):
            old, new = getattr(first, what) or "", getattr(other, what) or ""
            if old != new:
                yield f"The {what} of {name}, against {first_name}", diff_lines(old, new)


def _write_tables(files: Path, board: Leaderboard) -> None:
    for number, sample in enumerate(board.samples, 1):
        write_tables(sample.folder, files / str(number))
    places = {str(it.folder.path): number for number, it in enumerate(board.samples, 1)}
    ranking = (
        it.as_dict() | it.result.as_dict() | {"number": places[it.folder]} for it in board.ranking
    )
    write_table(
        files / "ranking.csv",
        ["rank", "number", "folder", "policy", "mean", "low", "high"],
        ranking,
    )
    columns = ["baseline", "candidate", "figure", "pairs", "mean", "low", "high", "verdict"]
    write_table(
        files / "pairs.csv",
        columns,
        (it.as_dict() | it.difference.as_dict() for it in board.comparisons),
    )
