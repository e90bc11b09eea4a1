"""Take a folder for some settings, or say why it is another's."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.evals.folder import LEDGER, SETTINGS, Folder, Ledger
from sokoban_ladder.evals.records import RECORD, Broken, Tasks
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.prices import Price

log = logging.getLogger(__name__)


def folder_for(path: Path, settings: Settings, tasks: Tasks, may_write: bool = False) -> Folder:
    """The folder as it would be under these settings, if they may be added to what it holds."""
    folder = Folder(path, may_write)
    if not (path / SETTINGS).exists() and any(not it.name.startswith(".") for it in path.glob("*")):
        raise InputError(f"{path} holds other files; give `out=` a new folder")
    if folder.holds_work():
        folder.settings = _joined(folder, settings, tasks)
    else:
        folder.settings, folder.ledger = settings, Ledger()
    return folder


def _joined(folder: Folder, settings: Settings, tasks: Tasks) -> Settings:
    stored = folder.settings
    if stored.code_sha256 != settings.code_sha256 and stored.sha256 == settings.sha256:
        # It is right to change the code of an agent that raised.
        records = map(folder.record, folder.task_keys())
        if any(isinstance(it, Broken) and it.traceback for it in records):
            log.warning("The agent's code has changed; %s keeps its earlier replies.", folder.path)
            return settings.model_copy(update={"mended": True})
    if differences := stored.differences(settings):
        raise InputError(
            f"{folder.path} holds {stored.unit}s with other settings:"
            f" {'; '.join(differences)}. Give `out=` a new folder."
        )
    if not stored.reads_as_0_1_0:
        return settings.model_copy(update={"mended": stored.mended})
    if folder.missing(tasks):
        raise InputError(
            f"{folder.path} is from release 0.1.0, which asked models and read their replies"
            " differently, so it cannot be extended. It still opens and compares;"
            " to play more, give `out=` a new folder."
        )
    return stored


@contextmanager
def claimed(
    path: Path,
    settings: Settings,
    tasks: Tasks,
    price: Price | None,
    listed_price: Price | None = None,
    collection: Coverage | None = None,
) -> Iterator[Folder]:
    """The folder, held, with the tasks on its ledger and any new price in force."""
    with sole_writer(path):
        folder = folder_for(path, settings, tasks, may_write=True)
        for draft in path.rglob(".*.part"):
            draft.unlink()
        if not folder.holds_work():
            for error in path.glob(f"*/*/{RECORD}"):
                error.unlink()  # the transcripts stay, since what they hold was paid for
        asked = list(dict.fromkeys([*folder.ledger.tasks, *(task.key for task in tasks)]))
        folder.ledger = Ledger(
            tasks=asked,
            price=price or folder.ledger.price,
            listed_price=listed_price,
            collection=collection or folder.ledger.collection,
        )
        if not folder.settings.reads_as_0_1_0:
            write_whole(
                path / SETTINGS, folder.settings.model_dump_json(indent=2) + "\n", replace=True
            )
        write_whole(path / LEDGER, folder.ledger.model_dump_json() + "\n", replace=True)
        yield folder
