"""A finished episode with its analysis, and the files that it leaves."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sokoban_ladder.analysis.episode_analysis import Analysis, summarize
from sokoban_ladder.analysis.review import Review, review_episode
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.record import Json
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.replay.format import record
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import present

REPLAY, PAGE, RESULTS = "replay.json", "replay.html", "results.json"


@dataclass(frozen=True, repr=False)
class Run:
    """A finished episode. Its analysis is made when first asked for, and is never an old one."""

    episode: Episode
    folder: Path | None = None

    @property
    def score(self) -> int:
        return self.episode.score.total

    @property
    def results(self) -> dict[str, Any]:
        """What `results.json` holds."""
        return self.episode.results()

    @cached_property
    def review(self) -> Review:
        return review_episode(self.episode)

    @cached_property
    def analysis(self) -> Analysis:
        """What `sokoban analyze` says."""
        return summarize(self.review)

    @cached_property
    def presentation(self) -> Json:
        return present(self.review)

    @cached_property
    def files(self) -> dict[str, str]:
        """Each file's text, in the order to write them: the results say that the rest is there."""
        return self._files(self.presentation)

    def _files(self, presentation: Json | None) -> dict[str, str]:
        replay = record(self.episode).model_copy(update={"presentation": presentation})
        return {
            REPLAY: replay.model_dump_json() + "\n",
            **({PAGE: replay_page(presentation)} if presentation else {}),
            RESULTS: json.dumps(self.results, indent=2) + "\n",
        }

    def write(self, folder: Path, replace: bool = False, analysed: bool = True) -> None:
        """Unless it is `analysed` there is no page, which `sokoban view` can make later."""
        if replace and not analysed:
            (folder / PAGE).unlink(missing_ok=True)
        for name, content in (self.files if analysed else self._files(None)).items():
            write_whole(folder / name, content, replace=replace)

    def __repr__(self) -> str:
        label, seed = self.episode.player.label, self.episode.config.seed
        return f"Run(policy={label!r}, seed={seed}, score={self.score})"
