"""This module holds a model's policy: one request a turn, and one retry after an unusable reply."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.models.exchange import Answer, Message, Model, Request
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.model.league_limits import TurnClock
from sokoban_ladder.policies.model.prompt import (
    Prompt,
    answer_message,
    feedback_message,
    retry_request,
)
from sokoban_ladder.policies.questions import FEEDBACK, Question, Read, Seen

_REQUESTS_PER_TURN = 2  # the first, and its retry
_PROBLEMS = {
    Miss.NO_CONTENT: "it had no text",
    Miss.REFUSAL: "it was a refusal",
    Miss.CUT_OFF: "it was cut off at the token limit",
    Miss.REPETITION: "it was stopped for repeating itself",
    Miss.TOOL_CALL: "it was a tool call, and there are no tools",
    Miss.LATE: "it came too late",
}


class Unusable(NamedTuple):
    """An `Unusable` says why a model's answer cannot be used as its reply for a turn.

    `miss` is the kind of failure. `problem` is the explanation to send to the model, or None if the
    model was not at fault.
    """

    miss: Miss
    problem: str | None


def read_answer(question: Question[Any, Read], answer: Answer, league: bool) -> Read | Unusable:
    """Parse a model's raw `answer` to `question`, and return the reply or an `Unusable` reason.

    An answer that was cut off is normally unusable. If `league` is true, such an answer is accepted
    as long as it holds a complete plan. That is the rule in the Sokoban competition that Softmax
    hosts.
    """
    # The league plays a whole plan in an answer that was cut off, though it may be a draft.
    if not answer.miss or (league and answer.miss is Miss.CUT_OFF):
        try:
            return question.read(answer.text, league)
        except ReplyError as error:
            if not answer.miss:
                return Unusable(error.miss, str(error))
    assert answer.miss
    return Unusable(answer.miss, _PROBLEMS.get(answer.miss))


@dataclass
class ModelPolicy(Generic[Seen, Read]):
    """A `ModelPolicy` plays one episode or puzzle by asking a language model for each reply.

    With a `clock`, each request has the time limit that Softmax's hosted league would give it.
    """

    model: Model
    question: Question[Seen, Read]
    prompt: Prompt
    clock: TurnClock | None = None
    _turn: int = 0
    _conversation: tuple[Message, ...] = ()  # the last turn's messages, which feedback continues

    async def decide(self, observation: Seen) -> Decision[Read]:
        self._turn += 1
        first = self._first_request(observation)
        request = first
        misses: tuple[Miss, ...] = ()
        for _ in range(_REQUESTS_PER_TURN):
            if self.clock:
                request = request._replace(seconds=self.clock.seconds_for(request.attempt))
            if request.seconds == 0:
                break
            answer = await self.model.ask(request)
            if self.clock:
                self.clock.count(answer.latency_ms / 1000)
            reply = read_answer(self.question, answer, league=self.prompt.league)
            self._conversation = (*first.messages, answer_message(answer.text))
            if not isinstance(reply, Unusable):
                return Decision(reply, misses)
            misses += (reply.miss,)
            request = retry_request(
                first,
                answer="" if reply.miss is Miss.LATE else answer.text,
                problem=reply.problem,
                form=self.question.reply_form,
            )
        return Decision(None, misses)

    def _first_request(self, observation: Seen) -> Request:
        """Return the request that first shows `observation` to the model, before any retry.

        If the observation has feedback on a failed solution, the request continues the previous
        turn's conversation with that feedback. Otherwise it starts a new conversation.
        """
        request = self.prompt.request(observation, self._turn)._replace(is_whole=self._is_usable)
        if feedback := observation.get(FEEDBACK):
            messages = (*self._conversation, feedback_message(str(feedback)))
            return request._replace(messages=messages)
        return request

    def _is_usable(self, text: str) -> bool:
        reply = read_answer(self.question, Answer(text=text), league=False)
        return not isinstance(reply, Unusable)
