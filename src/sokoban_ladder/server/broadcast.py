"""The game as spectators see it. Until the end it has no seed, notes, later level or verdict."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress

from sokoban_ladder.common.record import Json
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.server.failure import HostingError
from sokoban_ladder.viewer.page import compact
from sokoban_ladder.viewer.presentation import (
    Frame,
    public_head,
    public_level,
    public_turn,
    start_frame,
)


class Broadcast:
    """One list of updates, which each spectator reads at its own pace. The game only appends."""

    def __init__(self) -> None:
        self.episode_id = secrets.token_hex(8)  # a page may outlive us, and meet another server
        self._updates: list[str] = []
        self._frame: Frame = []
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()
        self._failure: HostingError | None = None

    def level_started(self, episode: Episode) -> None:
        self._frame = start_frame(episode.plays[-1])
        self._add({"head": public_head(episode), "start": public_level(episode.plays[-1])})
        self._wake()

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        shown, level = public_turn(turn, self._frame), public_level(episode.plays[-1])
        self._frame = shown["frames"][-1]
        state = {key: level[key] for key in ("outcome", "deadlock")}
        self._add({"head": public_head(episode), "level": state, "turn": shown})
        # The waits of a level that was given up go out together.
        if not turn.gives_up or episode.plays[-1].outcome is not Outcome.RUNNING:
            self._wake()

    def end(self, ending: Json | HostingError) -> None:
        """Takes the last update, or the reason that there is no result."""
        if isinstance(ending, HostingError):
            self._failure = ending
        else:
            self._add(ending)
        self._ended.set()
        self._wake()

    def _add(self, update: Json) -> None:
        self._updates.append(compact(update))

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def frames(self, pause: float) -> AsyncIterator[str]:
        """All so far, and then what is new, at most one frame every `pause` seconds."""
        sent = 0
        while True:
            changed, ended = self._changed, self._ended.is_set()
            first, sent = sent, len(self._updates)
            updates = ",".join(self._updates[first:])
            head = f'"type":"updates","episode":"{self.episode_id}","first":{first}'
            yield f'{{{head},"updates":[{updates}]}}'
            if ended:
                break
            await changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), pause)
        if self._failure:
            yield compact({"type": "inconclusive", **self._failure.public})
