"""What an evaluation will cost, and the gate that stops it from costing more."""

from collections.abc import Sequence

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Scored, Usage
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.exchange import Answer, Model, Request, estimate_tokens
from sokoban_ladder.policies.model.prompt import first_request, system_prompt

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
    paid = sum(answer.miss is None for task in tasks for answer in folder.answers(task.key))
    requests = max(0, sum(task.config.max_turns for task in tasks) - paid)
    return Forecast(
        episodes=len(tasks),
        requests=requests,
        most_requests=2 * requests,
        input_tokens=requests * _request_tokens(entrant, tasks[0]),
        output_tokens=requests * _PLAN_TOKENS,
        most_output_tokens=spec.token_limit and 2 * requests * spec.token_limit,
    )


def _request_tokens(entrant: Entrant, task: Task) -> int:
    strategy = "" if isinstance(entrant.who, str) else entrant.who.strategy
    observation = start_episode(task.config, entrant.player, task.levels).observation()
    return first_request(system_prompt(task.config, strategy), observation).estimated_tokens


def tokens_spent(folder: Folder, entrant: Entrant, example: Task) -> int:
    """By the whole evaluation so far, half-played episodes included."""
    tokens = uncounted = 0
    for key in folder.episode_keys():
        record = folder.record(key)
        usage = record.usage if isinstance(record, Scored) else Usage.of(folder.answers(key))
        tokens, uncounted = tokens + usage.tokens, uncounted + usage.uncounted
    return tokens + (uncounted and uncounted * (_request_tokens(entrant, example) + _PLAN_TOKENS))


class GateClosedError(AbortError):
    """The episode is left half played, to be resumed."""


class Gate:
    """Every request that is really sent goes through here. Once closed, none does."""

    def __init__(self, spent: int, max_tokens: int | None) -> None:
        self.spent, self._max_tokens = spent, max_tokens
        self.closed_because: str | None = None
        self._in_flight = self._last_cost = 0

    def close(self, reason: str) -> None:
        self.closed_because = self.closed_because or reason

    async def ask(self, model: Model, request: Request) -> Answer:
        expected = self.spent + self._in_flight * self._last_cost
        if self._max_tokens is not None and expected >= self._max_tokens:
            self.close(f"--max-total-tokens {self._max_tokens} is reached; raise it to go on")
        if self.closed_because:
            raise GateClosedError
        self._in_flight += 1
        try:
            answer = await model.ask(request)
        finally:
            self._in_flight -= 1
        guess = request.estimated_tokens + estimate_tokens(answer.text)
        self._last_cost = guess if answer.output_tokens is None else Usage.of([answer]).tokens
        self.spent += self._last_cost
        return answer


class Gated:
    def __init__(self, gate: Gate, model: Model) -> None:
        self._gate, self._model = gate, model

    async def ask(self, request: Request) -> Answer:
        return await self._gate.ask(self._model, request)
