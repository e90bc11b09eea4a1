"""A scored episode, and its rows."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import model_validator

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.episode_analysis import Analysis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.results import Results
from sokoban_ladder.game.score import Score
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import Script
from sokoban_ladder.policies.scripted import optimal
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.level import Tier
from sokoban_ladder.rules.room import Position
from sokoban_ladder.runs.finished_run import PAGE, RESULTS, Run
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.tasks.sample_records import MistakeRow, TaskRecord, Totals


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
        episode = Episode(episode.config, episode.level_at, PlayerInfo())
        episode.is_hashed = False
        seen = set[tuple[int, Position]]()
        while not episode.done:
            # A script that comes back to a board goes round again, which earns what waiting does.
            position = episode.level_in_play().position
            is_stuck = (place := (len(episode.plays), position)) in seen
            seen.add(place)
            episode.play(None if is_stuck else script(episode.observation()))
        return cls.of(episode.settled())


class LevelRow(NamedTuple):
    level: int
    points: int
    tick_to_see: int  # its fatal push, or else its first move
    pusher_solved: bool
    straight_solved: bool
    optimal_solved: bool
    # The rest is its analysis.
    title: str
    tier: Tier
    opt_pushes: int
    opt_moves: int
    outcome: Outcome
    cause: Cause | None
    moves: int
    moves_left: int
    best: int
    slow: int
    fatal: int
    fatal_tick: int | None
    fallback_turns: int
    best_by_chance: float
    safe_by_chance: float

    @property
    def solved(self) -> bool:
        return self.outcome is Outcome.SOLVED


class EpisodeRow(NamedTuple):
    title: str
    score: Annotated[int, "Score"]
    perfect_score: int
    pusher_score: Annotated[int, "pusher"]
    straight_score: int
    optimal_score: Annotated[int, "optimal"]
    win: bool
    levels_solved: Annotated[int, "Solved"]
    fallback_turns: int
    best: int
    slow: int
    fatal: int
    totals: Totals
    levels: list[LevelRow]
    mistakes: list[MistakeRow]


class EpisodeRecord(TaskRecord):
    """A scored episode."""

    status: str = "scored"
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
    def judged(cls, facts: Json, folder: Path | None = None) -> Self:
        facts = dict(facts)
        run = load_replay(folder) if folder else Run(facts.pop("episode"))
        episode, found = run.episode, run.analysis
        if not folder:
            results = episode.settled()
            is_pushers = (
                episode.player == PlayerInfo(label="pusher") and not facts["usage"].requests
            )
            baseline = Baseline.of(results) if is_pushers else Baseline.beside(episode, pusher)
            facts |= {"results": results, "pusher": baseline}
        elif run.results != facts["results"]:
            raise InputError(f"{folder}: its replay and its record are of different episodes")
        best = Baseline(score=found.perfect_score, solved=[True] * len(found.levels))
        if any(level.opt_moves > episode.config.step_budget for level in found.levels):
            best = Baseline.beside(episode, optimal)
        baselines = {"optimal": best, "straight": Baseline.beside(episode, straight)}
        files = {name: text for name, text in run.files.items() if name != RESULTS}
        return cls.model_validate(facts | baselines | {"analysis": found, "files": files})

    @property
    def name(self) -> str:
        return self.analysis.levels[0].title or f"seed {self.results.seed}"

    @property
    def link(self) -> str:
        ticks = (level.fatal_tick for level in self.analysis.levels)
        return f"episodes/{self.key}/{PAGE}#tick={next(filter(None, ticks), 0)}"

    @property
    def remarks(self) -> list[str]:
        return [(level.cause or "solved").replace("_", " ") for level in self.analysis.levels]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return self.results.fallback_turns, self.results.turns_played

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        found = self.analysis
        diagnosis.add_findings(found.diagnosis, found.totals, self.name, f"{folder}/{PAGE}")

    def row(self) -> EpisodeRow:
        found, results = self.analysis, self.results
        levels = [*map(self._level_row, range(len(found.levels)))]
        return EpisodeRow(
            *(levels[0].title, found.score, found.perfect_score),
            *(self.pusher.score, self.straight.score, self.optimal.score),
            *(results.win[0], results.levels_solved, results.fallback_turns),
            best=sum(level.best for level in levels),
            slow=sum(level.slow for level in levels),
            fatal=sum(level.fatal for level in levels),
            totals=Totals.of(found.totals),
            levels=levels,
            mistakes=[*map(MistakeRow.of, found.diagnosis)],
        )

    def _level_row(self, index: int) -> LevelRow:
        level, results = self.analysis.levels[index], self.results
        solved, placed = level.outcome is Outcome.SOLVED, results.level_boxes_placed[index]
        return LevelRow(
            index + 1,
            Score(solved * level.tier.weight, placed, solved * level.moves_left).total,
            level.fatal_tick or sum(results.level_moves[:index]) + 1,
            *(self.pusher.solved[index], self.straight.solved[index], self.optimal.solved[index]),
            **{name: value for name, value in level if name in LevelRow._fields},
        )
