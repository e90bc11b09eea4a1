"""The policy of an agent, which is a user's code or an outside program."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.transcript import Exchange, Transcript
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.model.policy import Unusable, read_answer
from sokoban_ladder.policies.model.prompt import complaint_of
from sokoban_ladder.policies.questions import Question, Read, Seen


@dataclass
class AgentPolicy(Generic[Seen, Read]):
    """One task. `ask` gets what is shown, and why the reply before was unusable, if it was."""

    asker: Mapping[str, str]  # what the transcript says of who was asked
    ask: Callable[[Mapping[str, object], str], Awaitable[Answer]]
    account: Account
    transcript: Transcript
    question: Question[Seen, Read]
    attempts: int = 1
    _turn: int = 0

    async def decide(self, observation: Seen) -> Decision[Read]:
        self._turn += 1
        shown, misses, note = self.question.shown(observation), tuple[Miss, ...](), ""
        seed, request = self.question.seed, {**self.asker, "observation": shown}
        for attempt in range(1, self.attempts + 1):
            asked = Exchange(seed=seed, turn=self._turn, attempt=attempt, request=request)
            ask = partial(self.account.spend, partial(self.ask, shown, note))
            answer = await self.transcript.answer(asked, ask)
            read = read_answer(self.question, answer, league=False)
            if not isinstance(read, Unusable):
                return Decision(read, misses)
            misses += (read.miss,)
            note = complaint_of(read.problem or "", self.question.reply_form)
        return Decision(None, misses)
