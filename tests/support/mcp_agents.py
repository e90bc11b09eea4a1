"""This module has clients from the official MCP SDK, and a simulated agent for them."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import anyio
import httpx2
from mcp import Client, Implementation, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from sokoban_ladder.policies.baselines import pusher
from tests.support.processes import environment, start


def reply_to(observation):
    if "question" in observation:
        return json.dumps({"player": [1, 1], "boxes": [], "targets": [], "winnable": True})
    return json.dumps({"actions": [it.as_dict() for it in pusher(observation).actions]})


def started_by_the_sdk(*flags, log):
    """Return a client that starts its server from nothing, as a host does."""
    program = str(Path(sys.executable).with_name("sokoban"))
    arguments = [*map(str, flags), "--mcp", "stdio"]
    server = StdioServerParameters(command=program, args=arguments, env=environment())
    return Client(stdio_client(server, log))


def on_stdio(*flags):
    """Return a client whose server is a fork, which starts at once."""
    return Client(_pipes_of_a_fork(*flags, "--mcp", "stdio"))


@asynccontextmanager
async def _pipes_of_a_fork(*arguments):
    process = start(*arguments)
    to_client, received = anyio.create_memory_object_stream()
    sent, from_client = anyio.create_memory_object_stream()

    async def read():
        with to_client:
            while line := await anyio.to_thread.run_sync(
                process.stdout.readline, abandon_on_cancel=True
            ):
                message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                await to_client.send(SessionMessage(message))

    async def write():
        async for each in from_client:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            print(line, file=process.stdin, flush=True)

    try:
        with received, sent, from_client:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(read)
                tasks.start_soon(write)
                yield received, sent
                tasks.cancel_scope.cancel()
    finally:
        await asyncio.to_thread(process.communicate, timeout=60)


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
