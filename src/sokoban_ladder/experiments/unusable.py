"""Find one unusable reply among some results, to show a user what such replies look like.

A player's words may reveal its prompt, so they are for the terminal and never for a report.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.experiments.folder import SETTINGS, Folder, puzzle_at
from sokoban_ladder.game.plan import Source
from sokoban_ladder.models.transcript import TRANSCRIPT
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.runs.own_words import unusable_words
from sokoban_ladder.tasks.horizon.solution_record import SolutionRecord


class UnusableReply(NamedTuple):
    folder: Path
    cause: Miss
    words: str


def unusable_reply_in(paths: Sequence[Path]) -> UnusableReply | None:
    """Return a reply that was unusable for the commonest cause, if a transcript has one."""
    counts, first_folders = Counter[Miss](), dict[Miss, Path]()
    for path in paths:
        for folder, misses in _misses_under(path):
            counts.update(misses)
            if misses and (folder / TRANSCRIPT).is_file():
                first_folders = dict.fromkeys(misses, folder) | first_folders
    for cause, _ in counts.most_common():
        if cause.is_players_fault and cause in first_folders:
            folder = first_folders[cause]
            if (words := _words_in(folder, cause)) is not None:
                return UnusableReply(folder, cause, words)
    return None


def _misses_under(path: Path) -> Iterator[tuple[Path, Mapping[Miss, int]]]:
    """Yield the folder of each episode or puzzle at a path, with its misses."""
    if (path / SETTINGS).is_file():
        folder = Folder(path)
        for record in folder.played_records():
            yield folder.place(record.id), record.misses
    elif puzzle := puzzle_at(path):
        yield path, puzzle.misses
    elif (path / TRANSCRIPT).is_file():
        turns = load_replay(path).episode.turns
        yield path, Counter(miss for turn in turns for miss in turn.misses)


def _words_in(folder: Path, cause: Miss) -> str | None:
    puzzle, seed = puzzle_at(folder), None
    if isinstance(puzzle, SolutionRecord):
        plans = [*puzzle.earlier, puzzle.plan]
        lost_turns = {number for number, plan in enumerate(plans, 1) if plan is None}
    elif puzzle:
        lost_turns = {1} if puzzle.turns_without_reply[0] else set()
    else:
        episode = load_replay(folder).episode
        seed = episode.config.seed
        lost_turns = {turn.number for turn in episode.turns if turn.source is Source.FALLBACK}
    return unusable_words(folder, seed, lost_turns, cause)
