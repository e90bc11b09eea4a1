"""The pages of tuning/test_tuning_faults.py."""

import shlex
from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure
from tests.support.pupil_and_coach import classroom, fenced
from tests.support.tuning_runs import START, by_luck, page_text


def test_each_ending_gives_a_command_that_goes_on(provider, open_page):
    def follow(*more):
        for command in read_json(Path("t/summary.json"))["nextCommands"]:
            last = sokoban(*shlex.split(command.replace("1000", "9"))[1:], *more)
        return last.out

    provider.script = lambda _: failure(401)
    flags = *provider.flags(), "--prompt", START, "--out", "t", "--max-requests", 60
    sokoban("tune", *flags, status=1)
    assert "the provider refused the key" in page_text() and "until that cause" in page_text()

    numbers = count()
    provider.script = classroom(lambda _: Reply(), lambda _: fenced(f"Try {next(numbers)}."))
    assert "No candidate came through" in follow()
    assert "--max-requests 180" in page_text()

    provider.script = classroom(by_luck(1), lambda _: fenced(f"Try {next(numbers)}."))
    assert "cannot tell" in follow()
    page = open_page(Path("t/report.html").resolve().as_uri())
    expect(page.locator(".verdict")).to_contain_text("a larger budget sends nothing more")
    expect(page.locator(".terms")).to_contain_text("Choosing puzzles")
    page.locator(".examples a").first.click()
    expect(page.locator("body")).to_contain_text("Final test")
    assert "by mean exam points" in follow()
    assert "sends no more requests" in sokoban("tune", *flags[:-1], 900).err
