"""Every kind of task, by the name that a folder stores."""

from typing import Any

from sokoban_ladder.tasks.episodes import EPISODES
from sokoban_ladder.tasks.exam import EXAM
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.kind import Kind
from sokoban_ladder.tasks.skills import SKILLS

KINDS: dict[str, Kind[Any, Any, Any]] = {
    kind.name: kind for kind in (EPISODES, EXAM, HORIZON, SKILLS)
}
