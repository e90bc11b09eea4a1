"""The game as spectators see it. Until the end it has no seed, notes, later level or verdict."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.viewer.page import compact
from sokoban_ladder.viewer.presentation import (
    Frame,
    Json,
    public_head,
    public_level,
    public_turn,
    start_frame,
)


class Broadcast:
    """One list of updates, which each spectator reads at its own pace. The game only appends."""

    def __init__(self) -> None:
        self._updates: list[str] = []
        self._frame: Frame = []
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()
        self._inconclusive = False

    def level_started(self, episode: Episode) -> None:
        self._frame = start_frame(episode.plays[-1])
        self._add({"head": public_head(episode), "start": public_level(episode.plays[-1])})

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        shown, level = public_turn(turn, self._frame), public_level(episode.plays[-1])
        self._frame = shown["frames"][-1]
        state = {key: level[key] for key in ("outcome", "deadlock")}
        self._add({"head": public_head(episode), "level": state, "turn": shown})

    def end(self, presentation: Json | None) -> None:
        self._inconclusive = presentation is None
        self._ended.set()
        if presentation:
            self._add({"presentation": presentation})
        self._wake()

    def _add(self, update: Json) -> None:
        self._updates.append(compact(update))
        self._wake()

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
            yield f'{{"type":"updates","first":{first},"updates":[{updates}]}}'
            if ended:
                break
            await changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), pause)
        if self._inconclusive:
            yield compact({"type": "inconclusive"})
