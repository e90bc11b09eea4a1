"""Put a provider, the league's clock and a transcript together for runs off the platform."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Self

from sokoban_ladder.policies.model.exchange import Model
from sokoban_ladder.policies.model.provider import REPEATS, Provider
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.timing import Rehearsed
from sokoban_ladder.policies.model.transcript import Transcribed


class Connection:
    """One SDK client, shared by any number of episodes."""

    def __init__(self, spec: ModelSpec, admit: Callable[[], Awaitable[None]] | None = None) -> None:
        self._spec, self._admit = spec, admit
        self._provider = Provider(spec, repeats=0) if spec.league else Provider(spec, admit=admit)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._provider.close()

    def for_episode(
        self, transcript: Path, wrap: Callable[[Model], Model] = lambda model: model
    ) -> Transcribed:
        """`wrap` goes around the requests that are really sent."""
        model: Model = self._provider
        if self._spec.league:
            model = Rehearsed(model, REPEATS, self._admit)
        return Transcribed(wrap(model), self._spec, transcript)
