"""Scripted episodes. A worker needs no disk: it is sent a task, and sends back the files."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from sokoban_ladder.common.parallel import map_in_order
from sokoban_ladder.evals.records import Baseline, Broken, Finished, finish
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.game.config import Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.scripted import scripted_policy
from sokoban_ladder.runner import play_episode


def play_scripted(
    name: str,
    tasks: Sequence[Task],
    workers: int,
    ray: str | None,
    keep: Callable[[Finished], None],
) -> None:
    results = map_in_order(partial(_play, name), tasks, workers, ray)
    with closing(results):
        for finished in results:
            keep(finished)


def pusher_beside(episode: Episode) -> Baseline:
    twin = Episode(episode.config, episode.level_at, Player(label="pusher"))
    if error := _run(twin):
        raise error
    return Baseline.of(twin)


def _run(episode: Episode) -> Exception | None:
    return asyncio.run(
        play_episode(episode, scripted_policy(episode.player.label, episode.config.seed))
    )


def _play(name: str, task: Task) -> Finished:
    episode = start_episode(task.config, Player(label=name), task.levels)
    if error := _run(episode):
        return Finished(Broken(key=task.key, error=repr(error)), {})
    return finish(
        task.key, episode, Baseline.of(episode) if name == "pusher" else pusher_beside(episode)
    )
