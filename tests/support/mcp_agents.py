"""This module has clients from the official MCP SDK, and a simulated agent for them."""

import json
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, Implementation, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from sokoban_ladder.policies.baselines import pusher
from tests.support.processes import environment, start


def reply_to(observation):
    if "question" in observation:
        return json.dumps({"player": [1, 1], "boxes": [], "targets": [], "winnable": True})
    return json.dumps({"actions": [it.as_dict() for it in pusher(observation).actions]})


def on_stdio(*flags, log=sys.__stderr__):
    program = str(Path(sys.executable).with_name("sokoban"))
    arguments = [*map(str, flags), "--mcp", "stdio"]
    server = StdioServerParameters(command=program, args=arguments, env=environment())
    return Client(stdio_client(server, log))


@contextmanager
def on_http(*flags):
    """The server's process, its address and its token."""
    process = start(*flags, "--mcp", 0)
    try:
        url, token = (process.stderr.readline().split()[-1] for _ in range(2))
        yield process, url, token
    finally:
        process.kill()
        process.wait()


@asynccontextmanager
async def client_of(url, token, mode="auto", name="ours"):
    headers = {"Authorization": f"Bearer {token}"}
    who = Implementation(name=name, version="1")
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode, client_info=who) as client,
    ):
        yield client


def state_of(result):
    return result.meta["sokoban-ladder/state"]


async def call(client, tool, **arguments):
    return state_of(await client.call_tool(tool, arguments))


async def play(client, turns=10_000, repeats=2):
    """Gives the last call that it made, and the state after it."""
    state, last = await call(client, "look"), None
    while turns and not state["done"]:
        last, turns = {"id": state["id"], "reply": reply_to(state["observation"])}, turns - 1
        for _ in range(repeats):
            state = await call(client, "answer", **last)
    return last, state
