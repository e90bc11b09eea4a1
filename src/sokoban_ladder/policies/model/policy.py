"""A turn is one request, and one retry if its reply is unusable. No solver ever stands in."""

from typing import NamedTuple

from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.game.reply import ReplyError, parse_reply
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.model.exchange import Model
from sokoban_ladder.policies.model.prompt import first_request, retry_request

_PROBLEMS = {
    Miss.NO_CHOICES: "it was empty",
    Miss.NO_CONTENT: "it had no text",
    Miss.REFUSAL: "it was a refusal",
    Miss.CUT_OFF: "it was cut off at the token limit",
    Miss.LATE: "it came too late",
}


class ModelPolicy(NamedTuple):
    model: Model
    system: str

    async def decide(self, observation: Observation) -> Decision:
        request = first = first_request(self.system, observation)
        misses: tuple[Miss, ...] = ()
        for _ in range(2):
            answer = await self.model.ask(request)
            if answer.miss:
                miss, problem = answer.miss, _PROBLEMS.get(answer.miss)
            else:
                try:
                    return Decision(parse_reply(answer.text), misses)
                except ReplyError as error:
                    miss, problem = Miss.MALFORMED, str(error)
            misses += (miss,)
            request = retry_request(first, answer.text, problem)
        return Decision(None, misses)
