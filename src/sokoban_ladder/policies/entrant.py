"""Who is to play, before any connection is made."""

from dataclasses import dataclass

from sokoban_ladder.game.config import Player
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.scripted import scripted_policy


@dataclass(frozen=True)
class Entrant:
    """A scripted policy's name, or a model. Either is refused now if it could not play."""

    who: str | ModelSpec

    def __post_init__(self) -> None:
        if isinstance(self.who, str):
            scripted_policy(self.who, seed=0)

    @property
    def player(self) -> Player:
        if isinstance(self.who, str):
            return Player(label=self.who)
        return Player(label=self.who.model, kind="llm", model=self.who.settings)
