"""Evaluate an agent on whole episodes."""

from collections.abc import Iterable
from typing import Unpack

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.evals.episodes import episode_tasks
from sokoban_ladder.evals.figures import Figures, figures_of
from sokoban_ladder.evals.session import Findings, Session, SessionOptions
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.ladder import Ladder, LadderChoice
from sokoban_ladder.policies.agents import Agent, entrant_of


class EvalOptions(LadderChoice, SessionOptions, total=False):
    """What `evaluate` takes beside its agent."""

    seeds: str | Iterable[int] | None
    fallback: str | None


def evaluate(agent: Agent, **options: Unpack[EvalOptions]) -> Findings[Figures]:
    """Play many episodes, and with `out` keep them and go on from them. It works in a notebook.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(evaluate_async(agent, **options))


async def evaluate_async(agent: Agent, **options: Unpack[EvalOptions]) -> Findings[Figures]:
    """`evaluate`, for async code."""
    return await evaluation_session(agent, **options).run()


def evaluation_session(agent: Agent, **options: Unpack[EvalOptions]) -> Session[Figures]:
    ladder, entrant = Ladder.chosen(options, EvalOptions), entrant_of(agent, options.get("label"))
    tasks, collection = episode_tasks(ladder, options.get("seeds"))
    return Session(
        entrant, tasks, Settings.of(entrant, tasks[0].config), figures_of, options, collection
    )
