"""`Ladder-v0`: the whole text game, one turn a step."""

import json
from random import Random
from typing import Any, Literal

import gymnasium
from gymnasium.error import ResetNeeded

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED, checked_seed
from sokoban_ladder.game.config import MAX_LEVELS, PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, parse_reply
from sokoban_ladder.gym.env_settings import Info, check_options
from sokoban_ladder.gym.rendering import METADATA, checked_render_mode, picture
from sokoban_ladder.gym.text_space import MAX_OBSERVATION, AnyText, text_ladder
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.forms import observation_text
from sokoban_ladder.policies.questions import PlanQuestion

_DRAWN = 6  # levels of a collection that is too large to be one ladder


class _Winner(int):
    """A winner. Vector wrappers stack a plain int into an array where a loser's None cannot go."""


def _text_of(episode: Episode) -> str:
    return observation_text(PlanQuestion(episode.config).shown(episode.observation()))


class LadderEnv(gymnasium.Env[str, str]):
    """The text game. `reset(seed=42)` is the ladder of `sokoban run --seed 42`.

    Rewards add up to the score, or with `reward="solver"` to the pushes gained on each level.
    """

    metadata = METADATA

    def __init__(
        self,
        *,
        reward: Literal["score", "solver"] = "score",
        render_mode: str | None = None,
        **choice: Any,
    ) -> None:
        if reward not in ("score", "solver"):
            raise InputError(f"reward= is score or solver, not {reward!r}")
        self._ladder, self._reward = text_ladder(**choice), reward
        self._own = self._ladder.collection().levels if self._ladder.file else []
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = AnyText(MAX_OBSERVATION)
        self.action_space = AnyText(LEAGUE_REPLY_BYTES, min_length=0)
        self._episode: Episode | None = None
        self._nearest: dict[int, int] = {}  # by level, the fewest pushes left after any turn

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        check_options(options)
        super().reset(seed=seed)
        seed = int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        levels = (
            self._own if len(self._own) <= MAX_LEVELS else Random(seed).sample(self._own, _DRAWN)
        )
        config = self._ladder.config(checked_seed(seed), levels)
        self._episode, self._nearest = start_episode(config, PlayerInfo(kind="llm"), levels), {}
        info = {"system_prompt": PlanQuestion(config).rules()}
        return _text_of(self._episode), info

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not isinstance(action, str):
            raise ValueError(f"an action is a reply's text, not {type(action).__name__}")
        episode = self._episode
        if episode is None or episode.done:
            raise ResetNeeded("the episode is over, or not begun; call reset()")
        info: Info = {}
        level, before = episode.level_in_play().level, episode.score.total
        try:
            turn = episode.play(parse_reply(action))
        except ReplyError as error:
            info["reply_error"] = str(error)
            turn = episode.play(None, misses=(error.miss,))
        if self._reward == "solver":
            info["grade"] = Grade(level.room, turn, info.get("reply_error"))
            reward = self._new_ground(info["grade"])
        else:
            reward = episode.score.total - before
        if not episode.done:
            return _text_of(episode), float(reward), False, False, info
        results = info["results"] = episode.results()
        if results["winner"] is not None:
            results["winner"] = _Winner(results["winner"])
        return json.dumps({"done": True}), float(reward), True, False, info

    def _new_ground(self, grade: Grade) -> int:
        """The turn's points, less any that only win back what earlier turns gave up."""
        before, after = grade.pushes_left_before, grade.pushes_left_after
        if before is None or after is None:
            return grade.points
        nearest = self._nearest.get(grade.turn.level, before)
        self._nearest[grade.turn.level] = min(nearest, after)
        return max(0, nearest - after)

    def render(self) -> Any:
        if self._episode is None:
            raise ResetNeeded("call reset() before render()")
        now = self._episode.plays[-1]
        return picture(now.level.room, now.position, self.render_mode)
