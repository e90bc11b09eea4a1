"""An evaluation's tasks, which are whole episodes, and their records."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import Summary
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.seeds import listed_numbers
from sokoban_ladder.evals.records import Finished, Played
from sokoban_ladder.evals.settings import MAX_TASKS, Settings
from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.results import Results
from sokoban_ladder.game.score import Score
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.base import Scripted
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import play_episode
from sokoban_ladder.runs.files import PAGE, RESULTS, Run
from sokoban_ladder.runs.loading import load_replay


class Baseline(Record):
    """How `pusher` does on an episode's levels."""

    score: int
    solved: list[bool]

    @classmethod
    def beside(cls, episode: Episode, is_pushers: bool) -> Self:
        if not is_pushers:
            episode = Episode(episode.config, episode.level_at, Player())
            asyncio.run(play_episode(episode, Scripted(pusher)))
        solved = [outcome is Outcome.SOLVED for outcome in episode.settled().level_outcome]
        return cls(score=episode.score.total, solved=solved)


class ScoredFacts(Played):
    """What a scored episode's record holds that no later analysis changes."""

    status: Literal["scored"] = "scored"
    results: Results
    pusher: Baseline

    @model_validator(mode="after")
    def _has_every_level(self) -> Self:
        lists = {key: it for key, it in self.results.as_dict().items() if key.startswith("level")}
        for name, values in (lists | {"pusher.solved": self.pusher.solved}).items():
            if isinstance(values, list) and len(values) != self.results.level_count:
                raise ValueError(f"{name} has {len(values)} of {self.results.level_count} levels")
        return self

    def with_analysis(self) -> "Scored":
        return Scored.model_validate(dict(self))

    def judged_again(self, folder: Path) -> Finished:
        run = load_replay(folder)
        if run.episode.settled() != self.results:
            raise InputError(f"{folder}: its replay and its record are of different episodes")
        return self.judged(run)

    def judged(self, run: Run) -> Finished:
        record = Scored.model_validate(dict(self) | {"version": 2, "analysis": run.analysis})
        return Finished(record, {name: text for name, text in run.files.items() if name != RESULTS})

    def foreign_to(self, settings: Settings) -> str | None:
        (name,), seed, variant = self.results.names, self.results.seed, self.results.variant
        if name != Player(label=settings.policy).label or variant != settings.variant:
            return f"it is {name}'s, in variant {variant}"
        is_seeds = self.key.startswith("seed-")
        return f"it is seed {seed}'s" if is_seeds and self.key != f"seed-{seed}" else None


class Scored(ScoredFacts):
    """A scored episode, with this release's analysis."""

    analysis: Summary

    @model_validator(mode="after")
    def _agrees_with_its_results(self) -> Self:
        found, results = self.analysis, self.results
        if [it.outcome for it in found.levels] != results.level_outcome or [
            found.score
        ] != results.scores:
            raise ValueError("its analysis and its results differ")
        return self

    @property
    def name(self) -> str:
        return self.analysis.levels[0].title or f"seed {self.results.seed}"

    def points(self, index: int) -> int:
        """One level's part of the score."""
        level = self.analysis.levels[index]
        solved, placed = level.outcome is Outcome.SOLVED, self.results.level_boxes_placed[index]
        return Score(solved * level.tier.weight, placed, solved * level.moves_left).total

    def tick_to_see(self, index: int) -> int:
        """A level's fatal push, or else its first move."""
        return self.analysis.levels[index].fatal_tick or sum(self.results.level_moves[:index]) + 1

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        found = self.analysis
        diagnosis.add_findings(found.diagnosis, found.totals, self.name, f"{folder}/{PAGE}")


class EpisodeTask(NamedTuple):
    key: str
    config: Config
    levels: Sequence[Level] = ()

    def start(self, player: Player) -> Episode:
        return start_episode(self.config, player, self.levels)

    def finish(self, episode: Episode, transcript: Transcript) -> Finished:
        is_pushers = episode.player == Player(label="pusher") and not transcript.played
        facts = ScoredFacts(
            **Played.facts(self.key, episode, transcript),
            results=episode.settled(),
            pusher=Baseline.beside(episode, is_pushers),
        )
        return facts.judged(Run(episode))


def episode_tasks(
    ladder: Ladder, seeds: str | Iterable[int] | None
) -> tuple[list[EpisodeTask], Coverage | None]:
    """The tasks, and for a whole file of levels what became of them all."""
    if (seeds is None) == (ladder.file is None):
        raise InputError("give either `seeds=`, such as 0..99, or `levels=`")
    numbers = [] if seeds is None else listed_numbers(seeds, "seeds")
    levels, coverage = ladder.collection(distinct=True) if ladder.file else ([], None)
    if len(levels) + len(numbers) > MAX_TASKS:
        raise InputError(f"an evaluation has at most {MAX_TASKS:,} episodes")
    seeded = (EpisodeTask(f"seed-{seed}", ladder.config(seed)) for seed in numbers)
    return [*_level_tasks(levels, ladder), *seeded], None if ladder.pick else coverage


def _level_tasks(levels: Iterable[Level], ladder: Ladder) -> Iterator[EpisodeTask]:
    """One episode for each different board, whatever its title or place in the file."""
    seen = set()
    for level in levels:
        drawing = ("" if level.room.is_ten_by_ten else "|").join(level.rows)
        key = f"level-{sha256(drawing.encode()).hexdigest()[:16]}"
        if key not in seen:
            seen.add(key)
            yield EpisodeTask(key, ladder.config(0, [level]), [level])
