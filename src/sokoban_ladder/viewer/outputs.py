"""The files that a finished episode leaves."""

import json
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.analysis.review import review_episode
from sokoban_ladder.analysis.summary import Summary, summarize
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.replay.format import record
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import Json, present

REPLAY, PAGE, RESULTS = "replay.json", "replay.html", "results.json"


class Outputs(NamedTuple):
    summary: Summary
    presentation: Json
    files: dict[str, str]  # in the order to write them: the results say that the rest is there

    def save(self, folder: Path, replace: bool = False) -> None:
        for name, content in self.files.items():
            write_whole(folder / name, content, replace=replace)


def outputs_of(episode: Episode) -> Outputs:
    review = review_episode(episode)
    presentation = present(review)
    replay = record(episode).model_copy(update={"presentation": presentation})
    files = {
        REPLAY: replay.model_dump_json() + "\n",
        PAGE: replay_page(presentation),
        RESULTS: json.dumps(replay.results.as_dict(), indent=2) + "\n",
    }
    return Outputs(summarize(review), presentation, files)
