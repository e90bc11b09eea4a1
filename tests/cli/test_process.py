"""The streams that a command writes to, as Linux and Windows make them."""

import errno
import io
import os
import sys

import pytest

from sokoban_ladder.cli import process


class Console(io.RawIOBase):
    """This writer stands for Windows' console, which turns UTF-8 into characters itself."""

    shown = ""

    def writable(self):
        return True

    def write(self, data):
        self.shown += bytes(data).decode()
        return len(data)


@pytest.mark.parametrize("is_buffered", [True, False])
def test_text_for_a_console_goes_through_its_own_writer(is_buffered):
    console = Console()
    stream = io.TextIOWrapper(io.BufferedWriter(console) if is_buffered else console, "utf-8")
    print("10 × 10", file=process.ignore_broken_pipe(stream), flush=True)
    assert console.shown == "10 × 10\n"


@pytest.mark.parametrize("buffering", [-1, 0])
def test_text_for_a_closed_pipe_is_dropped(buffering):
    reading, writing = os.pipe()
    os.close(reading)
    with io.TextIOWrapper(os.fdopen(writing, "wb", buffering), "utf-8") as stream:
        print("unread", file=process.ignore_broken_pipe(stream), flush=True)


@pytest.mark.parametrize(
    ("platform", "number", "is_lost"),
    [("win32", errno.EINVAL, True), ("linux", errno.EINVAL, False), ("win32", errno.ENOSPC, False)],
)
def test_an_invalid_argument_is_a_broken_pipe_only_on_windows(
    monkeypatch, platform, number, is_lost
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        found = process._is_lost_reader(OSError(number, "failed"))
    assert found == is_lost
