"""What the server leaves for the platform: replay, events and results, or one declared failure."""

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
    results: ArtifactUri | None
    replay: ArtifactUri | None
    events: ArtifactUri | None
    failure: ArtifactUri | None

    @classmethod
    def from_environment(cls) -> Self:
        names = ("RESULTS", "SAVE_REPLAY", "EVENTS", "PLAYER_FAILURE")
        artifacts = cls(*(ArtifactUri.of(f"COGAME_{name}_URI") for name in names))
        for uri in filter(None, artifacts):
            uri.require_writable()
        if artifacts.results and (path := artifacts.results.path) and _holds_something(path):
            raise InputError(f"COGAME_RESULTS_URI: {path} holds results already; remove it first")
        return artifacts

    def publish(self, run: Run) -> None:
        """Write each, whatever became of the one before. The results mark the end, so come last."""
        try:
            if self.replay:
                self.replay.write(run.files[REPLAY])
        finally:
            self._publish_events(run)
            if self.results:
                self.results.write(run.files[RESULTS])

    def _publish_events(self, run: Run) -> None:
        if self.events:
            try:
                plays = enumerate(run.episode.plays, 1)
                self.events.write(json.dumps([it for n, play in plays for it in _events(n, play)]))
            except InputError as error:
                log.warning("%s; the events are optional, so the results follow", error)

    def declare(self, failure: HostingError) -> None:
        if self.failure is None:
            raise failure
        declaration = {"message": str(failure), "failed_policy_index": 0, "kind": failure.kind}
        self.failure.write(json.dumps(declaration))


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _events(level: int, play: LevelPlay) -> Iterator[dict[str, Any]]:
    def event(tick: int, kind: str, cell: int, **fields: object) -> dict[str, Any]:
        x, y = play.level.room.xy(cell)
        return {"tick": tick, "kind": kind, "agent": 0, "level": level, "x": x, "y": y, **fields}

    start = play.turns[0].ticks[0].number - 1
    yield event(start, "level_start", play.level.start.cog, tier=play.level.tier)
    for turn in play.turns:
        if turn.source is Source.FALLBACK:
            first = turn.ticks[0]
            yield event(first.number, "no_usable_reply", first.before.cog, misses=turn.misses)
        for tick in turn.ticks:
            if tick.pushed:
                yield event(tick.number, "push", tick.after.cog, dir=tick.move)
    if play.deadlock:
        yield event(start + play.moves, "deadlock", play.deadlock.crate, test=play.deadlock.kind)
    else:
        yield event(start + play.moves, play.outcome, play.position.cog)
