"""`Puzzle-v0`: one puzzle in text, one reply a step."""

from dataclasses import replace
from typing import Any, Literal

import gymnasium
from gymnasium.error import ResetNeeded

from sokoban_ladder.analysis.checking import SolutionCheck
from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED, checked_count
from sokoban_ladder.game.config import BoardForm, ReplyForm
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, as_plan, read_final_answer
from sokoban_ladder.gym.env_settings import Info, check_options
from sokoban_ladder.gym.rendering import METADATA, checked_render_mode, picture
from sokoban_ladder.gym.text_space import MAX_OBSERVATION, AnyText, text_ladder
from sokoban_ladder.levels.board import GivenBoard, as_board
from sokoban_ladder.levels.collection import level_of
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.levels.difficulty import Pushes
from sokoban_ladder.policies.forms import observation_text
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.questions import FEEDBACK
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LevelError
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.horizon.dialogue import observation_of, replies_to
from sokoban_ladder.tasks.horizon.horizon_puzzles import solution_question

SOLVING_BONUS, LOSING_COST = 1, 1
_MOST_TURNS = 1000


class PuzzleEnv(gymnasium.Env[str, str]):
    """A puzzle over several turns. The rewards of any solution add up to 2."""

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
            raise InputError(f"`reward=` is progress or solved, not {reward!r}")
        forms = text_ladder(board=board, reply=reply, hide=hide).forms
        turns = checked_count(turns, "turns", _MOST_TURNS)
        self._question = replace(solution_question(0, forms, True, turns), goes_on=True)
        self._curriculum, self._reward = Curriculum.chosen(crates, pushes, deep), reward
        self.system_prompt = self._question.rules()
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = AnyText(MAX_OBSERVATION)
        self.action_space = AnyText(LEAGUE_REPLY_BYTES, min_length=0)
        self._level: Level | None = None  # as it stands now, with the pushes of its start
        self._checks: list[SolutionCheck] = []
        self._dialogue: Dialogue[Any] | None = None
        self._turns_left = self._pushes_left = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        check_options(options, "board")
        super().reset(seed=seed)
        if options and "board" in options:
            self._level = _level_on(options["board"])
        else:
            self._level = self._curriculum.puzzle("env", int(self.np_random.integers(MAX_SEED)))
        self._turns_left, self._pushes_left = self._question.attempts, self._level.opt_pushes
        seen = self._start_dialogue(self._level)
        return self._text(seen), self._info(self._level) | {"system_prompt": self.system_prompt}

    def _start_dialogue(self, level: Level) -> Any:
        question = replace(self._question, attempts=self._turns_left)
        self._dialogue = replies_to(question, level, self._checks.append)
        return next(self._dialogue)

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not isinstance(action, str):
            raise ValueError(f"an action is a reply's text, not {type(action).__name__}")
        if not (self._level and self._turns_left):
            raise ResetNeeded("the episode is over, or not begun; call reset()")
        if not self._dialogue:
            self._start_dialogue(self._level)
        assert self._dialogue
        problem = None
        try:
            answer = read_final_answer(action, LongPlan, self._question.config.reply == "moves")
            decision = Decision[Plan](as_plan(answer, LongPlan))
        except ReplyError as error:
            decision, problem = Decision(None, (error.miss,)), f"The reply was unusable: {error}."
        try:
            seen = self._dialogue.send(decision)
        except StopIteration:
            seen = None
        check = self._checks.pop()
        reward, is_lost = self._earned(check, self._level.opt_pushes), bool(check.fatal_move)
        self._level = replace(self._level, start=check.walk.positions[check.fatal_move or -1])
        self._turns_left = self._turns_left - 1 if seen else 0
        words = problem or (seen[FEEDBACK] if seen else str(check))
        text = self._text(
            {**(seen or observation_of(self._question, self._level)), FEEDBACK: words}
        )
        info = self._info(self._level, is_lost) | {"is_success": check.solved}
        is_ended = check.solved or is_lost
        return text, reward, is_ended, not (seen or is_ended), info

    def _earned(self, check: SolutionCheck, fewest: int) -> float:
        """What was gained up to a fatal push counts, so that no split of the moves matters."""
        before, self._pushes_left = self._pushes_left, check.pushes_left_at_fault
        if self._reward == "solved":
            return float(check.solved)
        at_end = SOLVING_BONUS * check.solved - LOSING_COST * bool(check.fatal_move)
        return (before - self._pushes_left) / fewest + at_end

    def _text(self, observation: Any) -> str:
        return observation_text(
            {**self._question.shown(observation), "turns_left": self._turns_left}
        )

    def _info(self, level: Level, is_lost: bool = False) -> Info:
        return {"board": str(level), "pushes_left": -1 if is_lost else self._pushes_left}

    def render(self) -> Any:
        if self._level is None:
            raise ResetNeeded("call reset() before render()")
        return picture(self._level.room, self._level.start, self.render_mode)

    def __getstate__(self) -> dict[str, Any]:
        """A generator cannot be copied, so a copy starts its own where this one stands."""
        return vars(self) | {"_dialogue": None, "_checks": []}


def _level_on(given: GivenBoard) -> Level:
    board = as_board(without_arrays(given), as_drawn=True)
    try:
        return level_of(board.room, board.position)
    except LevelError as error:
        raise InputError(f"the board cannot be played: {error}") from None
