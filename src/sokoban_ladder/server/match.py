"""This module plays one hosted episode, from the wait for a player to the last message."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path

from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import ALIAS, Config, PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.interfaces import Policy, Scripted
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.policies.scripted import BASELINES
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Listener, play_episode
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.server.broadcast import Broadcast
from sokoban_ladder.server.failure import HostingError, Inconclusive, PlayerFailure
from sokoban_ladder.server.hosted_config import GameConfig
from sokoban_ladder.server.hosted_model import connect_model
from sokoban_ladder.server.model_clock import ClockedModel
from sokoban_ladder.server.registration import Registration
from sokoban_ladder.server.seat import Seat

log = logging.getLogger(__name__)


class Match(Listener):
    """A `Match` runs one episode on the server, for one connected player and any spectators.

    `config` has the settings from Softmax's Coworld platform, and `game` has the rules. `timed` is
    false when a person plays, and there are then no time limits.
    """

    def __init__(
        self, config: GameConfig, game: Config, levels: Sequence[Level] = (), *, timed: bool = True
    ) -> None:
        self._config = config
        self._game = game
        self._levels = levels
        self.is_timed = timed
        self.broadcast = Broadcast()
        self.seat = Seat(
            token=config.tokens[0],
            turn_moves=game.turn_moves,
            budget_ms=config.turn_budget_ms if timed else None,
            broadcast=self.broadcast,
        )
        self.episode: Episode | None = None
        self._model: ClockedModel | None = None

    async def play(self) -> Episode:
        """Wait for a player, play the episode and return it.

        Raise HostingError if the episode cannot be scored fairly, as when the server or the
        model's API fails.
        """
        config = self._config
        registration = await self._wait_for_player()
        registered_at = asyncio.get_running_loop().time()
        policy = await self._policy_of(registration)

        # The platform's name comes first, so that no player can take another's.
        names = [*(seat.name for seat in config.players), registration.label]
        label = next((name for name in names if name.strip()), registration.scripted or ALIAS)
        player = PlayerInfo(label=label, kind=registration.kind)
        self.episode = episode = start_episode(self._game, player, self._levels)
        seconds = config.wall_clock_budget_seconds if self.is_timed else None
        fault = await play_episode(
            episode, policy, listener=self, seconds=seconds, started=registered_at
        )
        if fault and self.is_timed:
            raise Inconclusive(f"the server failed: {episode.settled().stop_detail}")
        if self._model:
            turns_without_plan = {turn.number for turn in episode.turns if not turn.plan}
            await self._model.wait_for_late_answers(turns_without_plan)
            self._model.outages.check_clock(episode, config.wall_clock_budget_seconds)
            self._model.outages.check_turns(episode)
        return episode

    async def _wait_for_player(self) -> Registration:
        """Wait for a player to join, and return its first message, which says how it will play.

        Raise PlayerFailure if no player joins in time.
        """
        seconds = self._config.lobby_seconds
        await asyncio.wait([self.seat.registration], timeout=seconds if self.is_timed else None)
        if not self.seat.registration.done():
            raise PlayerFailure(f"no player registered within {seconds:g} s")
        return self.seat.registration.result()

    async def _policy_of(self, registration: Registration) -> Policy[Observation, Plan]:
        """Return the policy that will choose this episode's moves, as `registration` requests.

        `registration` is the first message from the player's program. It requests one of these:

        - a built-in algorithm, which it names
        - a language model, which the server calls with a prompt from that message
        - moves that the program will send over its WebSocket

        Raise PlayerFailure if the request is invalid.
        """
        if registration.problem:
            raise PlayerFailure(registration.problem)
        if registration.scripted is not None:
            return Scripted(BASELINES[registration.scripted])
        if registration.prompt is not None:
            self._model = await connect_model(self._config)
            question = PlanQuestion(self._game)
            prompt = Prompt.of(question, registration.prompt, league=True)
            return ModelPolicy(self._model, question, prompt)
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
        if self._model:
            self._model.outages.check_turns(episode)

    async def close(self, run: Run, saved_in: Path | None = None) -> None:
        """Send the episode's result to the player and the spectators, and disconnect the player.

        `saved_in` is the folder with the episode's files, which is shown to a human player.
        """
        saved = {"savedIn": encodable(str(saved_in))} if saved_in else {}
        self.broadcast.end({"presentation": run.presentation, **saved})
        await self.seat.hang_up({"done": True, "result": run.results})

    async def abandon(self, failure: HostingError) -> None:
        """Tell the player and the spectators that `failure` ended the episode with no score."""
        self.broadcast.end(failure)
        await self.seat.hang_up({"done": True, "result": None, **failure.public})
