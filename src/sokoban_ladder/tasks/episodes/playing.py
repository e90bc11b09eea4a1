"""An episode as a task, and its record."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import Analysis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.results import Results
from sokoban_ladder.game.score import Score
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import PlanQuestion, Script
from sokoban_ladder.policies.scripted import optimal
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.board import Position
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import play_episode
from sokoban_ladder.runs.files import PAGE, RESULTS, Run
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.tasks.columns import totals_row
from sokoban_ladder.tasks.kind import PolicyFor
from sokoban_ladder.tasks.records import Finished, Row, TaskRecord


class Baseline(Record):
    """How a scripted policy does on an episode's levels."""

    score: int
    solved: list[bool]

    @classmethod
    def of(cls, results: Results) -> Self:
        solved = [outcome is Outcome.SOLVED for outcome in results.level_outcome]
        return cls(score=results.scores[0], solved=solved)

    @classmethod
    def beside(cls, episode: Episode, script: Script) -> Self:
        episode = Episode(episode.config, episode.level_at, Player())
        episode.is_hashed = False
        seen = set[tuple[int, Position]]()
        while not episode.done:
            # A script that comes back to a board goes round again, which earns what waiting does.
            position = episode.level_in_play().position
            is_stuck = (place := (len(episode.plays), position)) in seen
            seen.add(place)
            episode.play(None if is_stuck else script(episode.observation()))
        return cls.of(episode.settled())


class EpisodeRecord(TaskRecord):
    """A scored episode."""

    status: Literal["scored"] = "scored"
    results: Results
    pusher: Baseline
    straight: Baseline
    optimal: Baseline
    analysis: Analysis

    @model_validator(mode="after")
    def _is_of_one_episode(self) -> Self:
        found, results = self.analysis, self.results
        lists = {key: it for key, it in results.as_dict().items() if key.startswith("level")}
        for name, values in (lists | {"pusher.solved": self.pusher.solved}).items():
            if isinstance(values, list) and len(values) != results.level_count:
                raise ValueError(f"{name} has {len(values)} of {results.level_count} levels")
        outcomes = [level.outcome for level in found.levels]
        if (outcomes, [found.score]) != (results.level_outcome, results.scores):
            raise ValueError("its analysis and its results differ")
        return self

    @classmethod
    def judged_again(cls, facts: Json, folder: Path) -> Finished:
        run = load_replay(folder)
        if run.results != facts["results"]:
            raise InputError(f"{folder}: its replay and its record are of different episodes")
        return cls.judged(facts, run)

    @classmethod
    def judged(cls, facts: Json, run: Run) -> Finished:
        found, budget = run.analysis, run.episode.config.step_budget
        best = Baseline(score=found.perfect_score, solved=[True] * len(found.levels))
        if any(level.opt_moves > budget for level in found.levels):
            best = Baseline.beside(run.episode, optimal)
        baselines = {"optimal": best, "straight": Baseline.beside(run.episode, straight)}
        record = cls.model_validate(facts | baselines | {"analysis": found})
        return Finished(record, {name: text for name, text in run.files.items() if name != RESULTS})

    @property
    def value(self) -> int:
        return self.analysis.score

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

    def rows(self) -> Iterator[tuple[str, Row]]:
        found, results = self.analysis, self.results
        yield (
            "episodes",
            totals_row(found.totals)
            | {
                "status": self.status,
                "title": found.levels[0].title,
                "score": found.score,
                "perfectScore": found.perfect_score,
                "win": results.win[0],
                "levelsSolved": results.levels_solved,
                "fallbackTurns": results.fallback_turns,
                "pusherScore": self.pusher.score,
                "straightScore": self.straight.score,
            },
        )
        for index, level in enumerate(found.levels):
            beside = {"points": self.points(index), "pusherSolved": self.pusher.solved[index]}
            yield "levels", {"level": index + 1} | level.as_dict() | beside
        yield from (("mistakes", finding.as_dict()) for finding in found.diagnosis)


class EpisodeTask(NamedTuple):
    key: str
    config: Config
    levels: Sequence[Level] = ()

    def start(self, player: Player) -> Episode:
        return start_episode(self.config, player, self.levels)

    async def play(self, player: Player, policy_for: PolicyFor) -> Callable[[Usage], Finished]:
        return partial(self._finish, await played_out(self.start(player), policy_for))

    def _finish(self, episode: Episode, usage: Usage) -> Finished:
        is_pushers = episode.player == Player(label="pusher") and not usage.requests
        facts = {
            "key": self.key,
            "misses": Counter(miss for turn in episode.turns for miss in turn.misses),
            "usage": usage,
            "results": (results := episode.settled()),
            "pusher": Baseline.of(results) if is_pushers else Baseline.beside(episode, pusher),
        }
        return EpisodeRecord.judged(facts, Run(episode))


async def played_out(episode: Episode, policy_for: PolicyFor) -> Episode:
    """The episode at its end. Raises whatever ended it as a fault."""
    with policy_for(PlanQuestion(episode.config)) as policy:
        if error := await play_episode(episode, policy):
            raise error
    return episode
