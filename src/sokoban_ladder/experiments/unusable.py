"""This module finds an example of an unusable reply among some results, to show to a user.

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
from sokoban_ladder.runs.transcript_replies import unusable_example
from sokoban_ladder.tasks.horizon.solution_record import SolutionRecord


class UnusableReply(NamedTuple):
    """An `UnusableReply` is a model's reply that could not be read as an answer.

    `words` is its text, `cause` is why it was unusable, and `folder` holds its sample's files.
    """

    folder: Path
    cause: Miss
    words: str


def unusable_reply_in(paths: Sequence[Path]) -> UnusableReply | None:
    """Return one example of a reply that could not be used, from the results at `paths`.

    Only replies that were unusable through the player's own fault count, and the example is of the
    commonest kind. Return None if no saved transcript has such a reply.
    """
    counts = Counter[Miss]()
    first_folders: dict[Miss, Path] = {}
    for path in paths:
        for folder, misses in _misses_under(path):
            counts.update(misses)
            if misses and (folder / TRANSCRIPT).is_file():
                for cause in misses:
                    first_folders.setdefault(cause, folder)
    for cause, _ in counts.most_common():
        if cause.is_players_fault and cause in first_folders:
            folder = first_folders[cause]
            if (words := _words_in(folder, cause)) is not None:
                return UnusableReply(folder, cause, words)
    return None


def _misses_under(path: Path) -> Iterator[tuple[Path, Mapping[Miss, int]]]:
    """Yield the folder of each sample at a path, with its unusable replies counted by cause."""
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
    """Return the text of a model's reply that was unusable for the reason `cause`.

    The reply is looked up in `folder`, which holds one sample's files. The result is None if there
    is no such reply.
    """
    puzzle = puzzle_at(folder)
    seed = None
    if isinstance(puzzle, SolutionRecord):
        plans = [*puzzle.earlier, puzzle.plan]
        lost_turns = {number for number, plan in enumerate(plans, 1) if plan is None}
    elif puzzle:
        lost_count, _ = puzzle.turns_without_reply
        lost_turns = {1} if lost_count else set()
    else:
        episode = load_replay(folder).episode
        seed = episode.config.seed
        lost_turns = {turn.number for turn in episode.turns if turn.source is Source.FALLBACK}
    return unusable_example(folder, seed, lost_turns, cause)
