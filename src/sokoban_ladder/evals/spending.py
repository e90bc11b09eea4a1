"""What an evaluation has cost, and will cost."""

from collections.abc import Sequence

from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Scored, Usage
from sokoban_ladder.evals.tasks import Task
from sokoban_ladder.policies.base import Entrant

_PLAN_TOKENS = 150  # a plan with a few words around it


class Forecast(Record):
    """What is still to spend: `requests` if every turn is played, `most_requests` if retried."""

    episodes: int
    requests: int = 0
    most_requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    most_output_tokens: int | None = 0


def forecast(entrant: Entrant, tasks: Sequence[Task], folder: Folder) -> Forecast:
    first = tasks[0] if tasks else None
    size = first and entrant.request_size(first.config, first.start(entrant.player).observation())
    if not size:
        return Forecast(episodes=len(tasks))
    paid = sum(it.attempt == 1 for task in tasks for it in folder.transcript(task.key).kept)
    requests = max(0, sum(task.config.max_turns for task in tasks) - paid)
    return Forecast(
        episodes=len(tasks),
        requests=requests,
        most_requests=2 * requests,
        input_tokens=requests * size.input_tokens,
        output_tokens=requests * _PLAN_TOKENS,
        most_output_tokens=size.most_output_tokens and 2 * requests * size.most_output_tokens,
    )


def tokens_spent(folder: Folder) -> int:
    """The tokens of the whole evaluation so far, half-played episodes included."""

    def usage(key: str) -> Usage:
        record = folder.record(key)
        return record.usage if isinstance(record, Scored) else Usage.of(folder.transcript(key))

    return sum(usage(key).tokens for key in folder.episode_keys())
