"""This module stacks the wrappers that stand between a policy and a provider, in their order."""

from typing import Self

from sokoban_ladder.models.budget import Account, Budgeted
from sokoban_ladder.models.exchange import Model
from sokoban_ladder.models.lateness import Timed, limiter_for
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.models.ollama import ContextChecked
from sokoban_ladder.models.recording import NotedInFlight, Recorded
from sokoban_ladder.models.resending import Resending
from sokoban_ladder.models.server_watch import ServerWatch, Watched
from sokoban_ladder.models.transcript import Transcript


class Connection:
    """A `Connection` holds one client for a model's API, which many conversations can share.

    `is_measured` is true when the model is being scored. A server may cut an answer off at a token
    limit that the user did not choose. For a scored model that raises an error, so that the answer
    does not count against the model.
    """

    def __init__(self, config: ModelConfig, account: Account, is_measured: bool = True) -> None:
        from sokoban_ladder.models.client import Client  # loads an HTTP library

        self._account = account
        self._client = Client(config, list_prices=True)
        self._checked_client: Model = self._client
        if not config.is_official:
            self._checked_client = ContextChecked(
                self._client, name=config.name, base_url=config.address, get=self._client.get_json
            )
        self._limiter = limiter_for(config.address)
        self._watch = ServerWatch(config, account, is_measured)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._watch.warn_of_spoiled_answers()
        await self._client.close()

    def model(self, transcript: Transcript, seed: int | None = None) -> Model:
        """Return a `Model` that sends one conversation's requests over this connection.

        It logs each request and answer in `transcript`, and reuses an answer that is already logged
        there. `seed` is the game's random seed, which is logged with each request.
        """
        # A request passes through the wrappers from the last one here to the first.
        model: Model = self._checked_client
        model = NotedInFlight(model, transcript, estimate=self._client.unanswered)
        model = Budgeted(model, self._account)
        model = Timed(model, self._limiter)
        model = Recorded(model, transcript, body_of=self._client.body, seed=seed)
        model = Watched(model, self._watch, transcript)
        return Resending(model)
