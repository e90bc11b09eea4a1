"""An agent in another process, which is reached through MCP."""

import json
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from time import monotonic
from typing import Any, Generic

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.relay import Posed, Relay
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import Player
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.transcript import Exchange, Transcript
from sokoban_ladder.policies.base import Decision, Entrant, Identity, Policy, PolicyMaker
from sokoban_ladder.policies.model.prompt import complaint_of
from sokoban_ladder.policies.questions import Question, Read, Seen


@dataclass(frozen=True)
class RelayedEntrant(Entrant):
    relay: Relay
    label: str | None = None
    concurrency = 1

    @property
    def player(self) -> Player:
        return Player(label=self.label or "mcp")

    def identity(self, question: Question[Any, Any]) -> Identity:
        return Identity(self.player.label, "mcp")

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        def policy(
            transcript: Transcript, question: Question[Seen, Read]
        ) -> nullcontext[Policy[Seen, Read]]:
            return nullcontext(_RelayedPolicy(self, account, transcript, question))

        return nullcontext(policy)


@dataclass
class _RelayedPolicy(Generic[Seen, Read]):
    """One task. An unusable reply gets one retry, as a model's does."""

    entrant: RelayedEntrant
    account: Account
    transcript: Transcript
    question: Question[Seen, Read]
    _turn: int = 0

    async def decide(self, observation: Seen) -> Decision[Read]:
        self._turn += 1
        shown, misses, note = self.question.shown(observation), tuple[Miss, ...](), ""
        request = {"mcp": self.entrant.player.label, "observation": shown}
        for attempt in (1, 2):
            asked = Exchange(
                seed=self.question.seed, turn=self._turn, attempt=attempt, request=request
            )
            posed = Posed(self._id_of(shown), self.question.rules(False), shown, note)
            answer = await self.transcript.answer(
                asked, partial(self.account.spend, partial(self._ask, posed))
            )
            try:
                return Decision(self.question.read(answer.text), misses)
            except ReplyError as error:
                misses, note = (
                    (*misses, error.miss),
                    complaint_of(str(error), self.question.reply_form),
                )
        return Decision(None, misses)

    def _id_of(self, shown: object) -> str:
        """The same after a restart, never the same twice, and made of nothing that is secret."""
        digest = sha256(json.dumps(shown).encode()).hexdigest()
        return f"{self.account.usage.requests + 1}-{digest[:6]}"

    async def _ask(self, posed: Posed) -> Answer:
        started = monotonic()
        text = encodable(await self.entrant.relay.ask(posed))
        return Answer(text=text, unreported=True, latency_ms=round(1000 * (monotonic() - started)))
