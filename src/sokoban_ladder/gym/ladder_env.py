"""This module holds `Ladder-v0`, the whole text game with one turn for each step."""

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

_LEVELS_DRAWN = 6  # from a level file that is too large to be one ladder


class _Winner(int):
    """A `_Winner` is an int subclass for the "winner" field in a finished game's results.

    That field is None in a game with no winner. Gymnasium's vector wrappers would collect plain
    ints into an integer array, which cannot hold a None from another game.
    """


def _text_of(episode: Episode) -> str:
    """Return the text of the observation for an episode's next turn."""
    return observation_text(PlanQuestion(episode.config).shown(episode.observation()))


class LadderEnv(gymnasium.Env[str, str]):
    """`LadderEnv` is a Gymnasium environment in which a model plays several levels in a row.

    Each observation is the text shown for one turn, and each action is the model's reply.
    `reset(seed=42)` starts the same levels as the command `sokoban run --seed 42`.

    By default the rewards add up to the game's score. With `reward="solver"`, a turn is rewarded
    for reducing the number of pushes still needed to solve its level.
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
            raise InputError(f"reward= must be score or solver, not {reward!r}")
        self._ladder = text_ladder(**choice)
        self._reward = reward
        self._file_levels = self._ladder.collection().levels if self._ladder.file else []
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = AnyText(MAX_OBSERVATION)
        self.action_space = AnyText(LEAGUE_REPLY_BYTES, min_length=0)
        self._episode: Episode | None = None
        self._fewest_left: dict[int, int] = {}  # by level, the fewest pushes left after any turn

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        check_options(options)
        super().reset(seed=seed)
        seed = int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        levels = self._file_levels
        if len(levels) > MAX_LEVELS:
            levels = Random(seed).sample(levels, _LEVELS_DRAWN)
        config = self._ladder.config(checked_seed(seed), levels)
        self._episode = start_episode(config, PlayerInfo(kind="llm"), levels)
        self._fewest_left = {}
        info = {"system_prompt": PlanQuestion(config).rules()}
        return _text_of(self._episode), info

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not isinstance(action, str):
            raise ValueError(f"an action must be a reply's text, not {type(action).__name__}")
        episode = self._episode
        if episode is None or episode.done:
            raise ResetNeeded("the episode is over, or has not begun; call reset()")
        info: Info = {}
        level = episode.level_in_play().level
        score_before = episode.score.total
        try:
            turn = episode.play(parse_reply(action))
        except ReplyError as error:
            info["reply_error"] = str(error)
            turn = episode.play(None, misses=(error.miss,))
        if self._reward == "solver":
            info["grade"] = Grade(level.room, turn, error=info.get("reply_error"))
            reward = self._solver_reward(info["grade"])
        else:
            reward = episode.score.total - score_before
        if not episode.done:
            return _text_of(episode), float(reward), False, False, info
        results = episode.results()
        if results["winner"] is not None:
            results["winner"] = _Winner(results["winner"])
        info["results"] = results
        return json.dumps({"done": True}), float(reward), True, False, info

    def _solver_reward(self, grade: Grade) -> int:
        """Return the reward for the turn in `grade`: its new progress on the level, in pushes.

        The reward is how far the number of pushes still needed fell below its lowest earlier value.
        So undoing a setback earns nothing. A turn that makes the level unwinnable gets −1.
        """
        before, after = grade.pushes_left_before, grade.pushes_left_after
        if before is None or after is None:
            return grade.points
        fewest_left = self._fewest_left.get(grade.turn.level, before)
        self._fewest_left[grade.turn.level] = min(fewest_left, after)
        return max(0, fewest_left - after)

    def render(self) -> Any:
        if self._episode is None:
            raise ResetNeeded("call reset() before render()")
        play = self._episode.plays[-1]
        return picture(play.level.room, play.position, self.render_mode)
