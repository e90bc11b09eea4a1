"""A turn is one request, and one retry if its reply is unusable. No solver ever stands in."""

from typing import NamedTuple, Self

from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import NoPlanReason
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.model.exchange import Model
from sokoban_ladder.policies.model.prompt import first_request, retry_request, system_prompt

_PROBLEMS = {
    NoPlanReason.NO_CONTENT: "it had no text",
    NoPlanReason.REFUSAL: "it was a refusal",
    NoPlanReason.CUT_OFF: "it was cut off at the token limit",
    NoPlanReason.LATE: "it came too late",
}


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
        misses: tuple[NoPlanReason, ...] = ()
        for _ in range(2):
            answer = await self.model.ask(request)
            if answer.miss:
                miss, problem = answer.miss, _PROBLEMS.get(answer.miss)
            else:
                try:
                    return Decision(parse_reply(answer.text, league=self.league), misses)
                except ReplyError as error:
                    miss, problem = error.miss, str(error)
            misses += (miss,)
            request = retry_request(
                first, "" if miss is NoPlanReason.LATE else answer.text, problem
            )
        return Decision(None, misses)
