"""A turn is one request, and one retry if its reply is unusable."""

from typing import NamedTuple, Self

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.model.exchange import Answer, Model
from sokoban_ladder.policies.model.prompt import first_request, retry_request, system_prompt

_PROBLEMS = {
    Miss.NO_CONTENT: "it had no text",
    Miss.REFUSAL: "it was a refusal",
    Miss.CUT_OFF: "it was cut off at the token limit",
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


class ModelPolicy(NamedTuple):
    model: Model
    system: str
    league: bool

    @classmethod
    def of(
        cls,
        model: Model,
        config: Config,
        strategy: str,
        league: bool = False,
        rules: str | None = None,
    ) -> Self:
        """The policy whose system prompt says how its replies are really read."""
        return cls(model, system_prompt(config, strategy, league, rules), league)

    async def decide(self, observation: Observation) -> Decision:
        request = first = first_request(self.system, observation)
        misses: tuple[Miss, ...] = ()
        for _ in range(2):
            answer = await self.model.ask(request)
            read = read_answer(answer, self.league)
            if isinstance(read, Plan):
                return Decision(read, misses)
            miss, problem = read
            misses += (miss,)
            request = retry_request(first, "" if miss is Miss.LATE else answer.text, problem)
        return Decision(None, misses)
