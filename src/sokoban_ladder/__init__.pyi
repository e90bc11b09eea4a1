from .analysis.checking import SolutionCheck as SolutionCheck, check_solution as check_solution
from .analysis.grading import Grade as Grade, grade as grade
from .analysis.solving import pushes_left as pushes_left, solve as solve
from .api import (
    evaluate as evaluate,
    evaluate_async as evaluate_async,
    exam as exam,
    exam_async as exam_async,
    horizon as horizon,
    horizon_async as horizon_async,
    run as run,
    run_async as run_async,
    skills as skills,
    skills_async as skills_async,
)
from .common.errors import UndecidedError as UndecidedError
from .game.observation import Observation as Observation
from .game.plan_reading import ReplyError as ReplyError
from .game.reply import parse_reply as parse_reply
from .gym.puzzle_tools import PuzzleTools as PuzzleTools
from .ladder import new_episode as new_episode
from .levels.board import Board as Board
from .levels.generator import generate_level as generate_level
from .policies.model.spec import ModelSpec as ModelSpec
from .policies.own_code import AgentError as AgentError, AgentReply as AgentReply
from .reports.results_table import load_results as load_results
from .rewards import (
    progress_reward as progress_reward,
    puzzle_reward as puzzle_reward,
    solution_reward as solution_reward,
)
from .runs.loading import load_replay as load_replay
from .runs.playing import save_episode as save_episode

__version__: str
