"""This module scores a finished episode, and holds the record that is stored of it."""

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
    """A `Baseline` says how a scripted policy does on an episode's levels."""

    score: int
    solved: list[bool]

    @classmethod
    def of(cls, results: Results) -> Self:
        """Return a `Baseline` with the score and the solved levels in an episode's `results`."""
        solved = [outcome is Outcome.SOLVED for outcome in results.level_outcome]
        return cls(score=results.scores[0], solved=solved)

    @classmethod
    def played_by(cls, script: Script, episode: Episode) -> Self:
        """Play an episode's levels afresh with a scripted policy, and return how it did."""
        fresh = Episode(episode.config, episode.level_at, PlayerInfo())
        fresh.is_hashed = False
        visited = set[tuple[int, Position]]()
        while not fresh.done:
            position = fresh.level_in_play().position
            place = (len(fresh.plays), position)
            # A script that comes back to a board goes round again, which earns what waiting does.
            plan = None if place in visited else script(fresh.observation())
            visited.add(place)
            fresh.play(plan)
        return cls.of(fresh.settled())


def _optimal_baseline(run: Run) -> Baseline:
    """Return perfect play's result on the levels of `run`: its score, and which it solves."""
    levels = run.analysis.levels
    # Unless a level is too long to solve, the analysis has the answer and nothing need be played.
    if any(level.opt_moves > run.episode.config.step_budget for level in levels):
        return Baseline.played_by(optimal, run.episode)
    return Baseline(score=run.analysis.perfect_score, solved=[True] * len(levels))


class LevelRow(NamedTuple):
    """A `LevelRow` says how a player did on one level of an episode, as a row of a CSV file."""

    level: int  # counted from 1
    points: int
    tick_to_see: int  # its fatal push, or else its first move
    pusher_solved: bool
    straight_solved: bool
    optimal_solved: bool
    # The other fields are copied from the level's `LevelAnalysis`.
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
    """An `EpisodeRow` is one episode's row in `episodes.csv`."""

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
    """An `EpisodeRecord` is what is stored of a finished episode: its results and their analysis.

    For comparison, it also says how three scripted players did on the same levels.
    """

    status: str = "scored"
    results: Results
    pusher: Baseline
    straight: Baseline
    optimal: Baseline
    analysis: Analysis

    @model_validator(mode="after")
    def _is_of_one_episode(self) -> Self:
        """Raise ValueError unless the record's parts agree on the levels and the score."""
        results = self.results
        by_level = {
            key: value for key, value in results.as_dict().items() if key.startswith("level")
        }
        by_level["pusher.solved"] = self.pusher.solved
        for name, values in by_level.items():
            if isinstance(values, list) and len(values) != results.level_count:
                raise ValueError(f"{name} has {len(values)} of {results.level_count} levels")
        outcomes = [level.outcome for level in self.analysis.levels]
        if outcomes != results.level_outcome or [self.analysis.score] != results.scores:
            raise ValueError("its analysis and its results differ")
        return self

    @classmethod
    def from_facts(cls, facts: Json, folder: Path | None = None) -> Self:
        fields = dict(facts)
        if folder:
            run = load_replay(folder)
            if run.results != fields["results"]:
                raise InputError(f"{folder}: its replay and its record are of different episodes")
        else:
            run = Run(fields.pop("episode"))
            fields["results"] = run.episode.settled()
            if run.episode.player == PlayerInfo(label="pusher") and not fields["usage"].requests:
                fields["pusher"] = Baseline.of(fields["results"])  # the player is that baseline
            else:
                fields["pusher"] = Baseline.played_by(pusher, run.episode)
        fields["analysis"] = run.analysis
        fields["optimal"] = _optimal_baseline(run)
        fields["straight"] = Baseline.played_by(straight, run.episode)
        fields["files"] = {name: text for name, text in run.files.items() if name != RESULTS}
        if not folder and fields["usage"].requests:
            fields["files"][PAGE] = run.page(transcript="beside")
        return cls.model_validate(fields)

    @property
    def name(self) -> str:
        return self.analysis.levels[0].title or f"seed {self.results.seed}"

    @property
    def link(self) -> str:
        fatal_ticks = (level.fatal_tick for level in self.analysis.levels if level.fatal_tick)
        return f"episodes/{self.key}/{PAGE}#tick={next(fatal_ticks, 0)}"

    @property
    def remarks(self) -> list[str]:
        return [(level.cause or "solved").replace("_", " ") for level in self.analysis.levels]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return self.results.fallback_turns, self.results.turns_played

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        diagnosis.add_findings(
            self.analysis.diagnosis,
            self.analysis.totals,
            episode=self.name,
            page=f"{folder}/{PAGE}",
        )

    def row(self) -> EpisodeRow:
        analysis = self.analysis
        levels = [self._level_row(index) for index in range(len(analysis.levels))]
        return EpisodeRow(
            title=levels[0].title,
            score=analysis.score,
            perfect_score=analysis.perfect_score,
            pusher_score=self.pusher.score,
            straight_score=self.straight.score,
            optimal_score=self.optimal.score,
            win=self.results.win[0],
            levels_solved=self.results.levels_solved,
            fallback_turns=self.results.fallback_turns,
            best=sum(level.best for level in levels),
            slow=sum(level.slow for level in levels),
            fatal=sum(level.fatal for level in levels),
            totals=Totals.of(analysis.totals),
            levels=levels,
            mistakes=[MistakeRow.of(finding) for finding in analysis.diagnosis],
        )

    def _level_row(self, index: int) -> LevelRow:
        level = self.analysis.levels[index]
        is_solved = level.outcome is Outcome.SOLVED
        score = Score(
            solved_weight=level.tier.weight if is_solved else 0,
            box_credit=self.results.level_boxes_placed[index],
            moves_saved=level.moves_left if is_solved else 0,
        )
        first_tick = sum(self.results.level_moves[:index]) + 1
        from_analysis = {name: value for name, value in level if name in LevelRow._fields}
        return LevelRow(
            level=index + 1,
            points=score.total,
            tick_to_see=level.fatal_tick or first_tick,
            pusher_solved=self.pusher.solved[index],
            straight_solved=self.straight.solved[index],
            optimal_solved=self.optimal.solved[index],
            **from_analysis,
        )
