"""This module sends a running game to its spectators.

Until the game ends, they get no seed, no notes, no later level and no verdict on a push.
"""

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
    frame_after,
    public_head,
    public_level,
    public_turn,
    start_frame,
)


class Broadcast:
    """A broadcast is a list of updates, which each spectator reads at its own pace.

    The game only appends to the list, so a slow spectator cannot hold it up.
    """

    def __init__(self) -> None:
        # A page may outlive this server and connect to another, so it must tell them apart.
        self.episode_id = secrets.token_hex(8)
        self._updates: list[str] = []
        self._latest_frame: Frame = []
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()
        self._failure: HostingError | None = None

    def level_started(self, episode: Episode) -> None:
        """Add an update for the spectators, with the board of the level that has just started."""
        play = episode.plays[-1]
        self._latest_frame = start_frame(play)
        self._add({"head": public_head(episode), "start": public_level(play)})
        self._wake_readers()

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        """Add an update for the spectators, with a turn, the new score and the level's outcome."""
        play = episode.plays[-1]
        turn_data = public_turn(turn, self._latest_frame)
        level_data = public_level(play)
        self._latest_frame = frame_after(self._latest_frame, turn_data["changes"])
        state = {key: level_data[key] for key in ("outcome", "deadlock")}
        self._add({"head": public_head(episode), "level": state, "turn": turn_data})
        # A level that was given up spends its other turns waiting, and those are sent together.
        if not turn.gives_up or play.outcome is not Outcome.RUNNING:
            self._wake_readers()

    def end(self, ending: Json | HostingError) -> None:
        """End the stream of updates that spectators get, because the game is over.

        `ending` is either the final update, or the error that left the game without a result.
        """
        if isinstance(ending, HostingError):
            self._failure = ending
        else:
            self._add(ending)
        self._ended.set()
        self._wake_readers()

    def _add(self, update: Json) -> None:
        self._updates.append(compact(update))

    def _wake_readers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def messages(self, pause: float) -> AsyncIterator[str]:
        """Yield a message with all the updates so far, and then messages with the new ones.

        Messages are at least `pause` seconds apart, until the game ends.
        """
        sent_count = 0
        while True:
            changed = self._changed
            has_ended = self._ended.is_set()
            first = sent_count
            sent_count = len(self._updates)
            updates = ",".join(self._updates[first:])
            head = f'"type":"updates","episode":"{self.episode_id}","first":{first}'
            yield f'{{{head},"updates":[{updates}]}}'
            if has_ended:
                break
            await changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), pause)
        if self._failure:
            yield compact({"type": "inconclusive", **self._failure.public})
