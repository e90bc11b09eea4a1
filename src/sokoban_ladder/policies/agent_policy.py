"""This module holds the policy of an agent, which is a user's code or an outside program."""

from collections.abc import Mapping
from typing import Generic

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.budget import Account, Budgeted
from sokoban_ladder.models.exchange import Message, Model, Request
from sokoban_ladder.models.recording import Recorded
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.model.policy import Unusable, read_answer
from sokoban_ladder.policies.model.prompt import complaint_of, drawn_in
from sokoban_ladder.policies.questions import Question, Read, Seen


class AgentPolicy(Generic[Seen, Read]):
    """An `AgentPolicy` plays one episode or puzzle by asking a user's code or an MCP client.

    `agent` is that code or client, and it is sent each observation. Its answers are logged in
    `transcript`, and their cost is charged to `account`. `identity` holds the fields that name the
    agent in that log.

    After an unusable reply, the agent is told what was wrong and asked again, up to `retries` times
    in a turn.
    """

    def __init__(
        self,
        agent: Model,
        identity: Mapping[str, str],
        account: Account,
        transcript: Transcript,
        question: Question[Seen, Read],
        retries: int = 0,
    ) -> None:
        self._identity = identity
        self._agent = Recorded(
            Budgeted(agent, account), transcript, body_of=self._body_of, seed=question.seed
        )
        self._question = question
        self._retries = retries
        self._turn = 0

    def _body_of(self, request: Request) -> Json:
        """Return the JSON that is logged for a request: the agent's name and the observation."""
        return {**self._identity, "observation": request.observation}

    async def decide(self, observation: Seen) -> Decision[Read]:
        self._turn += 1
        shown = self._question.shown(observation)
        request = Request(turn=self._turn, observation=shown, drawn=drawn_in(observation, shown))
        misses: tuple[Miss, ...] = ()
        for _ in range(1 + self._retries):
            reply = read_answer(self._question, await self._agent.ask(request), league=False)
            if not isinstance(reply, Unusable):
                return Decision(reply, misses)
            misses += (reply.miss,)
            complaint = complaint_of(reply.problem or "", self._question.reply_form)
            request = request._replace(
                attempt=request.attempt + 1, messages=(Message.user(complaint),)
            )
        return Decision(None, misses)
