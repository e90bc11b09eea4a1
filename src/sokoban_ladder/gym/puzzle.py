"""This module holds `Puzzle-v0`, one puzzle in text with one reply for each step."""

from dataclasses import replace
from typing import Any, Literal

import gymnasium
from gymnasium.error import ResetNeeded

from sokoban_ladder.analysis.checking import SolutionCheck
from sokoban_ladder.analysis.outlook import outlook_of
from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED, checked_count
from sokoban_ladder.game.config import BoardForm, ReplyForm
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, as_plan, read_final_answer
from sokoban_ladder.gym.env_settings import Info, check_options
from sokoban_ladder.gym.rendering import METADATA, checked_render_mode, picture
from sokoban_ladder.gym.text_space import MAX_PUZZLE_OBSERVATION, AnyText, text_ladder
from sokoban_ladder.levels.board import GivenBoard, as_board
from sokoban_ladder.levels.collection import any_level
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.levels.difficulty import Pushes
from sokoban_ladder.policies.forms import observation_text
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.questions import FEEDBACK
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LevelError
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.horizon.dialogue import observation_of, solution_dialogue
from sokoban_ladder.tasks.horizon.horizon_puzzles import solution_question

SOLVING_BONUS = 1
LOSING_COST = 1
_MOST_TURNS = 1000


