"""`record.json`: what a folder keeps of one task, be that an episode or a puzzle."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from traceback import format_exception
from typing import Any, Literal, NamedTuple, Protocol

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import FaultError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import one_line
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.game.config import Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import MAX_STOP_DETAIL
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.own_code import AgentError

RECORD = "record.json"


class Played(Record):
    """A task that was played to its end: its facts, and an `analysis` that may be old."""

    version: Literal[1, 2] = 2
    key: str
    settings_sha256: str | None = None
    misses: dict[Miss, int]
    usage: Usage
    analysis: Any = None

    @classmethod
    def facts(cls, key: str, episode: Episode, transcript: Transcript) -> dict[str, Any]:
        misses = Counter(miss for turn in episode.turns for miss in turn.misses)
        return {"key": key, "misses": misses, "usage": transcript.usage}

    @property
    def is_current(self) -> bool:
        return isinstance(self.analysis, dict) and self.analysis.get("version") == ANALYSIS_VERSION

    @abstractmethod
    def with_analysis(self) -> "Played":
        """The record with its stored analysis read. Raises ValidationError if that is damaged."""

    @abstractmethod
    def judged_again(self, folder: Path) -> "Finished":
        """The record with this release's analysis, and the files that go with it."""

    @abstractmethod
    def foreign_to(self, settings: Settings) -> str | None:
        """What shows, in the record's own facts, that it was not played under these settings."""

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        """Count its mistakes, with links to what its `folder` holds."""
        raise NotImplementedError


class Broken(Record):
    """A task that the provider, the agent's code or the harness broke. It has no score."""

    version: Literal[1, 2] = 2
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None


class Finished(NamedTuple):
    """A record and its files. `told` is an error in full, for the user's eyes alone."""

    record: Played | Broken
    files: dict[str, str]
    told: str = ""


class Task(Protocol):
    """Something to play. `key` names its folder, and pairs it across folders."""

    @property
    def key(self) -> str: ...

    def start(self, player: Player) -> Episode: ...

    def finish(self, episode: Episode, transcript: Transcript) -> Finished: ...


Tasks = Sequence[Task]


def finish(
    task: Task, episode: Episode, transcript: Transcript, error: Exception | None
) -> Finished:
    if error is None:
        return task.finish(episode, transcript)
    if isinstance(error, AgentError):
        summary = one_line(str(error), MAX_STOP_DETAIL)
        broken = Broken(key=task.key, error=summary, traceback=error.trace)
        return Finished(broken, {}, f"{summary}\n{error.trace}")
    told = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
    return Finished(Broken(key=task.key, error=episode.settled().stop_detail), {}, told)
