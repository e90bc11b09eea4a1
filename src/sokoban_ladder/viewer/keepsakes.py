"""The files that a finished episode leaves, and the check of their `presentation`."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder.analysis.review import review_episode, review_replay
from sokoban_ladder.analysis.summary import Summary, summarize
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.replay.files import Opened
from sokoban_ladder.replay.format import record
from sokoban_ladder.replay.playback import MismatchError
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import Json, present

REPLAY, PAGE, RESULTS = "replay.json", "replay.html", "results.json"


class Keepsakes(NamedTuple):
    summary: Summary
    presentation: Json
    files: dict[str, str]  # in the order to write them: the results say that the rest is there

    def save(self, folder: Path, *, replace: bool = False) -> None:
        for name, content in self.files.items():
            write_whole(folder / name, content, replace=replace)


def keepsakes_of(episode: Episode) -> Keepsakes:
    review = review_episode(episode)
    presentation = present(review)
    replay = record(episode).model_copy(update={"presentation": presentation})
    files = {
        REPLAY: replay.model_dump_json() + "\n",
        PAGE: replay_page(presentation),
        RESULTS: json.dumps(replay.results.as_dict(), indent=2) + "\n",
    }
    return Keepsakes(summarize(review), presentation, files)


def check_with_solver(opened: Opened) -> None:
    """Raises MismatchError unless the levels are the seed's, and the verdicts the solver's."""
    config = opened.replay.config
    for index, stored in enumerate(opened.replay.levels if config.levels_from == "seed" else ()):
        if not stored.relaxed and stored.level() != generate_level(config.seed, index, stored.tier):
            raise MismatchError(f"level {index + 1} is not the one that seed {config.seed} gives")
    _require_same(opened.replay.presentation, present(review_replay(opened)), "presentation")


def _require_same(stored: Any, fresh: Any, place: str) -> None:
    if stored == fresh:
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        stored, fresh = dict(enumerate(stored)), dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in fresh:
            _require_same(stored.get(key), fresh[key], f"{place}.{key}")
    raise MismatchError(f"{place} differs from what playing the replay gives")
