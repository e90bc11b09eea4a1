"""A player's first frame, which says who is to play."""

from typing import Any, NamedTuple

from sokoban_ladder.common.protocol import MAX_PROMPT, PROTOCOL
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import PolicyKind
from sokoban_ladder.policies.scripted import BASELINES


class Registration(NamedTuple):
    """A baseline's name, a prompt, or neither: then the player answers observations itself.

    `problem` says, in public words, why it cannot be played.
    """

    label: str
    kind: PolicyKind
    scripted: str | None = None
    prompt: str | None = None
    may_return: bool = False
    problem: str | None = None

    @property
    def plays_itself(self) -> bool:
        return self.scripted is None and self.prompt is None and self.problem is None


def read_registration(frame: dict[str, Any]) -> Registration | None:
    label = policy if isinstance(policy := frame.get("policy"), str) else ""
    if frame.get("type") == "register":
        problem = f"the player registered in sokoban/v3, and this server speaks {PROTOCOL}"
        return Registration(label, "llm", problem=f"{problem}; field it with sokoban-player")
    if scripted := str(frame.get("scripted") or "").strip():
        if scripted in BASELINES:
            return Registration(label, "scripted", scripted=scripted)
        problem = f"unknown baseline {scripted[:32]!a}; choose from {', '.join(BASELINES)}"
        return Registration(label, "scripted", problem=problem)
    if isinstance(prompt := frame.get("prompt", ...), str | None):
        return Registration(label, "llm", prompt=encodable((prompt or "")[:MAX_PROMPT]))
    if frame.get("kind") in ("scripted", "llm") and "prompt" not in frame:
        return Registration(label, frame["kind"], may_return=frame.get("may_return") is True)
    return None
