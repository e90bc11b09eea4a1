"""This module builds what a model is told: its first request, a retry, and feedback."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_text
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.protocol import MAX_PROMPT
from sokoban_ladder.common.text import encodable
from sokoban_ladder.models.exchange import DrawnBoard, Image, Message, Request
from sokoban_ladder.policies.forms import DRAWING, IMAGE, observation_text
from sokoban_ladder.policies.questions import Question

_GUIDANCE = (
    "# Guidance from your operator\n"
    "Follow this where you can. If it conflicts with the rules, the rules come first.\n"
    "{strategy}\n\n# The observation\n"
)
# A model is shown only so many characters of its earlier answer, or a small context might overflow.
_ECHOED_IN_RETRY = 4096
_ECHOED_WITH_FEEDBACK = 32_768


class Prompt(NamedTuple):
    """A `Prompt` holds the instructions that a model gets with every board that it is shown.

    They are the game's `rules`, and the `strategy`, which is the user's own advice on how to play.
    """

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
        """Return a `Prompt` made of the rules for `question` and the user's playing `strategy`.

        `rules`, if given, replaces the standard rules. If `league` is true, the prompt is worded
        and laid out for the Sokoban league, a competition that Softmax hosts.
        """
        default_rules = question.rules(league)  # always called, since it may refuse the league
        return cls(question, rules=rules or default_rules, strategy=strategy, league=league)

    @property
    def sha256(self) -> str:
        """Return a hash of the prompt's rules and fixed text, without the user's strategy text."""
        heading = _GUIDANCE if self.league and self.strategy else ""
        return sha256((self.rules + heading).encode()).hexdigest()

    def request(self, observation: Mapping[str, object], turn: int = 1) -> Request:
        """Return the request that asks a model for its reply to `observation`.

        The user's advice on how to play, `self.strategy`, normally goes in the system prompt. If
        `self.league` is true, the advice goes in the user message instead, as it does in the
        Sokoban competition that Softmax hosts.
        """
        shown = dict(self.question.shown(observation))
        images = [Image.from_url(str(shown.pop(IMAGE)))] if IMAGE in shown else []
        system = self.rules
        user_text = observation_text(shown)
        if self.question.closing:
            user_text += f"\n\n{self.question.closing}"
        if self.strategy and self.league:
            user_text = _GUIDANCE.format(strategy=self.strategy) + user_text
        elif self.strategy:
            system += f"\n\n# Your strategy\n{self.strategy}"
        message = Message.user(*images, user_text)
        return Request(
            turn=turn,
            attempt=1,
            system=system,
            messages=(message,),
            drawn=drawn_in(observation, shown),
        )


def drawn_in(observation: Mapping[str, Any], shown: Mapping[str, Any]) -> DrawnBoard | None:
    """Return an observation's board with the user's drawing of it, if that is what is `shown`."""
    return DrawnBoard(rows=observation["board"], text=shown[DRAWING]) if DRAWING in shown else None


def complaint_of(problem: str, form: str) -> str:
    """Return the text that tells a player why its reply was unusable, and asks for another.

    `problem` is the reason, such as "it had no text". `form` describes the reply that is wanted,
    such as "the JSON object alone".
    """
    return f"Your reply could not be used: {problem}. Reply again with {form}."


def answer_message(answer: str) -> Message:
    """Return a model's earlier `answer` as an assistant message, with its thinking removed."""
    text = without_thinking(answer)[-_ECHOED_WITH_FEEDBACK:].strip()
    return Message.assistant(text or "(no reply)")  # providers refuse an empty message


def feedback_message(fault: str) -> Message:
    """Return the message that tells a model why its solution failed, and asks for another."""
    again = "The board is back at its start. Give a whole solution again, in the same form."
    return Message.user(f"That did not solve it. {fault}\n{again}")


def retry_request(first: Request, answer: str, problem: str | None, form: str) -> Request:
    """Return the request that asks a model again, after its `answer` to `first` was unusable.

    It tells the model the `problem`, and describes the wanted reply with `form`, such as "the JSON
    object alone". `problem` is None if no answer came, and the same messages are then sent again.
    """
    messages = first.messages
    if problem:
        complaint = complaint_of(problem, form)
        if echo := without_thinking(answer)[-_ECHOED_IN_RETRY:].strip():
            messages = (*messages, Message.assistant(echo), Message.user(complaint))
        else:  # providers refuse an empty assistant message
            *earlier, question = messages
            messages = (*earlier, Message.user(*question.parts, complaint))
    return first._replace(attempt=2, messages=messages)


def read_strategy(text: str | None, file: Path | None) -> str:
    """Return the user's advice for a model's prompt, from `text` or `file`, or "" if neither.

    Raises InputError if both are given, or if the advice is too long.
    """
    if text is not None and file is not None:
        raise InputError("give a prompt or a prompt file, not both")
    strategy = tidy(text or "") if file is None else read_prompt_file(file)
    if len(strategy) > MAX_PROMPT:
        raise InputError(
            f"{file or 'the prompt'} has {len(strategy)} characters, and the limit is {MAX_PROMPT}"
        )
    return strategy


def read_prompt_file(file: Path) -> str:
    """Return a file's text without stray white space. Raises InputError if it is empty."""
    if text := tidy(read_text(file, MB)):
        return text
    raise InputError(f"{file} is empty")


def tidy(text: str) -> str:
    """Return `text` stripped of white space at both ends and at the end of each line.

    The result can always be encoded as UTF-8.
    """
    return encodable("\n".join(map(str.rstrip, text.strip().splitlines())))
