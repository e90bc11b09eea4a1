"""Every task, by the name that a folder stores."""

from sokoban_ladder.tasks.episodes import EPISODES
from sokoban_ladder.tasks.exam import EXAM
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.skills import SKILLS
from sokoban_ladder.tasks.task import AnyTask

TASKS: dict[str, AnyTask] = {task.name: task for task in (EPISODES, EXAM, HORIZON, SKILLS)}
