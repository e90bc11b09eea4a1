"""This module writes a scripted reply as each protocol sends it, whole or as a stream."""

import json

DRAFT = '{"actions": "a draft"}'


def _pieces(text):
    return [text[:9], text[9:]] if text else []


def anthropic_body(reply):
    content = [{"type": "thinking", "thinking": reply.reasoning or DRAFT, "signature": ""}]
    content += [{"type": "text", "text": reply.text}] * (reply.text is not None)
    if reply.tool:
        content.append({"type": "tool_use", "id": "1", "name": reply.tool, "input": {"way": "up"}})
    stop = "refusal" if reply.refusal else "tool_use" if reply.tool else "end_turn"
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": reply.stop or stop,
        "stop_details": reply.refusal and {"type": "refusal", "explanation": reply.refusal},
        "usage": reply.usage
        or {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
    }


def anthropic_events(message, _):
    late = {name: message["usage"].get(name) for name in ("cost", "output_tokens_details")}
    usage = {name: it for name, it in message["usage"].items() if name not in late}
    start = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | start}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            kind, name, empty = "input_json", "partial_json", {"input": {}}
            text = json.dumps(block["input"])
        else:
            kind = name = block["type"]
            empty, text = {name: ""}, block[name]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "ping"}
        for piece in _pieces(text):
            delta = {"type": f"{kind}_delta", name: piece}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    usage = {"input_tokens": None, "output_tokens": usage["output_tokens"], **late}
    delta = {name: message[name] for name in ("stop_reason", "stop_details")}
    yield {"type": "message_delta", "delta": delta, "usage": usage}
    yield {"type": "message_stop"}


def chat_body(reply):
    message = {"content": reply.text, "reasoning_content": reply.reasoning}
    message |= {"role": "assistant", "refusal": reply.refusal}
    if reply.tool:
        function = {"name": reply.tool, "arguments": '{"way": "up"}'}
        message["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
    stop = reply.stop or ("tool_calls" if reply.tool else "stop")
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "fake",
        "service_tier": reply.tier,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": reply.usage
        or {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def chat_events(whole, request):
    (choice,), around = whole["choices"], whole | {"object": "chat.completion.chunk", "usage": None}

    def chunk(delta, stop=None):
        return around | {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}

    yield chunk({"role": "assistant", "content": ""})
    for name in ("reasoning_content", "content", "refusal"):
        yield from (chunk({name: piece}) for piece in _pieces(choice["message"][name]))
    if calls := choice["message"].get("tool_calls"):
        yield chunk({"tool_calls": calls})
    yield chunk({}, choice["finish_reason"])
    if request.get("stream_options") == {"include_usage": True}:
        yield around | {"choices": [], "usage": whole["usage"]}
    yield "[DONE]"


def responses_body(reply):
    said = [{"type": "output_text", "text": reply.text}] * (reply.text is not None)
    said += [{"type": "refusal", "refusal": reply.refusal}] * bool(reply.refusal)
    summary = [{"type": "summary_text", "text": reply.reasoning}] * bool(reply.reasoning)
    output = [{"type": "reasoning", "summary": summary}, {"type": "message", "content": said}]
    if reply.tool:
        output.append({"type": "function_call", "name": reply.tool, "arguments": '{"way": "up"}'})
    return {
        "object": "response",
        "status": "incomplete" if reply.stop else "completed",
        "incomplete_details": reply.stop and {"reason": reply.stop},
        "error": None,
        "output": output,
        "service_tier": reply.tier,
        "usage": reply.usage or {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
    }


def responses_events(whole, _):
    start = {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": whole | start}
    for item in whole["output"]:
        for part in item.get("content") or item.get("summary") or ():
            kind = part["type"].replace("summary", "reasoning_summary")
            for piece in _pieces(part.get("text")):
                yield {"type": f"response.{kind}.delta", "delta": piece}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{whole['status']}", "response": whole}


BY_PATH = {
    "messages": (anthropic_body, anthropic_events),
    "completions": (chat_body, chat_events),
    "responses": (responses_body, responses_events),
}
