"""This module gives each combination of a study's settings a subfolder of the study's folder.

A combination finds its subfolder again by the settings that are stored there, and not by its name.
So a study can gain a setting, and its subfolders can be renamed or moved in from elsewhere.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import reading
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.names import text_of
from sokoban_ladder.tasks.settings import Conditions, Settings

STUDY = "study.json"
STUDY_VERSION = 1
MAX_FOLDERS = 200
_REPORT_NAMES = ("report", "report-files", "report.html", STUDY)  # no subfolder may take these
_PLAYER = ("policy", "playerKind", "script", "name")
# A command may list several values of these settings.
_VARIED = ("effort", "temperature", "prompt", "board", "reply")
_LONGEST_PLAYER = 60  # characters, in a subfolder's name
_LONGEST_VALUE = 24


class StudyFile(Record):
    """A `StudyFile` marks a folder as a study. The study's settings are in its subfolders."""

    format: Literal["sokoban-ladder/study"] = "sokoban-ladder/study"
    version: int = STUDY_VERSION
    # The subfolders' names, oldest first. A setting's first value is the baseline of its effect.
    order: tuple[str, ...] = ()


def is_study(path: Path) -> bool:
    """Return whether a folder holds a study."""
    return (path / STUDY).is_file()


def mark_as_study(path: Path, names: Iterable[str]) -> None:
    """Mark a folder as a study, and add any new `names` to the end of its subfolders' order."""
    study = StudyFile(order=tuple(dict.fromkeys([*_order_in(path), *names])))
    write_whole(path / STUDY, study.model_dump_json(indent=2) + "\n", replace=True)


def _order_in(path: Path) -> tuple[str, ...]:
    """Return the names of a study's subfolders, oldest first, or () if the folder is no study."""
    if not is_study(path):
        return ()
    with reading(path / STUDY, STUDY_VERSION, advice="; remove it") as fields:
        return StudyFile.model_validate(fields).order


def subfolders(path: Path) -> list[Path]:
    """Return the folders of results that lie directly in a folder.

    They are in the order in which they joined the study, and otherwise in that of their names.
    """
    places = {name: place for place, name in enumerate(_order_in(path))}
    found = (file.parent for file in path.glob(f"[!.]*/{SETTINGS}"))
    return sorted(found, key=lambda folder: (places.get(folder.name, len(places)), folder))


def holds_folders(path: Path) -> bool:
    """Return whether a folder stands for its subfolders, as a study or several models' answers."""
    return is_study(path) or (not (path / SETTINGS).exists() and bool(subfolders(path)))


def check_size(folders: int) -> None:
    """Raise InputError if a study of so many folders is too large."""
    if folders > MAX_FOLDERS:
        raise InputError(
            f"that makes a study of {counted(folders, 'folder')}, and the limit is {MAX_FOLDERS};"
            " give fewer values"
        )


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """Return `wanted`, or that with a number, so that it differs from `taken` in more than case."""
    lowered = {name.lower() for name in (*taken, *_REPORT_NAMES)}
    name = wanted
    number = 1
    while name.lower() in lowered:
        number += 1
        name = f"{wanted}-{number}"
    return name


def safe_name(text: str, longest: int = _LONGEST_PLAYER) -> str:
    """Return the start of a text as letters, digits, dots and hyphens, for a folder's name."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", text)[:longest].strip("-.")


def name_for(player: str, **values: object) -> str:
    """Return a readable name for a combination's subfolder, such as "openai-o3_effort-high".

    `values` are its settings. Those that are None or empty are left out.
    """
    parts = [safe_name(player) or "player"]
    for setting, value in values.items():
        if text := text_of(value):
            parts.append(f"{setting}-{safe_name(text, _LONGEST_VALUE)}".rstrip("-"))
    return "_".join(parts)


class Grid:
    """A `Grid` knows the subfolder of each combination in a study. It writes nothing.

    Making one raises InputError if the folder at `path` cannot hold a study of `conditions`.
    """

    def __init__(self, path: Path, conditions: Conditions) -> None:
        _refuse_other_contents(path)
        self._path = path
        self.earlier = [Folder(subfolder) for subfolder in subfolders(path)]
        for folder in self.earlier:
            stored = folder.settings
            if stored.description != conditions.description and folder.holds_answers():
                raise InputError(
                    f"{path} holds a study of the {stored.description}, and this is the"
                    f" {conditions.description}; give `out=` a new folder"
                )

    def places(self, wanted: Sequence[tuple[str, Settings]]) -> list[Path]:
        """Return the subfolder for each combination, given as a name for it and its settings.

        A subfolder with the very same settings is used first. Failing that, one that has the same
        player and varied settings is used. It will refuse any other change, such as a new address,
        so that a slip of the hand does not pay for the same answers again.
        """
        paths = {folder.settings.sha256: folder.path for folder in reversed(self.earlier)}
        taken = {paths.get(settings.sha256) for _, settings in wanted}
        similar = {
            _combination(folder.settings): folder.path
            for folder in reversed(self.earlier)
            if folder.path not in taken
        }
        names = {entry.name for entry in self._path.glob("*")}
        for name, settings in wanted:
            if settings.sha256 not in paths:
                new_path = self._path / unused_name(name, names)
                paths[settings.sha256] = similar.pop(_combination(settings), new_path)
                names.add(paths[settings.sha256].name)
        check_size(len(set(paths.values())))
        return [paths[settings.sha256] for _, settings in wanted]


def _combination(settings: Settings) -> tuple[object, ...]:
    """Return the settings that tell the folders of a study apart."""
    flat = settings.flat()
    return tuple(flat.get(name) for name in (*_PLAYER, *_VARIED))


def _refuse_other_contents(path: Path) -> None:
    """Raise InputError unless a folder is a study, is new, or holds only folders of results."""
    if is_study(path):
        return
    if study := next(filter(is_study, path.resolve().parents), None):
        raise InputError(f"{path} is inside the study {study}; to extend that, give it as `out=`")
    if (path / SETTINGS).exists():
        raise InputError(
            f"{path} holds one player's results, and a study needs a folder for each. Give `out=` a"
            f" new folder; to keep these answers, first move {path.resolve().name} into it"
        )
    if set(path.glob("[!.]*")) - set(subfolders(path)):
        raise InputError(f"{path} holds other files; give `out=` a new folder")
