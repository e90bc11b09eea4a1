"""A turn is one request, and one retry if its reply is unusable."""

from contextlib import suppress
from typing import NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.models.exchange import Answer, Model
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.model.league import TurnClock
from sokoban_ladder.policies.model.prompt import Prompt, retry_request

_PROBLEMS = {
    Miss.NO_CONTENT: "it had no text",
    Miss.REFUSAL: "it was a refusal",
    Miss.CUT_OFF: "it was cut off at the token limit",
    Miss.REPETITION: "it was stopped for repeating itself",
    Miss.TOOL_CALL: "it was a tool call, and there are no tools",
    Miss.LATE: "it came too late",
}


def read_answer(answer: Answer, league: bool) -> Plan | tuple[Miss, str | None]:
    """An answer's plan, or why it has none, with the words for the model if it is the cause."""
    # The league plays a whole plan in an answer that was cut off, though it may be a draft.
    if not answer.miss or (league and answer.miss is Miss.CUT_OFF):
        try:
            return parse_reply(answer.text, league=league)
        except ReplyError as error:
            if not answer.miss:
                return error.miss, str(error)
    assert answer.miss
    return answer.miss, _PROBLEMS.get(answer.miss)


def _holds_a_plan(text: str) -> bool:
    with suppress(ReplyError):
        parse_reply(text)
        return True
    return False


class ModelPolicy(NamedTuple):
    """A model in one episode. With a `clock`, each request has the time that is left on it."""

    model: Model
    prompt: Prompt
    clock: TurnClock | None = None

    async def decide(self, observation: Observation) -> Decision:
        request = first = self.prompt.request(observation)._replace(is_whole=_holds_a_plan)
        misses: tuple[Miss, ...] = ()
        for _ in range(2):
            if self.clock:
                request = request._replace(seconds=self.clock.seconds_for(request.attempt))
            if request.seconds == 0:
                break
            answer = await self.model.ask(request)
            if self.clock:
                self.clock.count(answer.latency_ms / 1000)
            read = read_answer(answer, self.prompt.league)
            if isinstance(read, Plan):
                return Decision(read, misses)
            miss, problem = read
            misses += (miss,)
            request = retry_request(first, "" if miss is Miss.LATE else answer.text, problem)
        return Decision(None, misses)
