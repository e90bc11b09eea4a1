"""`Ladder-v0`: the whole text game, one turn a step."""

import json
import string
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text

from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.game.config import variant_tiers
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, parse_reply
from sokoban_ladder.gym.pictures import METADATA, checked_render_mode, picture
from sokoban_ladder.ladder import new_episode
from sokoban_ladder.policies.model.prompt import observation_text, system_prompt

_MAX_OBSERVATION = 16_384

Info = dict[str, Any]


class _AnyText(Text):
    """Samples are ASCII, but notes and replies may hold any character."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class LadderEnv(gymnasium.Env[str, str]):
    """`reset(seed=42)` is the ladder of `sokoban run --seed 42`. Rewards add up to the score."""

    metadata = METADATA

    def __init__(self, variant: str = "ladder", render_mode: str | None = None) -> None:
        variant_tiers(variant)
        self._variant, self.render_mode = variant, checked_render_mode(render_mode)
        self.observation_space = _AnyText(_MAX_OBSERVATION, charset=string.printable)
        self.action_space = _AnyText(LEAGUE_REPLY_BYTES, min_length=0, charset=string.printable)
        self._episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        self._episode = episode = new_episode(seed, self._variant, kind="llm")
        return observation_text(episode.observation()), {
            "system_prompt": system_prompt(episode.config, "")
        }

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not isinstance(action, str):
            raise ValueError(f"an action is a reply's text, not {type(action).__name__}")
        episode = self._episode
        if episode is None or episode.done:
            raise ResetNeeded("the episode is over, or not begun; call reset()")
        info: Info = {}
        before = episode.score.total
        try:
            episode.play(parse_reply(action))
        except ReplyError as error:
            info["reply_error"] = str(error)
            episode.play(None, misses=(error.miss,))
        reward = float(episode.score.total - before)
        if not episode.done:
            return observation_text(episode.observation()), reward, False, False, info
        info["results"] = episode.results()
        return json.dumps({"done": True}), reward, True, False, info

    def render(self) -> Any:
        if self._episode is None:
            raise ResetNeeded("call reset() before render()")
        now = self._episode.plays[-1]
        return picture(now.level.room, now.position, self.render_mode)
