"""The episodes that an evaluation asks for."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import listed_numbers
from sokoban_ladder.game.config import Config, Hint, Player, ladder_config, variant_tiers
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.rules.level import Level

MAX_TASKS = 100_000


class Task(NamedTuple):
    """An episode to play. `key` names its folder, and pairs it across evaluations."""

    key: str
    config: Config
    levels: Sequence[Level] = ()

    def start(self, player: Player) -> Episode:
        return start_episode(self.config, player, self.levels)


def tasks_of(ladder: Ladder, seeds: str | Iterable[int] | None) -> list[Task]:
    if (seeds is None) == (ladder.file is None):
        raise InputError("give either `seeds=`, such as 0..99, or `levels=`")
    levels, numbers = ladder.own_levels(), [] if seeds is None else listed_numbers(seeds, "seeds")
    if len(levels) + len(numbers) > MAX_TASKS:
        raise InputError(f"an evaluation has at most {MAX_TASKS:,} episodes")
    return [*_level_tasks(levels, ladder.hide), *(_seed_task(seed, ladder) for seed in numbers)]


def _seed_task(seed: int, ladder: Ladder) -> Task:
    return Task(
        f"seed-{seed}", ladder_config(seed, variant_tiers(ladder.variant), hide=ladder.hide)
    )


def _level_tasks(levels: Iterable[Level], hide: tuple[Hint, ...]) -> Iterator[Task]:
    """One episode for each different board, whatever its title or place in the file."""
    seen = set()
    for level in levels:
        key = "level-" + sha256("".join(level.rows).encode()).hexdigest()[:16]
        if key not in seen:
            seen.add(key)
            yield Task(key, ladder_config(0, [level.tier], levels_from="file", hide=hide), [level])
