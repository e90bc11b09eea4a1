"""This module holds the two MCP tools with which an agent plays, `look` and `answer`."""

import json
from collections.abc import Callable
from time import monotonic
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from sokoban_ladder import __version__
from sokoban_ladder.policies.forms import DATA_URL, IMAGE, observation_text
from sokoban_ladder.policies.relay import MAX_REPLY_CHARACTERS, OpenQuestion, Over, Relay

Context = ServerRequestContext[Any, Any]

SESSION = "mcp-session-id"
STATE = "sokoban-ladder/state"  # the key in a result's `_meta`, which is for programs

_INSTRUCTIONS = (
    "A Sokoban test. Call look once. Then work out each reply and send it with answer, until a"
    " result says that you are done. Rules hold until a result gives new ones."
)
_SAME_RULES = "The rules are the same as before. Call look to read them again."
_DONE = "You are done. There is nothing more to answer."
_OVER = "Play is over, so nothing was played."
_STALE = "That id is not the one that waits, so nothing was played. This is where things stand."
_STOPPED = "The test has stopped before its end. Tell your user to read this server's log for why."
_TOOLS = [
    types.Tool(
        name="look",
        description=(
            "Show the Sokoban question that waits for you: its id, its rules and its observation."
            " It changes nothing, so start with it, and use it to read the rules again."
            " Then call answer, again and again, until a result says that you are done."
        ),
        input_schema={"type": "object", "properties": {}},
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    ),
    types.Tool(
        name="answer",
        description=(
            "Play your reply to the question with this id, and get the next question. A reply"
            " cannot be undone, so think first. If an observation has feedback, try again. Go on"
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
        annotations=types.ToolAnnotations(
            destructive_hint=False, idempotent_hint=True, open_world_hint=False
        ),
    ),
]


class Tools:
    """`Tools` holds the MCP server with the two tools by which an agent plays.

    The tool `look` shows the question that the game is waiting on, and `answer` replies to it.
    `relay` connects both to the game. `admits` returns whether a given client may play now.
    `told_done_at` is the monotonic time at which a client was last told that play is over.
    """

    def __init__(self, relay: Relay, admits: Callable[[str], bool] = lambda _: True) -> None:
        self._relay = relay
        self._admits = admits
        self._rules_sent: tuple[str, str] | None = None  # the last client to get rules, and those
        self.told_done_at: float | None = None
        self.server: Server[Any] = Server(
            "sokoban-ladder",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_TOOLS)

    async def _call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in ("look", "answer"):
            return _refusal("There is no such tool; there are look and answer.")
        if not self._admits(client := _client_of(context)):
            return _refusal("Another client is playing. Nothing was played; try once it has left.")
        if self._relay.is_another_playing:
            return _refusal("Another copy of this server is playing. Try once it has ended.")
        state = await self._relay.look()
        if call.name == "look":
            self._rules_sent = None
            return self._result(client, state)
        if isinstance(state, Over):
            return self._result(client, state, note=_OVER, is_error=True)
        return await self._answer(client, call.arguments or {})

    async def _answer(self, client: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Handle a call of the MCP tool `answer`: play its reply, and return the next question."""
        question_id = arguments.get("id")
        reply = arguments.get("reply")
        if isinstance(reply, dict):  # some hosts parse a reply that is JSON
            reply = json.dumps(reply)
        if not isinstance(question_id, str) or not isinstance(reply, str):
            return _refusal("Give `id` and `reply`, each as text. Nothing was played.")
        if len(reply) > MAX_REPLY_CHARACTERS:
            limit = f"{MAX_REPLY_CHARACTERS:,} characters"
            return _refusal(f"The reply is over the limit of {limit}. Nothing was played.")
        note = ""
        if not self._relay.answer(question_id, reply):
            note = _STALE
            self._rules_sent = None  # a result that was lost may have had new rules
        return self._result(client, await self._relay.look(), note)

    def _result(
        self, client: str, state: OpenQuestion | Over, note: str = "", is_error: bool = False
    ) -> types.CallToolResult:
        """Return the MCP tool result that shows `client` the next question, or that play is over.

        `note` comes first in the result's text. The result has no structured content, because some
        MCP clients would show that in place of the text and the image.
        """
        fields: dict[str, Any]
        images: list[types.ImageContent] = []
        if isinstance(state, Over):
            self.told_done_at = monotonic()
            fields = {"done": True}
            if state.is_complete:
                text = _DONE
            else:
                text = ""
                note = _STOPPED
                is_error = True
        else:
            fields = {"done": False, **state._asdict()}
            note = f"{note} {state.note}".strip()
            has_rules = self._rules_sent == (client, state.rules)
            text, images = _shown(state, with_rules=not has_rules)
            self._rules_sent = (client, state.rules)
        text_content = types.TextContent(type="text", text=f"{note}\n\n{text}".strip())
        return types.CallToolResult(
            content=[text_content, *images],
            _meta={STATE: fields | {"note": note}},
            is_error=is_error,
        )


def _client_of(context: Context) -> str:
    """Return a string that identifies the MCP client that made a call.

    That is its session's id. The newest version of MCP has no sessions, so there it is the client's
    address and the name that the client gives itself.
    """
    request = context.request
    if request is None:
        return "stdio"
    name = (context.meta or {}).get(types.CLIENT_INFO_META_KEY)
    return request.headers.get(SESSION) or f"{request.client.host} {name}"


def _shown(state: OpenQuestion, with_rules: bool) -> tuple[str, list[types.ImageContent]]:
    """Return a question as a model gets it: its text, and a list of any pictures."""
    observation = dict(state.observation)
    images = []
    if image := str(observation.pop(IMAGE, "")).removeprefix(DATA_URL):
        images.append(types.ImageContent(type="image", data=image, mime_type="image/png"))
    text = (
        f"{state.rules if with_rules else _SAME_RULES}\n\n"
        f"# The observation\n{observation_text(observation)}\n\n"
        f"Puzzles or episodes left, including this one: {state.left}\nid: {state.id}"
    )
    return text, images


def _refusal(why: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=why)], is_error=True)
