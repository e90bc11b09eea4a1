"""Calls through MCP, with the SDK's client in another process"""

import asyncio
from statistics import median
from time import perf_counter

from bench.measure import show, size
from tests.support.mcp_agents import call, client_of, on_http, on_stdio, reply_to

COMMANDS = {
    "eval": ("--seeds", size("0..3", "0")),
    "horizon": ("--puzzles", size(64, 2)),
    "exam": ("--puzzles", size(100, 2)),
}


async def timed(connecting):
    started, times = perf_counter(), []
    async with connecting as client:
        handshake, state = perf_counter() - started, await call(client, "look")
        while not state["done"]:
            reply, started = reply_to(state["observation"]), perf_counter()
            state = await call(client, "answer", id=state["id"], reply=reply)
            times.append(perf_counter() - started)
    return handshake, 1000 * median(times)


def measure(_):
    for name, flags in COMMANDS.items():
        handshake, on_pipes = asyncio.run(timed(on_stdio(name, *flags, "--out", f"{name}-stdio")))
        with on_http(name, *flags, "--out", f"{name}-http") as (_, url, token):
            _, on_sockets = asyncio.run(timed(client_of(url, token)))
        show(
            f"{name}: an answer, on stdio",
            f"{on_pipes:.1f} ms",
            f"on HTTP {on_sockets:.1f} ms",
        )
    show("from the start to the end of the handshake", f"{handshake:.2f} s")