class PuzzleEnv(gymnasium.Env[str, str]):
    """`PuzzleEnv` is a Gymnasium environment in which a model plays one puzzle in text, by turns.

    With the default reward, the rewards of any solution add up to 2. Progress towards the solution
    earns 1 in all, and solving earns 1 more. On a large board the solver may give up, and `reset`
    or `step` then raises UndecidedError. With the reward "solved" they never do.
    """

    metadata = METADATA

    def __init__(
        self,
        *,
        crates: int = 1,
        pushes: Pushes = (1, 5),
        deep: bool = False,
        turns: int = 5,
        reward: Literal["progress", "solved"] = "progress",
        board: BoardForm = "rows",
        reply: ReplyForm = "moves",
        hide: str = "",
        render_mode: str | None = None,
    ) -> None:
        if reward not in ("progress", "solved"):
            raise InputError(f"`reward=` must be progress or solved, not {reward!r}")
        forms = text_ladder(board=board, reply=reply, hide=hide).forms
        turns = checked_count(turns, "turns", _MOST_TURNS)
        question = solution_question(seed=0, forms=forms, strict=True, attempts=turns)
        self._question = replace(question, goes_on=True)
        self._curriculum = Curriculum.chosen(crates, pushes, deep)
        self._reward = reward
        self.system_prompt = self._question.rules()
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = AnyText(MAX_PUZZLE_OBSERVATION)
        self.action_space = AnyText(LEAGUE_REPLY_BYTES, min_length=0)
        # The level's `start` is the current position, but its `opt_pushes` are the first one's.
        self._level: Level | None = None
        self._checks: list[SolutionCheck] = []  # where the dialogue puts each reply's check
        self._dialogue: Dialogue[Any] | None = None
        self._turns_left = 0
        self._pushes_left: int | None = None  # None while the solver does not know

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        """Start a generated puzzle, or the board given as `options={"board": board}`."""
        check_options(options, "board")
        super().reset(seed=seed)
        if options and "board" in options:
            self._level = _level_on(options["board"], needs_pushes=self._reward == "progress")
        else:
            self._level = self._curriculum.puzzle("env", int(self.np_random.integers(MAX_SEED)))
        self._turns_left = self._question.attempts
        self._pushes_left = self._level.opt_pushes or None
        observation = self._start_dialogue(self._level)
        info = self._info(self._level) | {"system_prompt": self.system_prompt}
        return self._text(observation), info

    def _start_dialogue(self, level: Level) -> Any:
        """Start a conversation with the model about `level`, and return the opening prompt.

        The conversation is a Python generator, kept in `_dialogue`. It accepts one reply for each
        turn that remains.
        """
        question = replace(self._question, attempts=self._turns_left)
        self._dialogue = solution_dialogue(question, level, self._checks.append)
        return next(self._dialogue)

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not isinstance(action, str):
            raise ValueError(f"an action must be a reply's text, not {type(action).__name__}")
        if not (self._level and self._turns_left):
            raise ResetNeeded("the episode is over, or has not begun; call reset()")
        if not self._dialogue:  # this environment is a copy
            self._start_dialogue(self._level)
        assert self._dialogue
        decision, problem = self._read(action)
        try:
            observation = self._dialogue.send(decision)
        except StopIteration:
            observation = None

        check = self._checks.pop()
        outlook = check.outlook
        if outlook.doubt and not outlook.is_decided and self._reward == "progress":
            self._turns_left = 0
            raise outlook.doubt.as_error()
        reward = self._earned(check, fewest_pushes=self._level.opt_pushes)
        self._pushes_left = outlook.pushes_left if outlook.is_decided else None
        is_lost = outlook.lost_from is not None
        position = check.walk.positions[outlook.lost_from or -1]  # play stops at a fatal push
        self._level = replace(self._level, start=position)
        terminated = check.solved or is_lost
        truncated = not observation and not terminated

        if observation:
            self._turns_left -= 1
            feedback = problem or observation[FEEDBACK]
        else:
            self._turns_left = 0
            observation = observation_of(self._question, self._level)
            feedback = problem or str(check)
        text = self._text({**observation, FEEDBACK: feedback})
        info = self._info(self._level, is_lost=is_lost) | {"is_success": check.solved}
        return text, reward, terminated, truncated, info

    def _read(self, reply: str) -> tuple[Decision[Plan], str | None]:
        """Parse a model's reply, and return its plan (in a `Decision`) and an error message.

        The message is feedback for the model. It is None unless the reply is unusable.
        """
        wants_moves = self._question.config.reply == "moves"
        try:
            answer = read_final_answer(reply, LongPlan, wants_moves=wants_moves)
            return Decision(as_plan(answer, LongPlan)), None
        except ReplyError as error:
            return Decision(None, misses=(error.miss,)), f"The reply was unusable: {error}."

    def _earned(self, check: SolutionCheck, fewest_pushes: int) -> float:
        """Return the reward for one reply.

        `check` is the result of playing the reply, and `fewest_pushes` is the number of pushes in
        the puzzle's shortest solution. For example, a reply that completes 2 of 10 pushes earns 0.2
        for its progress.

        Progress counts even if the reply goes on to make the puzzle unwinnable. That way, the total
        reward does not depend on how the moves are split between turns.
        """
        if self._reward == "solved":
            return float(check.solved)
        assert self._pushes_left is not None and check.outlook.pushes_left is not None
        reward = (self._pushes_left - check.outlook.pushes_left) / fewest_pushes
        if check.solved:
            reward += SOLVING_BONUS
        if check.fatal_move:
            reward -= LOSING_COST
        return reward

    def _text(self, observation: Any) -> str:
        return observation_text(
            {**self._question.shown(observation), "turns_left": self._turns_left}
        )

    def _info(self, level: Level, is_lost: bool = False) -> Info:
        info: Info = {"board": str(level)}
        if is_lost:
            info["pushes_left"] = -1
        elif self._pushes_left is not None:
            info["pushes_left"] = self._pushes_left
        return info

    def render(self) -> Any:
        if self._level is None:
            raise ResetNeeded("call reset() before render()")
        return picture(self._level.room, self._level.start, self.render_mode)

    def __getstate__(self) -> dict[str, Any]:
        """Return the state to copy or pickle, without the generator that asks for replies.

        A generator cannot be copied, so a copy starts a new one from the current board.
        """
        return vars(self) | {"_dialogue": None, "_checks": []}


def _level_on(given: GivenBoard, needs_pushes: bool) -> Level:
    """Return the level on a user's board, or raise InputError if it cannot be played.

    With `needs_pushes`, raise UndecidedError if the solver cannot find its fewest pushes.
    """
    board = as_board(without_arrays(given), as_drawn=True)
    try:
        level = any_level(board.room, board.position)
    except LevelError as error:
        raise InputError(f"the board cannot be played: {error}") from None
    if needs_pushes and not level.opt_pushes:
        doubt = outlook_of(board.room, [board.position]).doubt
        assert doubt
        raise doubt.as_error()
    return level
