"""Every answer is priced as it comes, and a limit holds at any concurrency."""

import json
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import pytest

from sokoban_ladder import ModelSpec, exam
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.adapters.adapter import Counts
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.models.prices import listed_dollars
from tests.support.data import csv_rows
from tests.support.model_play import WIN, each_protocol, play
from tests.support.provider import O3_CHAT_USAGE, O3_USAGE, Reply, in_order

pytestmark = pytest.mark.usefixtures("no_backoff")


def model(provider, name="openai/fake"):
    return ModelSpec(name, base_url=provider.url)


def costing(dollars, **more):
    return Reply(usage={"prompt_tokens": 100, "completion_tokens": 10, "cost": dollars}, **more)


@pytest.mark.parametrize("first", [0.1, 0.0001])
def test_a_limit_holds_at_any_concurrency(provider, first):
    provider.script = in_order(costing(first), then=lambda _: costing(0.1, delay=0.1))
    found = exam(model(provider), puzzles=128, concurrency=128, max_dollars=0.5)
    assert found.summary.dollars + 1e-9 >= 0.5 and found.summary.dollars <= 0.6
    assert "`max_dollars=` 0.5" in found.stopped and found.summary.requests == len(provider.calls)


def test_a_limit_holds_when_costs_vary_and_the_dear_answers_come_last(provider):
    def varied(call):
        dollars = Random(call.number).uniform(0.01, 0.29)
        return costing(dollars, delay=dollars)

    provider.script = varied
    found = exam(model(provider), puzzles=128, concurrency=128, max_dollars=4)
    assert 4 <= found.summary.dollars <= 4 + 2 * 0.29


def test_a_limit_holds_when_answers_suddenly_cost_more(provider):
    provider.script = lambda call: costing(0.06) if call.number < 10 else costing(0.3, delay=0.1)
    assert exam(model(provider), puzzles=60, concurrency=64, max_dollars=2).summary.dollars < 2.3


def test_a_limit_that_is_not_reached_stops_nothing_and_lets_requests_go_together(provider):
    in_flight, most = set(), [0]

    def counting(call):
        in_flight.add(call.number)
        most[0] = max(most[0], len(in_flight))
        time.sleep(0.2)
        in_flight.remove(call.number)
        return costing(0.1 if call.number == 0 else 0.001)

    provider.script = counting
    found = exam(model(provider), puzzles=30, concurrency=16, max_dollars=4)
    assert (found.stopped, len(found.scores)) == (None, 30) and 4 <= most[0] <= 8


def test_a_limit_with_no_price_costs_one_answer_to_find_out(provider):
    for _ in range(2):
        with pytest.raises(InputError, match="`max_dollars=` needs `price=`"):
            exam(model(provider), puzzles=9, max_dollars=1, out="x")
        assert len(provider.calls) == 1
    assert exam(model(provider), puzzles=9, max_dollars=1, out="x", price="1,5").stopped is None
    assert len(provider.calls) == 9


