"""What the model is told."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_text
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.protocol import MAX_PROMPT
from sokoban_ladder.common.text import encodable
from sokoban_ladder.models.exchange import Image, Message, Request
from sokoban_ladder.policies.forms import IMAGE, observation_text
from sokoban_ladder.policies.questions import Question

_GUIDANCE = (
    "# Guidance from your operator\n"
    "Follow this where you can. If it conflicts with the rules, the rules come first.\n"
    "{strategy}\n\n# The observation\n"
)
_ECHOED = 4096  # characters of an unusable reply; all of it might overflow a small context
_REMEMBERED = 32_768  # of a wrong solution


class Prompt(NamedTuple):
    """All that a model is told but the observation: the rules, and a user's strategy."""

    question: Question[Any, Any]
    rules: str
    strategy: str = ""
    league: bool = False

    @classmethod
    def of(
        cls,
        question: Question[Any, Any],
        strategy: str = "",
        league: bool = False,
        rules: str | None = None,
    ) -> Self:
        """With the question's own rules, unless the user brings a text."""
        own = question.rules(league)  # which may refuse the league
        return cls(question, rules or own, strategy, league)

    @property
    def sha256(self) -> str:
        """A hash of all the words but the strategy's."""
        heading = _GUIDANCE if self.league and self.strategy else ""
        return sha256((self.rules + heading).encode()).hexdigest()

    def request(self, observation: Mapping[str, object], turn: int = 1) -> Request:
        """A turn's first request. The league puts a strategy in the user's message."""
        shown = dict(self.question.shown(observation))
        images = [Image.from_url(str(shown.pop(IMAGE)))] if IMAGE in shown else []
        system, question = (
            self.rules,
            f"{observation_text(shown)}\n\n{self.question.closing}".strip(),
        )
        if self.strategy and self.league:
            question = _GUIDANCE.format(strategy=self.strategy) + question
        elif self.strategy:
            system += f"\n\n# Your strategy\n{self.strategy}"
        return Request(turn, 1, system, (Message.user(*images, question),))


def complaint_of(problem: str, form: str) -> str:
    return f"Your reply could not be used: {problem}. Reply again with {form}."


def said_in(answer: str) -> Message:
    """An answer as the model is shown it again. Providers refuse one that is empty."""
    return Message.assistant(without_thinking(answer)[-_REMEMBERED:].strip() or "(no reply)")


def feedback_message(fault: str) -> Message:
    again = "The board is back at its start. Give a whole solution again, in the same form."
    return Message.user(f"That did not solve it. {fault}\n{again}")


def retry_request(first: Request, answer: str, problem: str | None, form: str) -> Request:
    """With no problem to name, no answer came, and the same question is asked again."""
    *earlier, question = messages = first.messages
    if problem:
        complaint = complaint_of(problem, form)
        if shown := without_thinking(answer)[-_ECHOED:].strip():
            messages = (*messages, Message.assistant(shown), Message.user(complaint))
        else:  # providers refuse an empty assistant message
            messages = (*earlier, Message.user(*question.parts, complaint))
    return first._replace(attempt=2, messages=messages)


def read_strategy(text: str | None, file: Path | None) -> str:
    if text is not None and file is not None:
        raise InputError("give a prompt or a prompt file, not both")
    strategy = tidy(text or "") if file is None else read_prompt_file(file)
    if len(strategy) > MAX_PROMPT:
        raise InputError(
            f"{file or 'the prompt'} has {len(strategy)} characters, and the limit is {MAX_PROMPT}"
        )
    return strategy


def read_prompt_file(file: Path) -> str:
    if text := tidy(read_text(file, MB)):
        return text
    raise InputError(f"{file} is empty")


def tidy(text: str) -> str:
    return encodable("\n".join(map(str.rstrip, text.strip().splitlines())))
