"""What a player is asked for: the rules that it is told, and how its reply is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, Protocol, TypeAlias, TypeVar

from jinja2 import Environment, StrictUndefined, Template

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import (
    MAX_NOTES,
    MAX_SAY,
    MAX_TIMES,
    LongPlan,
    Plan,
)
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, parse_reply
from sokoban_ladder.game.solution import parse_solution

Seen = TypeVar("Seen", bound=Mapping[str, object])
Read = TypeVar("Read")
Script: TypeAlias = Callable[[Observation], Plan]


@cache
def _rules() -> Template:
    text = Path(__file__).with_name("rules.txt").read_text(encoding="utf-8")
    return Environment(trim_blocks=True, undefined=StrictUndefined).from_string(text)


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


@dataclass(frozen=True)
class PlanQuestion:
    """The game's own question: the plan for one turn."""

    config: Config
    form: ClassVar[type[Plan]] = Plan

    @property
    def seed(self) -> int:
        return self.config.seed

    def rules(self, league: bool = False) -> str:
        config = self.config
        return _rules().render(
            is_solution=self.form is LongPlan,
            form=self.form,
            turn_moves=config.turn_moves,
            turns=config.level_turn_cap,
            budget=config.step_budget,
            hide=config.hide,
            league=league,
            league_bytes=LEAGUE_REPLY_BYTES,
            max_times=MAX_TIMES,
            max_say=MAX_SAY,
            max_notes=MAX_NOTES,
        )

    def read(self, text: str, league: bool = False) -> Plan:
        return parse_reply(text, league=league)

    def scripted(self, script: Script, observation: Observation) -> Plan:
        return script(observation)


class SolutionQuestion(PlanQuestion):
    """A whole solution in one reply."""

    form = LongPlan

    def rules(self, league: bool = False) -> str:
        if league:
            raise InputError("the league never asks for a whole solution, so leave out `league=`")
        return super().rules()

    def read(self, text: str, league: bool = False) -> Plan:
        return parse_solution(text)

    def scripted(self, script: Script, observation: Observation) -> Plan:
        return parse_solution(script(observation))