CLAUDE_USAGE = {
    "input_tokens": 1000,
    "cache_creation_input_tokens": 5000,
    "cache_creation": {"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 3000},
    "cache_read_input_tokens": 10_000,
    "output_tokens": 100,
}
O3_USAGE |= {"output_tokens": 100}
O3_CHAT_USAGE |= {"completion_tokens": 100}
OWN_KEY = {"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}


@pytest.mark.parametrize(
    ("protocol", "name", "reply", "millionths"),
    [
        ("anthropic", "claude-haiku-4-5", {"usage": CLAUDE_USAGE}, 1000 + 2500 + 6000 + 1000 + 500),
        ("anthropic", "claude-haiku-4-5", {"usage": CLAUDE_USAGE | {"cost": 0.25}}, 250_000),
        ("openai", "o3", {"usage": O3_CHAT_USAGE}, 2000 + 1000 + 800),
        ("openai", "o3", {"usage": O3_CHAT_USAGE, "tier": "priority"}, 3500 + 1750 + 1400),
        ("openai-responses", "o3", {"usage": O3_USAGE, "tier": "flex"}, 1000 + 500 + 400),
        ("openai", "o3", {"usage": O3_CHAT_USAGE | {"cost": 0}}, 0),
        ("openai", "o3", {"usage": O3_CHAT_USAGE | OWN_KEY}, 210_000),
        ("openai", "anthropic/claude-haiku-4.5", {}, 100 + 50),
        ("openai", "gpt-oss-20b", {}, None),
        ("openai", "openai/gpt-oss-20b", {}, None),
        ("openai", "gpt-oss-20b", {"usage": O3_CHAT_USAGE | {"cost": 0.5}}, 500_000),
    ],
)
def test_an_answer_is_priced_from_its_usage(provider, protocol, name, reply, millionths):
    dollars = play(provider, protocol, replace(WIN, **reply), name=name).usage.dollars(None)
    assert dollars == (millionths and pytest.approx(millionths / 1e6))


def test_a_price_follows_the_hour():
    config = ModelConfig("openai/deepseek-v4-pro", base_url="https://api.deepseek.com")  # not asked
    counts = Counts(input=1000, output=1000)
    hours = (datetime(2026, 12, 1, hour, tzinfo=UTC) for hour in range(24))
    assert len({listed_dollars(config.name, config.address, counts, at) for at in hours}) == 2


def test_an_open_model_is_not_priced_when_a_variable_points_at_this_machine(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    summary = exam(ModelSpec("openai/gpt-oss-20b"), puzzles=1).summary
    assert (summary.dollars, summary.price) == (None, None)


def test_a_given_price_beats_the_list_and_can_be_mended_and_a_reported_cost_beats_both(provider):
    provider.script = in_order(costing(1), then=lambda _: Reply())
    for price, each in ((None, 0.00028), ("1000,0", 0.1), ("2000,0", 0.2), (None, 0.2)):
        summary = exam(model(provider, "openai/o3"), puzzles=3, price=price, out="x").summary
        assert summary.dollars == pytest.approx(1 + 2 * each)


def test_a_broken_stream_goes_at_the_rate_that_the_provider_reports(provider):
    provider.script = in_order(costing(0.11), Reply(events=2), then=lambda _: costing(0.11))
    summary = exam(model(provider), puzzles=2, max_dollars=50).summary
    assert summary.dollars == pytest.approx(summary.total_tokens / 1000) and summary.dollars > 1


def test_tries_that_were_paid_for_are_requests(provider):
    provider.script = lambda call: Reply("No.", stop=None if call.number % 3 == 2 else "abort")
    summary = exam(model(provider), puzzles=5, concurrency=1, out="x").summary
    assert (len(provider.calls), summary.requests, summary.wasted_requests) == (30, 30, 20)
    assert summary.unusable_replies["malformed"].of == 10
    assert {(it["requests"], it["wasted"]) for it in csv_rows("x/puzzles.csv")} == {("6", "4")}


@each_protocol
def test_thinking_tokens_are_recorded_where_they_are_given(provider, protocol):
    details = {"thinking_tokens" if protocol == "anthropic" else "reasoning_tokens": 70}
    usage = {"input_tokens": 100, "output_tokens": 90, "output_tokens_details": details}
    provider.script = in_order(Reply(usage=usage), then=lambda _: Reply())
    exam(model(provider, f"{protocol}/fake"), puzzles=2, concurrency=1, out="x")
    assert [it["thinkingTokens"] for it in csv_rows("x/puzzles.csv")] == ["70", ""]
    assert json.loads(Path("x/summary.json").read_text())["thinkingTokens"] == 70


@pytest.mark.parametrize("priced", [{"price": "1,10"}, {}], ids=["given", "listed"])
@pytest.mark.parametrize(
    "breaks", [{"ending": "drops"}, {"body": {"error": {"type": "server_error"}}}]
)
def test_a_stream_that_breaks_in_hidden_thinking_costs_what_the_others_do(provider, priced, breaks):
    whole = Reply(usage={"prompt_tokens": 2000, "completion_tokens": 20_000})
    provider.script = lambda call: whole if call.number % 3 == 2 else Reply(events=1, **breaks)
    spec = model(provider, "openai/gpt-5")
    summary = exam(spec, puzzles=30, max_dollars=2, concurrency=1, **priced).summary
    each = 0.202 if priced else 0.2025
    assert len(provider.calls) == 10 and summary.dollars == pytest.approx(10 * each)
    assert summary.output_tokens == 200_000
    assert "Dollars, estimated" in [line.name for line in summary.cost_lines()]
