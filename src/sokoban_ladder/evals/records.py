"""`record.json`: what an evaluation keeps of one episode."""

from collections import Counter
from typing import Literal, NamedTuple, Self

from sokoban_ladder.analysis.summary import Summary
from sokoban_ladder.common.records import Record
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.game.results import Results
from sokoban_ladder.policies.model.transcript import Transcript
from sokoban_ladder.viewer.outputs import RESULTS, outputs_of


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
    score: int
    solved: list[bool]

    @classmethod
    def of(cls, episode: Episode) -> Self:
        solved = [outcome is Outcome.SOLVED for outcome in episode.settled().level_outcome]
        return cls(score=episode.score.total, solved=solved)


class Scored(Record):
    version: Literal[1] = 1
    status: Literal["scored"] = "scored"
    key: str
    results: Results
    analysis: Summary
    misses: dict[Miss, int]
    usage: Usage
    pusher: Baseline

    @property
    def name(self) -> str:
        return self.analysis.levels[0].title or f"seed {self.results.seed}"


class Broken(Record):
    """An episode that the provider or the harness broke. It has no score."""

    version: Literal[1] = 1
    status: Literal["error"] = "error"
    key: str
    error: str


class Finished(NamedTuple):
    record: Scored | Broken
    files: dict[str, str]


def finish(
    key: str, episode: Episode, pusher: Baseline, transcript: Transcript | None = None
) -> Finished:
    outputs = outputs_of(episode)
    record = Scored(
        key=key,
        results=episode.settled(),
        analysis=outputs.summary,
        misses=Counter(miss for turn in episode.turns for miss in turn.misses),
        usage=Usage.of(transcript or Transcript()),
        pusher=pusher,
    )
    return Finished(record, {name: text for name, text in outputs.files.items() if name != RESULTS})
