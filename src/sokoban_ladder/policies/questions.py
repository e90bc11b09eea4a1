"""What a player is asked for: the rules that it is told, and how its reply is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Protocol, TypeAlias, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import (
    MAX_NOTES,
    MAX_SAY,
    MAX_TIMES,
    SOLUTION_MOVES,
    LongPlan,
    Plan,
)
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES, as_plan, parse_reply, read_reply
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.policies.forms import position_in
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.rules.solver_limits import can_search

Seen = TypeVar("Seen", bound=Mapping[str, object])
Read = TypeVar("Read")
FEEDBACK = "feedback"  # the key of what was wrong with the reply before
JSON_ALONE = "the JSON object alone"
_OF_TURNS = {
    *("level", "turn", "tick", "levels_solved", "solved_weight", "history", "last_turn", "notes"),
    *("moves_per_turn", "step_budget"),
}
Script: TypeAlias = Callable[[Observation], Plan]


@cache
def _texts() -> Environment:
    loader = PackageLoader(__package__, "rules")
    return Environment(loader=loader, trim_blocks=True, undefined=StrictUndefined)


def rules_text(name: str, **facts: object) -> str:
    return _texts().get_template(f"{name}.txt").render(facts).strip()


class Question(Protocol[Seen, Read]):  # type: ignore[misc]
    """A question that is put with an observation, `Seen`, and whose reply is `Read`."""

    @property
    def seed(self) -> int: ...

    def rules(self, league: bool) -> str:
        """The system prompt, which says how replies are really read."""

    @property
    def reply_form(self) -> str:
        """What a reply is to be, for a player who must try again."""

    @property
    def closing(self) -> str:
        """What a model is told after the observation, if anything."""

    def shown(self, observation: Seen) -> Mapping[str, object]:
        """What a model or an agent is given of an observation."""

    def read(self, text: str, league: bool = False) -> Read:
        """Raises ReplyError for a reply that is unusable."""

    def scripted(self, name: str, script: Script) -> Callable[[Seen], Read]:
        """How a scripted policy replies. Raises InputError if it cannot."""


@dataclass(frozen=True)
class PlanQuestion:
    """The game's own question: the plan for one turn."""

    config: Config
    closing = ""

    @property
    def seed(self) -> int:
        return self.config.seed

    def rules(self, league: bool = False) -> str:
        config = self.config
        if league and not self._is_as_the_game:
            raise InputError("the league has only the game's `board=` and `reply=`")
        return rules_text(
            "plan" if config.reply == "plan" else "moves",
            board=config.board,
            form=Plan,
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

    @property
    def _is_as_the_game(self) -> bool:
        return (self.config.board, self.config.reply) == ("game", "plan")

    @property
    def reply_form(self) -> str:
        return JSON_ALONE if self.config.reply == "plan" else "your moves in <answer> tags"

    def shown(self, observation: Observation) -> Mapping[str, object]:
        if self.config.board == "game":
            return observation
        shown = dict(position_in(self.config.board, observation["board"]))
        shown["opt_pushes"] = observation["level"]["opt_pushes"]
        shown |= {
            "turns_left": observation["level"]["turns_left"],
            "last_turn": observation["last_turn"],
        }
        return shown | {"notes": observation["notes"]} if self.config.reply == "plan" else shown

    def read(self, text: str, league: bool = False) -> Plan:
        if league:
            return parse_reply(text, league=True)
        return as_plan(read_reply(text, wants_moves=self.config.reply == "moves"))

    def scripted(self, name: str, script: Script) -> Script:
        if not self._is_as_the_game:
            raise InputError(
                f"`board=` and `reply=` are for a model or an agent, and not for {name}"
            )
        return script


def _shortest(observation: Observation) -> Plan:
    from sokoban_ladder.search.solver import fewest_pushes

    return as_plan((fewest_pushes(*read_board(observation["board"])) or "").upper(), LongPlan)


@dataclass(frozen=True)
class SolutionQuestion(PlanQuestion):
    """A whole solution in one reply. Nothing that is shown tells how long it is."""

    strict: bool = False
    attempts: int = 1
    goes_on: bool = False  # each attempt starts where the last one ended

    def rules(self, league: bool = False) -> str:
        if league:
            raise InputError("the league never asks for a whole solution, so leave out `league=`")
        return rules_text(
            "solution",
            **self.config.forms._asdict(),
            strict=self.strict,
            turns=self.goes_on and self.attempts,
            most_moves=f"{SOLUTION_MOVES:,}",
        )

    def shown(self, observation: Observation) -> Mapping[str, object]:
        if self.config.board != "game":
            feedback = {name: part for name, part in observation.items() if name == FEEDBACK}
            return {**position_in(self.config.board, observation["board"]), **feedback}
        world = {name: part for name, part in observation["world"].items() if name not in _OF_TURNS}
        return {name: part for name, part in observation.items() if name not in _OF_TURNS} | {
            "world": world
        }

    def read(self, text: str, league: bool = False) -> Plan:
        return parse_solution(text, wants_moves=self.config.reply == "moves")

    def scripted(self, name: str, script: Script) -> Script:
        one_turn = super().scripted(name, script)

        def reply(observation: Observation) -> Plan:
            if not can_search(read_board(observation["board"])[0]):
                return LongPlan()  # the scripts are made for the game's own boards
            return (
                _shortest(observation)
                if name == "optimal"
                else parse_solution(one_turn(observation))
            )

        return reply
