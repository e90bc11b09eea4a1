"""The evaluation: whole episodes, on seeds or on a file's levels."""

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import listed_numbers
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.options import EvalOptions
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.runner import Dialogue, turns_of
from sokoban_ladder.tasks.episodes.episode_metrics import METRICS
from sokoban_ladder.tasks.episodes.episode_record import EpisodeRecord
from sokoban_ladder.tasks.exam_puzzles import level_key
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import MAX_SAMPLES, Sample, SampleSet, Task


def _samples(options: EvalOptions) -> SampleSet:
    ladder, seeds = Ladder.chosen(options), options.seeds
    if (seeds is None) == (ladder.file is None):
        raise InputError("give either `seeds=`, such as 0..99, or `levels=`")
    numbers = [] if seeds is None else listed_numbers(seeds, "seeds")
    levels, coverage = ladder.collection(distinct=True) if ladder.file else ([], None)
    if len(levels) + len(numbers) > MAX_SAMPLES:
        raise InputError(f"an evaluation has at most {MAX_SAMPLES:,} episodes")
    games = {f"seed-{seed}": (ladder.config(seed), levels) for seed in numbers}
    for level in levels:
        games.setdefault(level_key(level), (ladder.config(0, [level]), [level]))
    config, _ = next(iter(games.values()))
    conditions = Conditions(
        kind="episodes",
        variant=config.variant,
        **config.forms._asdict(),
        turns=config.level_turn_cap,
        fallback=config.fallback,
    )
    samples = [Sample(key, PlanQuestion(game[0]), game) for key, game in games.items()]
    collection = None if ladder.pick else coverage
    return SampleSet(
        conditions, samples, typical=samples[0], turns=config.max_turns, collection=collection
    )


def _whole_episode(sample: Sample, player: PlayerInfo) -> Dialogue[Json]:
    config, levels = sample.input
    yield from turns_of(episode := start_episode(config, player, levels))
    return {"episode": episode}


def _key_columns(key: str) -> Json:
    return {"episode": key, "seed": key.removeprefix("seed-") if "seed-" in key else None}


EPISODES = Task(
    "episodes", _samples, _whole_episode, EpisodeRecord, METRICS, "episode", _key_columns
)
