"""A turn is one request, and one retry if its reply is unusable."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.models.exchange import Answer, Message, Model
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.model.league_limits import TurnClock
from sokoban_ladder.policies.model.prompt import Prompt, feedback_message, retry_request, said_in
from sokoban_ladder.policies.questions import FEEDBACK, Question, Read, Seen

_PROBLEMS = {
    Miss.NO_CONTENT: "it had no text",
    Miss.REFUSAL: "it was a refusal",
    Miss.CUT_OFF: "it was cut off at the token limit",
    Miss.REPETITION: "it was stopped for repeating itself",
    Miss.TOOL_CALL: "it was a tool call, and there are no tools",
    Miss.LATE: "it came too late",
}


class Unusable(NamedTuple):
    """Why an answer cannot be used, with the words for the model if it is the cause."""

    miss: Miss
    problem: str | None


def read_answer(question: Question[Any, Read], answer: Answer, league: bool) -> Read | Unusable:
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
    """A model in one task. With a `clock`, each request has the time that is left on it."""

    model: Model
    question: Question[Seen, Read]
    prompt: Prompt
    clock: TurnClock | None = None
    _turn: int = 0
    _said: tuple[Message, ...] = ()  # the last turn's conversation, which feedback goes on with

    async def decide(self, observation: Seen) -> Decision[Read]:
        self._turn += 1
        first = self.prompt.request(observation, self._turn)._replace(is_whole=self._is_usable)
        if feedback := observation.get(FEEDBACK):
            first = first._replace(messages=(*self._said, feedback_message(str(feedback))))
        request, misses = first, tuple[Miss, ...]()
        for _ in range(2):
            if self.clock:
                request = request._replace(seconds=self.clock.seconds_for(request.attempt))
            if request.seconds == 0:
                break
            answer = await self.model.ask(request)
            if self.clock:
                self.clock.count(answer.latency_ms / 1000)
            read = read_answer(self.question, answer, self.prompt.league)
            self._said = (*first.messages, said_in(answer.text))
            if not isinstance(read, Unusable):
                return Decision(read, misses)
            misses += (read.miss,)
            said = "" if read.miss is Miss.LATE else answer.text
            request = retry_request(first, said, read.problem, self.question.reply_form)
        return Decision(None, misses)

    def _is_usable(self, text: str) -> bool:
        return not isinstance(read_answer(self.question, Answer(text=text), False), Unusable)
