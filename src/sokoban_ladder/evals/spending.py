"""What an evaluation has cost, and will cost."""

from collections.abc import Sequence

from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Scored, Usage
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.game.config import Player
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.prompt import first_request, system_prompt
from sokoban_ladder.policies.model.spec import ModelSpec

_PLAN_TOKENS = 150  # a plan with a few words around it


class Forecast(Record):
    """`requests` if every turn is played; `most_requests` if each is retried too."""

    episodes: int
    requests: int = 0
    most_requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    most_output_tokens: int | None = 0


def forecast(entrant: Entrant, tasks: Sequence[Task], folder: Folder) -> Forecast:
    if isinstance(spec := entrant.who, str) or not tasks:
        return Forecast(episodes=len(tasks))
    paid = sum(it.attempt == 1 for task in tasks for it in folder.transcript(task.key).kept)
    requests = max(0, sum(task.config.max_turns for task in tasks) - paid)
    return Forecast(
        episodes=len(tasks),
        requests=requests,
        most_requests=2 * requests,
        input_tokens=requests * _request_tokens(spec, tasks[0]),
        output_tokens=requests * _PLAN_TOKENS,
        most_output_tokens=spec.token_limit and 2 * requests * spec.token_limit,
    )


def _request_tokens(spec: ModelSpec, task: Task) -> int:
    observation = start_episode(task.config, Player(), task.levels).observation()
    system = system_prompt(task.config, spec.prompt, spec.league, spec.system)
    return first_request(system, observation).estimated_tokens


def tokens_spent(folder: Folder) -> int:
    """The tokens of the whole evaluation so far, half-played episodes included."""

    def usage(key: str) -> Usage:
        record = folder.record(key)
        return record.usage if isinstance(record, Scored) else Usage.of(folder.transcript(key))

    return sum(usage(key).tokens for key in folder.episode_keys())
