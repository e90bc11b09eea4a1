"""This module reads a player's first frame, which says who is to play."""

from typing import Any, NamedTuple

from sokoban_ladder.common.protocol import MAX_PROMPT, PROTOCOL
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import PolicyKind
from sokoban_ladder.policies.scripted import BASELINES


class Registration(NamedTuple):
    """A `Registration` is the message by which a player's program joins a game on the server.

    It says who picks the moves. If `scripted` is set, the built-in algorithm of that name does. If
    `prompt` is set, a language model with that prompt does. Otherwise the program sends its own
    moves.
    """

    label: str
    kind: PolicyKind
    scripted: str | None = None  # the baseline's name
    prompt: str | None = None
    may_return: bool = False  # whether the player may reconnect after losing its connection
    problem: str | None = None  # why the registration cannot be played; anyone may read this

    @property
    def plays_itself(self) -> bool:
        """Return whether the player sends its own moves, so the server runs no policy for it."""
        return self.scripted is None and self.prompt is None and self.problem is None


def read_registration(frame: dict[str, Any]) -> Registration | None:
    """Parse `frame`, a WebSocket message, as a player's request to join the game.

    Return None if it is some other message.
    """
    label = frame["policy"] if isinstance(frame.get("policy"), str) else ""
    if frame.get("type") == "register":
        problem = f"the player registered in sokoban/v3, and this server speaks {PROTOCOL}"
        return Registration(label, "llm", problem=f"{problem}; run it with sokoban-player")
    if scripted := str(frame.get("scripted") or "").strip():
        if scripted in BASELINES:
            return Registration(label, "scripted", scripted=scripted)
        problem = f"unknown baseline {scripted[:32]!a}; choose from {', '.join(BASELINES)}"
        return Registration(label, "scripted", problem=problem)
    if "prompt" in frame:
        prompt = frame["prompt"]
        if not isinstance(prompt, str | None):
            return None
        return Registration(label, "llm", prompt=encodable((prompt or "")[:MAX_PROMPT]))
    if frame.get("kind") in ("scripted", "llm"):
        return Registration(label, frame["kind"], may_return=frame.get("may_return") is True)
    return None
