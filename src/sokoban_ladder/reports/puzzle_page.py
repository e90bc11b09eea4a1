"""This module writes the page that shows any of a folder's puzzles, and the pictures on it."""

from sokoban_ladder.common.files import write_whole
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.levels.pictures import png_of
from sokoban_ladder.models.transcript import TRANSCRIPT
from sokoban_ladder.tasks.sample_records import PUZZLE_PAGE
from sokoban_ladder.viewer.page import replay_page

PICTURE = "picture.png"


def write_puzzle_page(snapshot: Snapshot) -> None:
    """Write a folder's `puzzle.html`, and a picture of each puzzle that was asked as one."""
    folder = snapshot.folder
    has_pictures = snapshot.settings.board == "image"
    has_words = False
    for result in snapshot.results:
        place = folder.place(result.id)
        has_words = has_words or (place / TRANSCRIPT).exists()
        if has_pictures and not (place / PICTURE).exists():
            write_whole(place / PICTURE, png_of(folder.played(result.id).board), replace=True)
    page = replay_page({"hidesWords": has_words, "hasPictures": has_pictures}, entry="open-puzzle")
    write_whole(folder.path / PUZZLE_PAGE, page, replace=True)
