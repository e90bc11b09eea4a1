"""This module holds the questions: what a player is told and shown, and how its reply is read."""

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
from sokoban_ladder.rules.room import Position, Room, read_board

Seen = TypeVar("Seen", bound=Mapping[str, object])  # the type of a question's observations
Read = TypeVar("Read")  # the type of its replies, once they have been read
FEEDBACK = "feedback"  # the key in an observation that says why the last attempt failed
JSON_ALONE = "the JSON object alone"
# These fields of an observation and of its "world" only matter in play that goes turn by turn.
_TURN_FIELDS = {
    "level",
    "turn",
    "tick",
    "levels_solved",
    "solved_weight",
    "history",
    "last_turn",
    "notes",
    "moves_per_turn",
    "step_budget",
}
Script: TypeAlias = Callable[[Observation], Plan]


@cache
def _templates() -> Environment:
    loader = PackageLoader(__package__, "rules")
    return Environment(loader=loader, trim_blocks=True, undefined=StrictUndefined)


def rules_text(name: str, **facts: object) -> str:
    """Return the text of the template `rules/NAME.txt`, with `facts` as its variables."""
    return _templates().get_template(f"{name}.txt").render(facts).strip()


class Question(Protocol[Seen, Read]):  # type: ignore[misc]
    """A `Question` defines a task's instructions, what a player sees, and how replies are parsed.

    `Seen` is the type of the task's observations, and `Read` is the type of a parsed reply.
    """

    @property
    def seed(self) -> int:
        """Return the random seed of the episode or puzzle that is being asked about."""

    def rules(self, league: bool) -> str:
        """Return the system prompt, which explains the game and how to reply.

        If `league` is true, the prompt describes how replies are parsed in the Sokoban competition
        that Softmax hosts.
        """

    @property
    def reply_form(self) -> str:
        """Return a phrase that describes a valid reply, such as "the JSON object alone".

        After an unusable reply, it completes the sentence "Reply again with …".
        """

    @property
    def closing(self) -> str:
        """Return the text, possibly empty, that a model is sent after the game's state."""

    def shown(self, observation: Seen) -> Mapping[str, object]:
        """Return an observation in the form in which a model or an agent gets it."""

    def read(self, text: str, league: bool = False) -> Read:
        """Parse a player's `text` into a reply, or raise ReplyError if it is unusable.

        If `league` is true, the text is parsed by the rules of the Sokoban competition that Softmax
        hosts.
        """

    def scripted(self, name: str, script: Script) -> Callable[[Seen], Read]:
        """Return a function that answers this kind of question as a built-in policy would.

        The function takes an observation and returns the reply. `name` is the policy's name,
        such as "pusher", and `script` is how it plans a turn in an ordinary episode. Raises
        InputError if the policy cannot answer this kind of question.
        """


@dataclass(frozen=True)
class PlanQuestion:
    """A `PlanQuestion` defines the prompt and the reply format for playing Sokoban turn by turn.

    The player is shown the board, and replies with a plan, which lists its actions for one turn.
    """

    config: Config
    closing = ""

    @property
    def seed(self) -> int:
        return self.config.seed

    def rules(self, league: bool = False) -> str:
        config = self.config
        if league and not self._is_as_the_game:
            raise InputError("the league has only the default `board=` and `reply=`")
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
        """Return whether the config uses the default formats for both boards and replies."""
        return (self.config.board, self.config.reply) == ("game", "plan")

    @property
    def reply_form(self) -> str:
        return JSON_ALONE if self.config.reply == "plan" else "your moves in <answer> tags"

    def shown(self, observation: Observation) -> Mapping[str, object]:
        if self.config.board == "game":
            return observation
        shown = dict(self._position_in(observation))
        shown["opt_pushes"] = observation["level"]["opt_pushes"]
        shown["turns_left"] = observation["level"]["turns_left"]
        shown["last_turn"] = observation["last_turn"]
        if self.config.reply == "plan":
            shown["notes"] = observation["notes"]
        return shown

    def _position_in(self, observation: Observation) -> Mapping[str, object]:
        """Return the fields that show an observation's board in the chosen form."""
        return position_in(self.config.board, observation["board"], self.config.drawing)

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


def _shortest_solution(room: Room, start: Position) -> Plan:
    """Return a whole solution with the fewest pushes, or a plan of no moves if there is none."""
    from sokoban_ladder.search.any_size import solver_for

    moves = solver_for(room).winning_line(start) or ""
    return as_plan(moves.upper(), LongPlan)


def _without_turn_fields(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if name not in _TURN_FIELDS}


@dataclass(frozen=True)
class SolutionQuestion(PlanQuestion):
    """A `SolutionQuestion` asks a player to solve a whole puzzle in one reply.

    The player is not told how many pushes the solution takes.
    """

    strict: bool = False  # the rules say that a solution fails at its first blocked move
    attempts: int = 1
    goes_on: bool = False  # each attempt starts where the last one ended

    def rules(self, league: bool = False) -> str:
        if league:
            raise InputError("the league never asks for a whole solution, so leave out `league=`")
        return rules_text(
            "solution",
            **self.config.forms._asdict(),
            strict=self.strict,
            turns=self.attempts if self.goes_on else None,
            most_moves=f"{SOLUTION_MOVES:,}",
        )

    def shown(self, observation: Observation) -> Mapping[str, object]:
        if self.config.board != "game":
            feedback = {name: value for name, value in observation.items() if name == FEEDBACK}
            return {**self._position_in(observation), **feedback}
        shown = _without_turn_fields(observation)
        shown["world"] = _without_turn_fields(observation["world"])
        return shown

    def read(self, text: str, league: bool = False) -> Plan:
        return parse_solution(text, wants_moves=self.config.reply == "moves")

    def scripted(self, name: str, script: Script) -> Script:
        one_turn = super().scripted(name, script)

        def reply(observation: Observation) -> Plan:
            if name == "optimal":
                return _shortest_solution(*read_board(observation["board"]))
            return parse_solution(one_turn(observation))

        return reply
