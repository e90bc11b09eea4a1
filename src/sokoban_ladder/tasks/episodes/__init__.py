"""This package holds the evaluation, a task of whole episodes on seeds or on a file's levels."""

from collections.abc import Sequence
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.game.config import Config, PlayerInfo
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue, turns_of
from sokoban_ladder.tasks.episodes.episode_metrics import METRICS, EpisodesSummary
from sokoban_ladder.tasks.episodes.episode_record import EpisodeRecord
from sokoban_ladder.tasks.puzzle_series import level_id
from sokoban_ladder.tasks.sample_id import SEED_GROUP, SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import MAX_SAMPLES, Given, Sample, SampleSet, Task


class EpisodeChoice(NamedTuple):
    """An `EpisodeChoice` says which episodes to play. An episode is one whole game.

    `ladder` holds the game's settings, such as its difficulty or a file of levels. Without a file,
    one episode is generated from each of the `seeds`. With a file, `seeds` is empty, and each
    chosen level of the file is played as a separate episode.
    """

    ladder: Ladder
    seeds: Sequence[int]


class Game(NamedTuple):
    """A `Game` holds what is needed to start one episode: its config and its levels.

    `levels` is empty if they are to be generated from the config's seed.
    """

    config: Config
    levels: Sequence[Level]


def _samples(choice: EpisodeChoice) -> SampleSet[Game]:
    """Return the chosen episodes as samples to play, with the settings that they share."""
    ladder = choice.ladder
    levels, coverage = ladder.collection(distinct=True) if ladder.file else ([], None)
    if len(levels) + len(choice.seeds) > MAX_SAMPLES:
        raise InputError(f"an evaluation has at most {MAX_SAMPLES:,} episodes")
    games = {
        SampleId(SEED_GROUP, seed): Game(ladder.config(seed), levels=()) for seed in choice.seeds
    }
    for level in levels:
        games.setdefault(level_id(level), Game(ladder.config(0, [level]), levels=[level]))
    config = next(iter(games.values())).config
    conditions = Conditions(
        kind="episodes",
        variant=config.variant,
        **config.forms._asdict(),
        turns=config.level_turn_cap,
        fallback=config.fallback,
    )
    samples = [
        Sample(sample_id, PlanQuestion(game.config), Given(game))
        for sample_id, game in games.items()
    ]
    return SampleSet(
        conditions,
        samples,
        typical=samples[0],
        turns=config.max_turns,
        collection=None if ladder.pick else coverage,
    )


def _whole_episode(sample: Sample[Game], player: PlayerInfo) -> Dialogue[Json]:
    """Play a whole episode by asking the player for each turn, and return `{"episode": ...}`."""
    config, levels = sample.input()
    episode = start_episode(config, player, levels)
    yield from turns_of(episode)
    return {"episode": episode}


def _id_columns(sample_id: SampleId) -> Json:
    """Return the CSV columns that say which episode a row belongs to."""
    return {"episode": str(sample_id), "seed": sample_id.index}


EPISODES = Task(
    name="episodes",
    samples=_samples,
    dialogue=_whole_episode,
    scorer=EpisodeRecord,
    metrics=METRICS,
    summary=EpisodesSummary,
    unit="episode",
    id_columns=_id_columns,
    has_diagnosis=True,
)
