"""A scripted provider on loopback that speaks both protocols."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sokoban_ladder.policies.baselines import pusher

WAIT = '{"actions": []}'


@dataclass
class Reply:
    text: str | None = WAIT
    stop: str | None = None
    status: int = 200
    body: object = None  # in place of a well-formed answer
    headers: dict = field(default_factory=dict)
    delay: float = 0
    hang_up: bool = False
    usage: dict | None = None
    reasoning: str | None = None
    events: int | None = None  # a stream breaks off after this many


def failure(status, message="no", code=None, **headers):
    headers = {"retry-after-ms": "1"} | {name.replace("_", "-"): it for name, it in headers.items()}
    return Reply(status=status, body={"error": {"message": message, "code": code}}, headers=headers)


@dataclass
class Call:
    number: int
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def observation(self):
        content = next(it for it in self.body["messages"] if it["role"] == "user")["content"]
        text = content if isinstance(content, str) else content[0]["text"]
        return json.JSONDecoder().raw_decode(text)[0]


def like_pusher(call, **fields):
    actions = [action.as_dict() for action in pusher(call.observation).actions]
    return Reply(json.dumps({"actions": actions, **fields}))


def in_order(*replies, then=like_pusher):
    return lambda call: replies[call.number] if call.number < len(replies) else then(call)


def _answer(call, reply):
    if call.path.endswith("/messages"):
        thinking = {"type": "thinking", "thinking": '{"actions": "a draft"}', "signature": ""}
        return {
            "type": "message",
            "role": "assistant",
            "content": [thinking]
            + [{"type": "text", "text": reply.text}] * (reply.text is not None),
            "stop_reason": reply.stop or "end_turn",
            "usage": reply.usage
            or {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
        }
    message = {"role": "assistant", "content": reply.text, "reasoning_content": reply.reasoning}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": call.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reply.stop or "stop"}],
        "usage": reply.usage
        or {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _events(message):
    start = message | {"content": [], "stop_reason": None}
    yield "message_start", {"message": start | {"usage": message["usage"] | {"output_tokens": 1}}}
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        yield "content_block_start", {"index": index, "content_block": block | {kind: ""}}
        yield "ping", {}
        for part in (block[kind][:9], block[kind][9:]):
            yield (
                "content_block_delta",
                {"index": index, "delta": {"type": f"{kind}_delta", kind: part}},
            )
        yield "content_block_stop", {"index": index}
    usage = {"input_tokens": None, "output_tokens": message["usage"]["output_tokens"]}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": usage}
    yield "message_stop", {}


def _stream(message, reply):
    events = list(_events(message))[: reply.events]
    if reply.body:
        events.append(("error", reply.body))
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind} | data)}\n\n" for kind, data in events
    ).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        provider = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with provider.lock:
            call = Call(len(provider.calls), self.path, headers, body, time.monotonic())
            provider.calls.append(call)
        reply = provider.script(call)
        if provider.closing.wait(reply.delay) or reply.hang_up:
            self.close_connection = True
            return
        content = _answer(call, reply) if reply.body is None else reply.body
        kind = "application/json"
        if body.get("stream") and (reply.body is None or reply.events):
            content, kind = _stream(_answer(call, reply), reply), "text/event-stream"
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the client was killed
            super().handle()

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script=like_pusher):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.calls = script, []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def flags(self, protocol="openai"):
        return "--model", f"{protocol}/fake", "--base-url", self.url

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
