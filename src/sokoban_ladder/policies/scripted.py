"""This module holds the scripted players, from `random` up to `optimal`, by their names."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, ClassVar

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_SEQ, MovesAction, Plan
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.baselines import nudger, plan_of, pusher
from sokoban_ladder.policies.interfaces import (
    Identity,
    Player,
    PlayerKind,
    Policy,
    PolicyMaker,
    Scripted,
    whole_label,
)
from sokoban_ladder.policies.questions import Question, Read, Script, Seen
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import after_push, legal_pushes
from sokoban_ladder.rules.room import Fault, LevelError, read_board
from sokoban_ladder.rules.solver_limits import SEARCH_CRATES

BASELINES: dict[str, Script] = {"pusher": pusher, "nudger": nudger}


def optimal(observation: Observation) -> Plan:
    """Return a plan that plays as much of a fewest-moves solution as fits in one turn.

    That solution may take a few more pushes than the fewest possible.
    """
    from sokoban_ladder.search.solver import fewest_moves

    solution = fewest_moves(*read_board(observation["board"])) or ""
    most_moves = min(observation["world"]["moves_per_turn"], MAX_ACTIONS * MAX_SEQ)
    moves = solution[:most_moves].upper()
    pieces = (moves[start : start + MAX_SEQ] for start in range(0, len(moves), MAX_SEQ))
    return Plan(actions=tuple(MovesAction(seq=piece) for piece in pieces))


def random_pushes(seed: int, observation: Observation) -> Plan:
    """Return a plan of random legal pushes. The same seed, turn and board give the same plan."""
    rng = Random(f"{seed} {observation['turn']} {observation['board']}")
    room, position = read_board(observation["board"])
    line = []
    for _ in range(MAX_ACTIONS):
        if pushes := legal_pushes(room, position):
            line.append(pushes[int(rng.random() * len(pushes))])
            position = after_push(room, position, line[-1])
    return plan_of(observation, line)


def _scripts(seed: int) -> dict[str, Script]:
    """Return every scripted policy's function by its name. Only `random` uses the seed."""
    return {
        **BASELINES,
        "straight": straight,
        "optimal": optimal,
        "random": partial(random_pushes, seed),
    }


SCRIPT_NAMES = tuple(_scripts(0))


def refuse_unplayable(name: str, level: Level) -> None:
    """Raise LevelError if the scripted policy `name` cannot attempt a whole solution of `level`."""
    crates = level.room.marks.bit_count()
    if name == "optimal":
        if not level.opt_pushes:
            message = "the solver gave up on it, so optimal has no solution to play"
            raise LevelError(message, Fault.UNDECIDED_FOR_SCRIPT)
    elif crates > SEARCH_CRATES:  # the others reply with one turn's plan, which numbers no more
        message = f"{crates} crates, and {name} plays at most {SEARCH_CRATES}"
        raise LevelError(message, Fault.TOO_MANY_FOR_SCRIPT)


@dataclass(frozen=True)
class ScriptedPlayer(Player):
    """A `ScriptedPlayer` is one of the built-in policies, such as `pusher`, chosen by its name."""

    name: str
    label: str | None = None
    concurrency = None
    kind: ClassVar[PlayerKind] = "scripted"

    def __post_init__(self) -> None:
        if self.name not in SCRIPT_NAMES:
            raise InputError(f"unknown policy {self.name!r}; choose from {', '.join(SCRIPT_NAMES)}")
        if self.label in SCRIPT_NAMES and self.label != self.name:
            raise InputError(f"`label=` {self.label!r} is another scripted policy's name")

    @property
    def info(self) -> PlayerInfo:
        return PlayerInfo(label=self.label or self.name)

    def identity(self, question: Question[Any, Any]) -> Identity:
        self._reply_function(question)  # may refuse the question, before a folder is made
        return Identity(
            policy=whole_label(self.label or self.name),
            player_kind=self.kind,
            script=self.name if self.label else None,
        )

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        return nullcontext(self._make_policy)

    def _make_policy(
        self, transcript: Transcript, question: Question[Seen, Read]
    ) -> nullcontext[Policy[Seen, Read]]:
        transcript.raise_if_has_answers(
            None
        )  # a script records nothing, so any answers are another's
        return nullcontext(Scripted(self._reply_function(question)))

    def _reply_function(self, question: Question[Seen, Read]) -> Callable[[Seen], Read]:
        return question.scripted(self.name, _scripts(question.seed)[self.name])
