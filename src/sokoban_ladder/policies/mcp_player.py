"""This module holds the player for an agent in another process, which plays through MCP."""

import json
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from hashlib import sha256
from time import monotonic
from typing import Any, ClassVar

from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer, Request
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.agent_policy import AgentPolicy
from sokoban_ladder.policies.interfaces import (
    Identity,
    Player,
    PlayerKind,
    Policy,
    PolicyMaker,
    whole_label,
)
from sokoban_ladder.policies.questions import Question, Read, Seen
from sokoban_ladder.policies.relay import OpenQuestion, Relay


@dataclass(frozen=True)
class McpPlayer(Player):
    """An `McpPlayer` is an outside program that plays by calling this benchmark's MCP server.

    `relay` passes questions and replies between the game and that server.
    """

    relay: Relay
    label: str | None = None
    concurrency = 1
    kind: ClassVar[PlayerKind] = "mcp"
    is_untrusted = True

    async def arrival(self) -> None:
        await self.relay.first_call()

    @property
    def info(self) -> PlayerInfo:
        return PlayerInfo(label=self.label or "mcp")

    def identity(self, question: Question[Any, Any]) -> Identity:
        return Identity(policy=whole_label(self.label or "mcp"), player_kind=self.kind)

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        def make_policy(
            transcript: Transcript, question: Question[Seen, Read]
        ) -> nullcontext[Policy[Seen, Read]]:
            agent = _RelayedAgent(self.relay, account, question.rules(league=False))
            identity = {"mcp": self.info.label}
            policy = AgentPolicy(agent, identity, account, transcript, question, retries=1)
            return nullcontext(policy)

        return nullcontext(make_policy)

    def wrap_progress(self, show: Advance, samples: int) -> Advance:
        """Wrap the progress callback `show`, so that the MCP client learns how much is left.

        `samples` is the total number of episodes or puzzles. The wrapper keeps the mean score out
        of the progress bar, since the client might read what this program prints.
        """

        def advance(done: int, note: str = "") -> None:
            self.relay.samples_left = max(1, samples - done)
            show(done)

        advance(0)
        return advance


@dataclass(frozen=True)
class _RelayedAgent:
    """A `_RelayedAgent` stands in for a model, and gets each answer from an MCP client.

    It serves one episode or puzzle, and reaches the client through `relay`.
    """

    relay: Relay
    account: Account
    rules: str

    async def ask(self, request: Request) -> Answer:
        observation = request.observation or {}
        digest = sha256(json.dumps(observation).encode()).hexdigest()[:6]
        question = OpenQuestion(
            # The same after a restart, never the same twice, and made of nothing that is secret.
            id=f"{self.account.usage.requests + 1}-{digest}",
            rules=self.rules,
            observation=observation,
            left=self.relay.samples_left,
            note=request.messages[-1].text if request.messages else "",
        )
        started = monotonic()
        text = encodable(await self.relay.ask(question))
        return Answer(text=text, unreported=True, latency_ms=round(1000 * (monotonic() - started)))
