"""This module holds `Run`: a finished episode, with its analysis and its files."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from sokoban_ladder.analysis.episode_analysis import Analysis, summarize
from sokoban_ladder.analysis.review import Review, review_episode
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.record import Json
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.models.transcript import TRANSCRIPT
from sokoban_ladder.replay.format import record
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import present

REPLAY = "replay.json"
PAGE = "replay.html"
RESULTS = "results.json"


@dataclass(frozen=True, repr=False)
class Run:
    """A run is a finished episode, with its score, its analysis and the folder of its files.

    The analysis is computed when it is first asked for. It is never read from a stored file.
    """

    episode: Episode
    folder: Path | None = None

    @property
    def score(self) -> int:
        return self.episode.score.total

    @property
    def results(self) -> dict[str, Any]:
        """Return the episode's score and outcome, as they are saved in `results.json`."""
        return self.episode.results()

    @cached_property
    def review(self) -> Review:
        """Return the episode with a verdict on each push, such as best or fatal."""
        return review_episode(self.episode)

    @cached_property
    def analysis(self) -> Analysis:
        """Return the summary of the episode's pushes and mistakes that `sokoban analyze` shows."""
        return summarize(self.review)

    @cached_property
    def presentation(self) -> Json:
        """Return the JSON data from which the HTML replay viewer draws this episode."""
        return present(self.review)

    @cached_property
    def files(self) -> dict[str, str]:
        """Return a dict from the name of each of the run's files to its text.

        Write the files in this order. `results.json` comes last, so that its presence shows that
        the other files were written too.
        """
        return self._files(self.presentation)

    def page(self, transcript: Literal["beside", "elsewhere"] | None) -> str:
        """Return the HTML page of the episode, which leaves out the player's own words.

        `transcript` says where those words will be, if there are any. The page then gives the
        command that shows them.
        """
        return replay_page(self.presentation | ({"transcript": transcript} if transcript else {}))

    def _files(self, presentation: Json | None) -> dict[str, str]:
        replay = record(self.episode).model_copy(update={"presentation": presentation})
        files = {REPLAY: replay.model_dump_json() + "\n"}
        if presentation:
            has_transcript = self.folder and (self.folder / TRANSCRIPT).exists()
            files[PAGE] = self.page(transcript="beside" if has_transcript else None)
        files[RESULTS] = json.dumps(self.results, indent=2) + "\n"
        return files

    def write(self, folder: Path, replace: bool = False, analysed: bool = True) -> None:
        """Write the episode's replay, HTML viewer page and results as files in `folder`.

        `replace` allows them to overwrite earlier files. With `analysed` false, the page and the
        solver's analysis are left out. `sokoban view` can make them later.
        """
        if replace and not analysed:
            (folder / PAGE).unlink(missing_ok=True)
        files = self.files if analysed else self._files(presentation=None)
        for name, content in files.items():
            write_whole(folder / name, content, replace=replace)

    def __repr__(self) -> str:
        label = self.episode.player.label
        seed = self.episode.config.seed
        return f"Run(policy={label!r}, seed={seed}, score={self.score})"
