"""This module writes what the server leaves for the platform after an episode.

That is either the replay, the events and the results, or a declaration of why there are none.
"""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.history import LevelPlay
from sokoban_ladder.game.plan import Source
from sokoban_ladder.runs.finished_run import REPLAY, RESULTS, Run
from sokoban_ladder.server.failure import HostingError
from sokoban_ladder.server.uris import ArtifactUri

log = logging.getLogger(__name__)


class Artifacts(NamedTuple):
    """`Artifacts` holds the URIs at which Softmax's Coworld platform wants an episode's outputs.

    A field is None if the platform does not want that output.
    """

    results: ArtifactUri | None
    replay: ArtifactUri | None
    events: ArtifactUri | None
    failure: ArtifactUri | None

    @classmethod
    def from_environment(cls) -> Self:
        """Return the output locations that the `COGAME_*_URI` environment variables name.

        Raise InputError if a path cannot be written, or if the results would replace earlier ones.
        """
        artifacts = cls(
            results=ArtifactUri.from_variable("COGAME_RESULTS_URI"),
            replay=ArtifactUri.from_variable("COGAME_SAVE_REPLAY_URI"),
            events=ArtifactUri.from_variable("COGAME_EVENTS_URI"),
            failure=ArtifactUri.from_variable("COGAME_PLAYER_FAILURE_URI"),
        )
        for uri in filter(None, artifacts):
            uri.require_writable()
        path = artifacts.results.path if artifacts.results else None
        if path and _is_nonempty_file(path):
            raise InputError(f"COGAME_RESULTS_URI: {path} holds results already; remove it first")
        return artifacts

    def publish(self, run: Run) -> None:
        """Write a finished episode's replay, event log and results for the hosting platform.

        Each is tried even if an earlier one fails. The results come last, because the platform
        treats their arrival as the end of the episode.
        """
        try:
            if self.replay:
                self.replay.write(run.files[REPLAY])
        finally:
            self._publish_events(run)
            if self.results:
                self.results.write(run.files[RESULTS])

    def _publish_events(self, run: Run) -> None:
        if not self.events:
            return
        events = [
            event
            for number, play in enumerate(run.episode.plays, 1)
            for event in _level_events(number, play)
        ]
        try:
            self.events.write(json.dumps(events))
        except InputError as error:
            log.warning("%s; the events are optional, so the results follow", error)

    def declare(self, failure: HostingError) -> None:
        """Report why the episode has no score to Softmax's Coworld platform, which hosts it.

        `failure` is written to the URI that the platform gave for failures. If it gave none,
        `failure` is raised instead.
        """
        if self.failure is None:
            raise failure
        declaration = {"message": str(failure), "failed_policy_index": 0, "kind": failure.kind}
        self.failure.write(json.dumps(declaration))


def _is_nonempty_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _level_events(level: int, play: LevelPlay) -> Iterator[dict[str, Any]]:
    """Yield a played level's events, such as pushes, formatted for Softmax's Coworld platform.

    `level` is the level's number, counted from 1.
    """

    def event(tick: int, kind: str, cell: int, **fields: object) -> dict[str, Any]:
        x, y = play.level.room.xy(cell)
        return {"tick": tick, "kind": kind, "agent": 0, "level": level, "x": x, "y": y, **fields}

    start_tick = play.turns[0].ticks[0].number - 1
    yield event(start_tick, "level_start", play.level.start.cog, tier=play.level.tier)
    for turn in play.turns:
        if turn.source is Source.FALLBACK:
            first = turn.ticks[0]
            yield event(first.number, "no_usable_reply", first.before.cog, misses=turn.misses)
        for tick in turn.ticks:
            if tick.pushed:
                yield event(tick.number, "push", tick.after.cog, dir=tick.move)
    end_tick = start_tick + play.moves
    if play.deadlock:
        yield event(end_tick, "deadlock", play.deadlock.crate, test=play.deadlock.kind)
    else:
        yield event(end_tick, play.outcome, play.position.cog)
