"""What a player is asked for: the rules that it is told, and how its reply is read."""

from collections.abc import Callable, Mapping
from pathlib import Path
from string import Template
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_NOTES, MAX_SAY, MAX_SEQ, MAX_TIMES, Plan
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, parse_reply

Seen = TypeVar("Seen", bound=Mapping[str, object])
Read = TypeVar("Read")
Script: TypeAlias = Callable[[Observation], Plan]

_HINTS = {
    "dead_squares": (
        "- dead_squares: [x, y] squares from which a box can never reach a target."
        " Pushing a box onto one loses the level.\n"
    ),
    "pushes_available": (
        "- pushes_available: every push you can walk to and make now, with the square the box"
        ' lands on ("to"). It includes pushes that lose the level.\n'
    ),
}

_READ_WHOLE = (
    "End your reply with one JSON object."
    " The whole reply is read, so you may reason before it at any length."
)
_READ_IN_LEAGUE = (
    "Reply with the JSON object alone, with no text before or after it."
    f" Only the first {LEAGUE_REPLY_BYTES} bytes of the reply are read."
)
_SYSTEM = Template(Path(__file__).with_name("system.txt").read_text(encoding="utf-8").strip())


class Question(Protocol[Seen, Read]):  # type: ignore[misc]
    """A question that is put with an observation, `Seen`, and whose reply is `Read`."""

    @property
    def seed(self) -> int: ...

    def rules(self, league: bool) -> str:
        """The system prompt, which says how replies are really read."""

    def read(self, text: str, league: bool = False) -> Read:
        """Raises ReplyError for a reply that is unusable."""

    def scripted(self, script: Script, observation: Seen) -> Read:
        """The reply of a scripted policy."""


class PlanQuestion(NamedTuple):
    """The game's own question: the plan for one turn."""

    config: Config

    @property
    def seed(self) -> int:
        return self.config.seed

    def rules(self, league: bool = False) -> str:
        config = self.config
        return _SYSTEM.substitute(
            turn_moves=config.turn_moves,
            turns=config.level_turn_cap,
            budget=config.step_budget,
            hints="".join(text for hint, text in _HINTS.items() if hint not in config.hide),
            reading=_READ_IN_LEAGUE if league else _READ_WHOLE,
            max_actions=MAX_ACTIONS,
            max_times=MAX_TIMES,
            max_seq=MAX_SEQ,
            max_say=MAX_SAY,
            max_notes=MAX_NOTES,
        )

    def read(self, text: str, league: bool = False) -> Plan:
        return parse_reply(text, league=league)

    def scripted(self, script: Script, observation: Observation) -> Plan:
        return script(observation)
