"""This module checks that a folder can take a command's results, and prepares it for play."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.experiments.folder import SETTINGS, Folder, Requested
from sokoban_ladder.game.config import Drawing
from sokoban_ladder.models.token_limits import is_unchanged_by
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import BEGUN, RECORD
from sokoban_ladder.tasks.settings import Settings


def refuse_foreign(path: Path, marker: str) -> None:
    """Raise InputError if a folder holds files that this program did not write.

    A folder counts as ours if it has the file named `marker`. Hidden files are ignored.
    """
    if (path / marker).exists():
        return
    if any(not entry.name.startswith(".") for entry in path.glob("*")):
        raise InputError(f"{path} holds other files; give `out=` a new folder")


def refuse_other_settings(path: Path, stored: Settings, ours: Settings, is_done: bool) -> None:
    """Raise InputError unless a results folder can be resumed with the settings `ours`.

    `stored` are the settings saved in the folder at `path`, and they must match `ours`.

    A folder from an earlier release may have used differently worded prompts, so no new results may
    be added to it. It is accepted only if `is_done` says that every sample has been played.
    """
    if differences := stored.differences(ours):
        raise InputError(
            f"{path} holds results with other settings: {'; '.join(differences)}."
            " Give `out=` a new folder."
        )
    if (stored.sha256 != ours.sha256 or stored.fitted_by) and not is_done:
        raise InputError(
            f"{path} is from a release that asked differently, so it cannot be extended."
            " It still opens and compares; to play more, give `out=` a new folder."
        )


def folder_for(
    path: Path, settings: Settings, ids: Sequence[SampleId], may_write: bool = False
) -> Folder:
    """Return the results folder at `path`, ready to store the samples `ids` under `settings`.

    Raises InputError if the folder holds other files, or results from other settings.

    Results saved by an older version of the grader are graded again when they are read. If
    `may_write` is true, the new grades are written back to disk.
    """
    refuse_foreign(path, SETTINGS)
    folder = Folder(path, may_write)
    if not folder.holds_answers():
        folder.settings = settings
        folder.asked = Requested()
        return folder
    stored = _under_new_limit(folder, settings)
    folder.settings = stored
    is_closed = stored.sha256 != settings.sha256 or stored.fitted_by is not None
    is_done = is_closed and stored.kind == settings.kind and all(map(folder.played, ids))
    refuse_other_settings(path, stored=stored, ours=settings, is_done=is_done)
    if settings.drawing:
        _refuse_changed_drawing(folder, settings.drawing)
    return folder


def _refuse_changed_drawing(folder: Folder, drawing: Drawing) -> None:
    """Raise InputError unless a user's drawing still gives every text that the player answered.

    The hash in the settings covers only a few boards, and the function may have changed for others.
    """
    assert drawing.draw
    for sample_id in folder.sample_ids():
        for exchange in folder.transcript(sample_id).exchanges:
            drawn = exchange.drawn
            if exchange.answer and drawn and drawing.draw(drawn.rows) != drawn.text:
                raise InputError(
                    f"the drawing {drawing.name} has changed: it no longer gives the text that"
                    f" was shown in {folder.place(sample_id)}. Give `out=` a new folder, or in a"
                    " study give the function a new name."
                )


def _under_new_limit(folder: Folder, ours: Settings) -> Settings:
    """Return the settings saved in `folder`, updated to a new token limit if that is allowed.

    The new limit comes from `ours`, the current command's settings. It lets the user retry an
    answer that the model's server cut short. So it is allowed only while a sample with such an
    answer is unfinished, and only if no other setting differs.

    Raise InputError if the new limit would have changed an answer that is already saved.
    """
    stored = folder.settings
    limit = ours.model.max_tokens if ours.model else None
    if stored.sha256 == ours.sha256 or stored.with_token_limit(limit).sha256 != ours.sha256:
        return stored
    transcripts = {sample_id: folder.transcript(sample_id) for sample_id in folder.sample_ids()}
    cut_off = (sample_id for sample_id in transcripts if transcripts[sample_id].cut_by_server)
    if all(map(folder.played, cut_off)):
        return stored
    for sample_id, transcript in transcripts.items():
        for exchange in transcript.reusable_exchanges:
            if exchange.answer and not is_unchanged_by(exchange.answer, limit):
                raise InputError(
                    f"{folder.place(sample_id)} has an answer of {exchange.answer.output_tokens}"
                    " tokens, which this `max_tokens=` would have changed; give another limit, or"
                    " a new `out=`"
                )
    return stored.with_token_limit(limit)


def claim(folder: Folder, settings: Settings) -> None:
    """Prepare a results folder for a run, by saving `settings` and the list of samples to play.

    The caller must hold the folder's lock, since this also removes any half-written files.
    """
    for draft in folder.path.rglob(".*.part"):
        draft.unlink()
    if folder.settings.sha256 == settings.sha256 and not folder.settings.fitted_by:
        stored = settings.model_copy(update={"earlier_stamps": folder.settings.earlier_stamps})
        write_whole(folder.path / SETTINGS, stored.model_dump_json(indent=2) + "\n", replace=True)
    folder.save_asked()


def forget_failed_starts(path: Path) -> None:
    """Clean up the results folder at `path` after runs in which the model never answered.

    This deletes each sample's result file and the file that marks it as begun, and then any empty
    subfolders. The transcripts stay, since their requests may have been paid for.
    """
    for name in (RECORD, BEGUN):
        for file in path.glob(f"*/*/{name}"):
            file.unlink()
    for place in path.glob("*/*/"):
        with suppress(OSError):  # it is not empty
            place.rmdir()


@contextmanager
def concluding(conclude: Callable[[], object]) -> Iterator[None]:
    """Call `conclude` when the `with` block ends, even if the block raises an exception."""
    try:
        yield
    except BaseException:
        with suppress(InputError):  # a full disk must not hide what went wrong first
            conclude()
        raise
    conclude()
