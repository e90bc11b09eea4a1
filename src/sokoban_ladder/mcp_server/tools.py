"""The two tools, `look` and `answer`."""

import json
from collections.abc import Callable
from time import monotonic
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from sokoban_ladder import __version__
from sokoban_ladder.common.relay import MAX_REPLY_CHARACTERS, Over, Posed, Relay
from sokoban_ladder.policies.forms import DATA_URL, IMAGE, observation_text

Context = ServerRequestContext[Any, Any]

_HOW = (
    "A Sokoban test. Call look once. Then work out each reply and send it with answer, until a"
    " result says that you are done. Each result has its own rules and board."
)
_DONE = "You are done. There is nothing more to answer."
_STOPPED = "The test has stopped before its end. Tell your user to read this server's log for why."
_STATE = {
    "type": "object",
    "properties": {
        "done": {"type": "boolean", "description": "True once there is nothing more to answer."},
        "id": {"type": "string", "description": "Give this to `answer`."},
        "rules": {"type": "string", "description": "What is asked, and the form of a reply."},
        "observation": {"type": "object", "description": "The board."},
        "note": {"type": "string", "description": "What became of your call, if it was amiss."},
    },
    "required": ["done"],
}
_TOOLS = [
    types.Tool(
        name="look",
        description=(
            "Show the Sokoban question that waits for you: its id, its rules and its observation."
            " It changes nothing, so start with it, and use it if you lose your place."
            " Then call answer, again and again, until a result says that you are done."
        ),
        input_schema={"type": "object", "properties": {}},
        output_schema=_STATE,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    ),
    types.Tool(
        name="answer",
        description=(
            "Play your reply to the question with this id, and get the next question. A reply"
            " cannot be undone, so think first. You are not told whether it was good. Go on"
            " answering until a result says that you are done. An id is played only once, so it is"
            " safe to repeat a call."
        ),
        input_schema={
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": "The id in the latest result."},
                "reply": {"type": "string", "description": "In the form that the rules ask for."},
            },
            "required": ["id", "reply"],
        },
        output_schema=_STATE,
        annotations=types.ToolAnnotations(
            destructive_hint=False, idempotent_hint=True, open_world_hint=False
        ),
    ),
]


class Tools:
    """An MCP server on a relay. `admits` says whether a call is from the client who is playing."""

    def __init__(self, relay: Relay, admits: Callable[[Context], bool] = lambda _: True) -> None:
        self._relay, self._admits = relay, admits
        self.told_done_at: float | None = None
        self.server: Server[Any] = Server(
            "sokoban-ladder",
            version=__version__,
            instructions=_HOW,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )

    async def _list(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_TOOLS)

    async def _call(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in ("look", "answer"):
            return _refusal("There is no such tool; there are look and answer.")
        if not self._admits(context):
            return _refusal("Another client is playing. Nothing was played; try once it has left.")
        state = await self._relay.look()
        if call.name == "look":
            return self._result(state)
        if isinstance(state, Over):
            return self._result(state, "Play is over, so nothing was played.", is_error=True)
        given = call.arguments or {}
        question_id, reply = given.get("id"), given.get("reply")
        reply = json.dumps(reply) if isinstance(reply, dict) else reply  # some hosts parse it
        if not isinstance(question_id, str) or not isinstance(reply, str):
            return _refusal("Give `id` and `reply`, each as text. Nothing was played.")
        if len(reply) > MAX_REPLY_CHARACTERS:
            limit = f"{MAX_REPLY_CHARACTERS:,} characters"
            return _refusal(f"The reply is over the limit of {limit}. Nothing was played.")
        is_played = self._relay.answer(question_id, reply)
        stale = (
            "That id is not the one that waits, so nothing was played. This is where things stand."
        )
        return self._result(await self._relay.look(), "" if is_played else stale)

    def _result(
        self, state: Posed | Over, note: str = "", is_error: bool = False
    ) -> types.CallToolResult:
        images: list[types.ContentBlock] = []
        if isinstance(state, Over):
            self.told_done_at = monotonic()
            fields: dict[str, Any] = {"done": True}
            text, is_error = _DONE, is_error or not state.is_complete
            if not state.is_complete:
                note, text = _STOPPED, ""
        else:
            fields, note = {"done": False, **state._asdict()}, f"{note} {state.note}".strip()
            shown = dict(state.observation)
            if image := str(shown.pop(IMAGE, "")).removeprefix(DATA_URL):
                images.append(types.ImageContent(type="image", data=image, mime_type="image/png"))
            text = (
                f"{state.rules}\n\n# The observation\n{observation_text(shown)}\n\nid: {state.id}"
            )
        said = types.TextContent(type="text", text=f"{note}\n\n{text}".strip())
        return types.CallToolResult(
            content=[said, *images], structured_content=fields | {"note": note}, is_error=is_error
        )


def _refusal(why: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=why)], is_error=True)
