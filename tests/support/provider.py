"""This is a scripted provider on loopback that speaks all three protocols."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sokoban_ladder.models.model_config import limit_in
from sokoban_ladder.policies.baselines import pusher
from tests.support.protocols import BY_PATH

# Token counts with a cached part, as the Responses and the chat protocol give them.
O3_USAGE = {"input_tokens": 3000, "input_tokens_details": {"cached_tokens": 2000}}
O3_CHAT_USAGE = {"prompt_tokens": 3000, "prompt_tokens_details": {"cached_tokens": 2000}}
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
    refusal: str | None = None
    tool: str | None = None
    tier: str | None = None
    model: str | None = None  # the name that the server reports
    streams: bool = True  # if it is asked to
    events: int | None = None  # a stream has only these, sliced, and then any `body` as an error
    gap: float = 0  # seconds between events
    ending: str = "clean"  # or the connection "drops", or it "stays open"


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
    def messages(self):
        """Without the system prompt."""
        messages = self.body.get("messages") or self.body["input"]
        return [it for it in messages if it["role"] != "system"]

    @property
    def system(self):
        body = self.body
        return body.get("system") or body.get("instructions") or body["messages"][0]["content"]

    @property
    def observation(self):
        text = self.messages[0]["content"]
        return json.JSONDecoder().raw_decode(text, text.index('{"you"'))[0]


def like_pusher(call, **fields):
    actions = [action.as_dict() for action in pusher(call.observation).actions]
    return Reply(json.dumps({"actions": actions, **fields}))


def in_order(*replies, then=like_pusher):
    return lambda call: replies[call.number] if call.number < len(replies) else then(call)


def counting(output, taken=100):
    """A reply's `usage`, under the names of every protocol."""
    chat = {"prompt_tokens": taken, "completion_tokens": output, "total_tokens": taken + output}
    return chat | {"input_tokens": taken, "output_tokens": output}


def _at_the_limit(reply, body):
    """A reply that is cut off has used all that its request allows, unless it says otherwise."""
    is_cut_off = reply.stop in ("length", "max_tokens", "max_output_tokens")
    if is_cut_off and not reply.usage and (limit := limit_in(body)):
        return replace(reply, usage=counting(limit))
    return reply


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
        reply = _at_the_limit(provider.script(call), body)
        if provider.closing.wait(reply.delay) or reply.hang_up:
            self.close_connection = True
            return None
        body_of, events = BY_PATH[self.path.rpartition("/")[2]]

        def whole(reply):
            return body_of(reply) | ({"model": reply.model} if reply.model else {})

        if body.get("stream") and reply.streams and (reply.body is None or reply.events):
            error = [{"type": "error"} | reply.body] if reply.body else []
            return self._stream(reply, list(events(whole(reply), body))[: reply.events] + error)
        content, kind = whole(reply) if reply.body is None else reply.body, "application/json"
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data)

    def do_GET(self):
        """Only Ollama has a page of running models."""
        provider = self.server
        provider.pages_asked.append(self.path)
        is_known = self.path == "/api/ps" and provider.running is not None
        data = json.dumps({"models": provider.running} if is_known else {}).encode()
        self.send_response(200 if is_known else 404)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, reply, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream; charset=utf-8")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
            if reply.gap:
                time.sleep(reply.gap)
        if reply.ending == "clean":
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.server.closing.wait(600 * (reply.ending == "stays open"))
            self.close_connection = True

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
        self.running, self.pages_asked = None, []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def flags(self, protocol="openai"):
        return "--model", f"{protocol}/fake", "--base-url", self.url

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
