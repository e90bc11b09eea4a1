"""`record.json`: what an evaluation keeps of one episode."""

import asyncio
from collections import Counter
from traceback import format_exception
from typing import Any, Literal, NamedTuple, Self

from sokoban_ladder.analysis.summary import Summary
from sokoban_ladder.common.errors import FaultError
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import one_line
from sokoban_ladder.game.config import Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import NoPlanReason
from sokoban_ladder.game.results import MAX_STOP_DETAIL, Results
from sokoban_ladder.policies.base import Scripted
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.model.transcript import Transcript
from sokoban_ladder.policies.own_code import AgentError
from sokoban_ladder.runner import play_episode
from sokoban_ladder.runs.files import RESULTS, Run

EPISODES, RECORD = "episodes", "record.json"


class Usage(Record):
    """What an episode cost. Its tokens include those of answers that were paid for and not used."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latency_ms: int = 0
    uncounted: int = 0  # answers for which the provider gave no token counts

    @classmethod
    def of(cls, transcript: Transcript) -> Self:
        paid, played = transcript.paid, transcript.played
        return cls(
            requests=len(played),
            input_tokens=sum(answer.input_tokens or 0 for answer in paid),
            output_tokens=sum(answer.output_tokens or 0 for answer in paid),
            latency_ms=sum(answer.latency_ms for answer in played),
            uncounted=sum(answer.estimated for answer in paid),
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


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


class ScoredFacts(Record):
    """What a scored episode's record holds that no later analysis changes."""

    version: Literal[1, 2] = 2
    status: Literal["scored"] = "scored"
    key: str
    results: Results
    misses: dict[NoPlanReason, int]
    usage: Usage
    pusher: Baseline
    analysis: Any

    def judged(self, run: Run) -> "Finished":
        """The record with this release's analysis, and the files that go with it."""
        record = Scored.model_validate(dict(self) | {"version": 2, "analysis": run.analysis})
        return Finished(record, {name: text for name, text in run.files.items() if name != RESULTS})


class Scored(ScoredFacts):
    """A scored episode, with this release's analysis."""

    analysis: Summary

    @property
    def name(self) -> str:
        return self.analysis.levels[0].title or f"seed {self.results.seed}"


class Broken(Record):
    """An episode that the provider, the agent's code or the harness broke. It has no score."""

    version: Literal[1, 2] = 2
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None


class Finished(NamedTuple):
    """A record and its files. `told` is an error in full, for the user's eyes alone."""

    record: Scored | Broken
    files: dict[str, str]
    told: str = ""


def finish(key: str, episode: Episode, transcript: Transcript, error: Exception | None) -> Finished:
    if isinstance(error, AgentError):
        broken = Broken(key=key, error=one_line(str(error), MAX_STOP_DETAIL), traceback=error.trace)
        return Finished(broken, {}, f"{broken.error}\n{error.trace}")
    if error:
        told = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
        return Finished(Broken(key=key, error=episode.settled().stop_detail), {}, told)
    is_pushers = episode.player == Player(label="pusher") and not transcript.played
    facts = ScoredFacts(
        key=key,
        results=episode.settled(),
        misses=Counter(miss for turn in episode.turns for miss in turn.misses),
        usage=Usage.of(transcript),
        pusher=Baseline.beside(episode, is_pushers),
        analysis=None,
    )
    return facts.judged(Run(episode))
