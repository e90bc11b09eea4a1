"""The scripted policies by name, from the floor to the ceiling."""

from collections.abc import Callable
from functools import partial
from random import Random

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_SEQ, MovesAction, Plan
from sokoban_ladder.policies.base import Scripted
from sokoban_ladder.policies.baselines import nudger, plan_of, pusher
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.rules.moves import after_push, legal_pushes

Script = Callable[[Observation], Plan]
BASELINES: dict[str, Script] = {"pusher": pusher, "nudger": nudger}


def optimal(observation: Observation) -> Plan:
    """The start of a solution in the fewest moves, which may take a few slow pushes."""
    from sokoban_ladder.search.solver import fewest_moves

    solution = fewest_moves(*read_board(observation["board"])) or ""
    moves = solution[: min(observation["world"]["moves_per_turn"], MAX_ACTIONS * MAX_SEQ)].upper()
    starts = range(0, len(moves), MAX_SEQ)
    return Plan(actions=tuple(MovesAction(seq=moves[at : at + MAX_SEQ]) for at in starts))


def random_pushes(seed: int, observation: Observation) -> Plan:
    """Legal pushes, each drawn evenly."""
    chance = Random(f"{seed} {observation['turn']} {observation['board']}")
    room, position = read_board(observation["board"])
    line = []
    for _ in range(MAX_ACTIONS):
        if pushes := legal_pushes(room, position):
            line.append(pushes[int(chance.random() * len(pushes))])
            position = after_push(room, position, line[-1])
    return plan_of(observation, line)


def scripted_policy(name: str, seed: int) -> Scripted:
    scripts: dict[str, Script] = {
        **BASELINES,
        "optimal": optimal,
        "random": partial(random_pushes, seed),
    }
    if name not in scripts:
        raise InputError(f"unknown policy {name!r}; choose from {', '.join(scripts)}")
    return Scripted(scripts[name])
