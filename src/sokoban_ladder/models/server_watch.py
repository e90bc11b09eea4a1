"""This module notices when a server's settings, and not the model, decide how answers end."""

import logging
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sokoban_ladder.models.budget import Account, Budget
from sokoban_ladder.models.exchange import Answer, Model, RejectedError, Request
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.models.token_limits import ServerLimitError, cure_for, remedy_for, what_happened
from sokoban_ladder.models.transcript import Transcript

SUSPECT_TURNS = 3  # a run stops when a setting of the server's may have cost this many turns
_NOTHING_LOST = "No whole answer is asked for twice."
_ONLY_THINKING = "was all reasoning, with no reply"
_THINKING_ADVICE = (
    "check the server's reasoning parser and chat template (vLLM: --reasoning-parser;"
    " llama.cpp: --reasoning-format), or set `effort=` none"
)

log = logging.getLogger(__name__)
# All the folders of one command share a budget, so it stands for the command.
_remedies_given = WeakKeyDictionary[Budget, set[str]]()


class ServerWatch:
    """A `ServerWatch` counts the answers that a server's settings may have made unusable.

    Such an answer was cut off by the server's own token limit, or has reasoning but no reply. A
    cut-off is an error only if `is_measured` is true, which means that the model is being scored.

    All conversations with one server share one `ServerWatch`, so each warning is given once.
    """

    def __init__(self, config: ModelConfig, account: Account, is_measured: bool) -> None:
        self._config = config
        self._account = account
        self._is_measured = is_measured
        self._spoiled: list[Answer] = []  # by a limit of the server's
        self._thinking_only_turns = 0
        self._has_thought_anyway = False

    def error_for(self, answer: Answer) -> Exception | None:
        """Return the error to raise if the server's own token limit cut `answer` off, or None.

        At first, the error ends only the conversation that the answer belongs to. Once several
        answers have been cut off, the error stops the whole run. The result is always None if the
        model is not being scored.
        """
        if not (answer.is_cut_by_server and self._is_measured):
            return None
        self._spoiled.append(answer)
        if len(self._spoiled) < SUSPECT_TURNS:
            return ServerLimitError(answer)
        return RejectedError(
            f"{SUSPECT_TURNS} answers met a limit of the server's",
            f"in the last, {what_happened(answer)}. {cure_for(answer)} {_NOTHING_LOST}",
        )

    def check_thinking(self, request: Request, answer: Answer) -> None:
        """Warn if the model reasons when told not to, or keeps reasoning without replying.

        The first warning is for a model whose `effort` setting is "none". The second comes after
        several turns in which even the retry had reasoning but no reply. If such a model has
        never given a usable answer, raise RejectedError to stop the run.
        """
        if answer.thought and self._config.effort == "none" and not self._has_thought_anyway:
            self._has_thought_anyway = True
            log.warning("The model thinks although `effort=` is none: its server ignores that.")
        is_retry = request.attempt == 2  # the turn is lost only if its retry fails too
        if not (answer.is_only_thinking and is_retry):
            return
        self._thinking_only_turns += 1
        if self._thinking_only_turns >= SUSPECT_TURNS and not self._account.answered:
            raise server_rejection()
        if self._thinking_only_turns == SUSPECT_TURNS:
            log.warning("Turns are being lost: an answer %s; %s.", _ONLY_THINKING, _THINKING_ADVICE)

    def warn_of_spoiled_answers(self) -> None:
        """Log a warning with advice, if the server's own token limit cut off any answers.

        Several such answers stop the run with an error that gives the same advice. In that case
        nothing is logged. The folders of a study give the advice once between them.
        """
        if not 0 < len(self._spoiled) < SUSPECT_TURNS:
            return
        last = self._spoiled[-1]
        remedy = remedy_for(what_happened(last))
        given = _remedies_given.setdefault(self._account.budget, set())
        if remedy not in given:
            given.add(remedy)
            log.warning("Not scored: %s. %s %s", what_happened(last), cure_for(last), _NOTHING_LOST)


@dataclass(frozen=True)
class Watched:
    """A `Watched` wraps a model, and raises an error if the server cuts an answer short.

    The model is then not marked down for the server's own token limit. `watch` decides which
    answers were cut short, and also checks for reasoning that came with no reply.
    """

    model: Model
    watch: ServerWatch
    transcript: Transcript

    async def ask(self, request: Request) -> Answer:
        answer = await self.model.ask(request)
        if error := self.watch.error_for(answer):
            self.transcript.set_aside(answer)
            raise error
        self.watch.check_thinking(request, answer)
        return answer


def server_rejection(which: str = "answer") -> RejectedError:
    """Return the error that stops a run when the model's answers hold reasoning but no reply.

    `which` is the noun in the error's message, which by default begins "every answer so far".
    """
    advice = f"{_THINKING_ADVICE}. To score the model as it is, set `max_tokens=`"
    return RejectedError(f"every {which} so far {_ONLY_THINKING}", advice)
