"""This module lists every task under the name that a folder of results stores."""

from sokoban_ladder.tasks.episodes import EPISODES
from sokoban_ladder.tasks.exam import EXAM
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.skills import SKILLS
from sokoban_ladder.tasks.task import AnyTask

TASKS: dict[str, AnyTask] = {task.name: task for task in (EPISODES, EXAM, HORIZON, SKILLS)}
