"""One hosted episode, from the empty seat to the last frame."""

import asyncio
import logging
from collections.abc import Sequence

from sokoban_ladder.game.config import ALIAS, Config, Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.base import Policy, Scripted
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.scripted import BASELINES
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Listener, play_episode
from sokoban_ladder.server.broadcast import Broadcast
from sokoban_ladder.server.config import GameConfig
from sokoban_ladder.server.failure import PlayerFailure
from sokoban_ladder.server.hosted_model import connect_model
from sokoban_ladder.server.seat import Registration, Seat
from sokoban_ladder.viewer.presentation import Json

log = logging.getLogger(__name__)


class Match(Listener):
    """If it is not `timed`, a person plays: no lobby, turn or game has a clock."""

    def __init__(
        self, config: GameConfig, game: Config, levels: Sequence[Level] = (), *, timed: bool = True
    ) -> None:
        self._config, self._game, self._levels, self._timed = config, game, levels, timed
        self.broadcast = Broadcast()
        budget_ms = config.turn_budget_ms if timed else None
        self.seat = Seat(config.tokens[0], game.turn_moves, budget_ms, self.broadcast)
        self.episode: Episode | None = None

    async def play(self) -> Episode:
        """Raises Failure if the episode is to have no score."""
        config, loop = self._config, asyncio.get_running_loop()
        await asyncio.wait(
            [self.seat.registration], timeout=config.lobby_seconds if self._timed else None
        )
        if not self.seat.registration.done():
            raise PlayerFailure(f"no player registered within {config.lobby_seconds:g} s")
        registration, registered_at = self.seat.registration.result(), loop.time()
        policy = await self._policy_of(registration)

        names = [registration.label.strip(), *(seat.name for seat in config.players)]
        label = next(filter(None, names), registration.scripted or ALIAS)
        self.episode = start_episode(
            self._game, Player(label=label, kind=registration.kind), self._levels
        )
        seconds = config.wall_clock_budget_seconds if self._timed else None
        await play_episode(self.episode, policy, self, seconds, started=registered_at)
        return self.episode

    async def _policy_of(self, registration: Registration) -> Policy:
        if registration.scripted is not None:
            if registration.scripted not in BASELINES:
                name = registration.scripted[:32]
                raise PlayerFailure(
                    f"unknown baseline {name!a}; choose from {', '.join(BASELINES)}"
                )
            return Scripted(BASELINES[registration.scripted])
        if registration.prompt is not None:
            model = await connect_model(self._config)
            return ModelPolicy.of(model, self._game, registration.prompt, league=True)
        return self.seat.remote

    def level_started(self, episode: Episode) -> None:
        self.broadcast.level_started(episode)

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        self.broadcast.turn_played(episode, turn)
        self.seat.send(
            {
                "type": "turn",
                "turn": turn.number,
                "tick": turn.ticks[-1].number,
                "level": turn.level + 1,
                "of": len(episode.config.tier_ladder),
                "alias": ALIAS,
            }
        )
        if turn.misses:
            log.info("Turn %d: %s", turn.number, ", ".join(turn.misses))

    async def close(self, presentation: Json | None) -> None:
        """Tell everyone that it is over; with no presentation, that there is no result."""
        self.broadcast.end(presentation)
        result = self.episode.results() if self.episode and presentation else None
        await self.seat.hang_up({"done": True, "result": result})
