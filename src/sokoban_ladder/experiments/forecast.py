"""This module estimates what an experiment will cost, before any request is sent."""

from collections.abc import Callable, Collection
from math import inf
from typing import Any

from sokoban_ladder.common.record import Record
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import MARGIN, Account, Cost
from sokoban_ladder.models.prices import Price
from sokoban_ladder.policies.interfaces import RequestSize
from sokoban_ladder.runs.opening import Destination
from sokoban_ladder.tasks.settings import Settings

PLAN_TOKENS = 150  # a plan with a few words around it
THINKING_TOKENS = 10_000  # of an answer; a strong model takes 1,000 to 25,000 for a puzzle
# These are supposed of a model whose own limit or price is not known.
_LONGEST_ANSWER = 128_000  # tokens
_DEAREST = Price(30, 150)


class Forecast(Record):
    """A `Forecast` estimates the requests, tokens and dollars needed to finish an experiment.

    It assumes that no game ends before its last turn. A field is None if its value is unknown.

    If `measured` is true, tokens and dollars are projected from the answers so far. Otherwise they
    are minimums, which assume that the model uses no reasoning tokens. The fields that start with
    `most` allow for every retry, and for the longest answers.
    """

    episodes: int  # the samples that are left to play, which may be puzzles
    requests: int = 0
    most_requests: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    most_output_tokens: int | None = 0
    price: Price | None = None
    dollars: float | None = 0
    thinking_tokens_each: int | None = None  # supposed of each answer, for the next figure
    dollars_with_thinking: float | None = None
    most_dollars: float | None = 0
    measured: bool = False  # the tokens are those of the folder's own answers
    spent_dollars: float | None = None


def forecast_of(experiment: Experiment[Any], destination: Destination) -> Forecast:
    """Return an estimate of what it will cost to play an experiment's remaining samples.

    No request is sent, and no file is written.
    """
    player = experiment.player
    sample_set = experiment.sample_set
    so_far, account = experiment.open(destination)
    unscored = [sample_id for sample_id in sample_set.ids if sample_id in so_far.unscored]
    if not (unscored and player.concurrency):  # a scripted policy costs nothing
        return Forecast(episodes=len(unscored))

    transcripts = map(so_far.folder.transcript, unscored)
    kept = (exchange for transcript in transcripts for exchange in transcript.reusable_exchanges)
    turns_paid_for = sum(exchange.attempt == 1 for exchange in kept)
    requests = max(0, len(unscored) * sample_set.turns - turns_paid_for)
    size = _request_size(experiment)
    price = account.price or player.price()
    spent = so_far.usage

    input_tokens = output_tokens = thinking = None
    dollars = dollars_with_thinking = None
    if spent.tokens:
        scale = requests / spent.requests
        input_tokens = round(scale * spent.input_tokens)
        output_tokens = round(scale * spent.charged_output_tokens)
        dollars = None if account.dollars is None else scale * account.dollars
    elif size:
        input_tokens = requests * size.input_tokens
        output_tokens = requests * PLAN_TOKENS
        thinking = _supposed_thinking(experiment.settings, size)
        if price:
            dollars = price.of(input_tokens, output_tokens)
        if price and thinking:
            dollars_with_thinking = price.of(input_tokens, output_tokens + requests * thinking)

    most_requests = 2 * requests if size else requests  # only a model's reply gets a retry
    most_output_tokens = most_dollars = None
    if size and size.most_output_tokens:
        most_output_tokens = most_requests * size.most_output_tokens
        if price:
            most_dollars = price.of(2 * (input_tokens or 0), most_output_tokens)
    return Forecast(
        episodes=len(unscored),
        requests=requests,
        most_requests=most_requests,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        most_output_tokens=most_output_tokens,
        price=price,
        dollars=dollars,
        thinking_tokens_each=thinking,
        dollars_with_thinking=dollars_with_thinking,
        most_dollars=most_dollars,
        measured=spent.tokens > 0,
        spent_dollars=account.dollars if spent.tokens else None,
    )


def total_of(forecasts: Collection[Forecast]) -> Forecast:
    """Return the sum of several folders' forecasts. A sum is unknown if any part of it is."""

    def total(amount_of: Callable[[Forecast], Any]) -> Any:
        amounts = [amount_of(forecast) for forecast in forecasts]
        return None if None in amounts else sum(amounts)

    has_thinking = any(forecast.dollars_with_thinking for forecast in forecasts)
    with_thinking = total(lambda each: each.dollars_with_thinking or each.dollars)
    return Forecast(
        episodes=total(lambda each: each.episodes),
        requests=total(lambda each: each.requests),
        most_requests=total(lambda each: each.most_requests),
        input_tokens=total(lambda each: each.input_tokens),
        output_tokens=total(lambda each: each.output_tokens),
        most_output_tokens=total(lambda each: each.most_output_tokens),
        dollars=total(lambda each: each.dollars),
        thinking_tokens_each=max(each.thinking_tokens_each or 0 for each in forecasts) or None,
        dollars_with_thinking=with_thinking if has_thinking else None,
        most_dollars=total(lambda each: each.most_dollars),
        measured=all(each.measured for each in forecasts if each.requests),
        spent_dollars=total(lambda each: each.spent_dollars or 0) or None,
    )


def first_reserve(experiment: Experiment[Any], so_far: Snapshot, account: Account) -> Cost:
    """Return how much of a shared budget to set aside for an experiment's first request.

    If its folder has answers, that is a multiple of the costliest. Otherwise it is the most that an
    answer could cost, so that many first requests at once cannot overrun the budget.
    """
    costs = [account.cost_of(result.usage) for result in so_far.results if result.usage.tokens]
    if costs:
        return Cost().plus(Cost.largest(costs), MARGIN)._replace(requests=1)
    size = _request_size(experiment) or RequestSize(input_tokens=0, most_output_tokens=None)
    output_tokens = size.most_output_tokens or _LONGEST_ANSWER
    price = account.price or experiment.player.price() or _DEAREST
    return Cost(1, size.input_tokens + output_tokens, price.of(size.input_tokens, output_tokens))


def _request_size(experiment: Experiment[Any]) -> RequestSize | None:
    """Return the size of a typical request of an experiment, or None if it is not known."""
    typical = experiment.sample_set.typical
    observation = experiment.job.task.first_observation(typical)
    return experiment.player.request_size(typical.question, observation)


def _supposed_thinking(settings: Settings, size: RequestSize) -> int | None:
    """Return the number of reasoning tokens to assume for each answer in a cost estimate.

    The result is None if the player does no reasoning, or if its token limit leaves no room for it.
    """
    if not settings.model or settings.model.effort == "none":
        return None
    room = (size.most_output_tokens or inf) - PLAN_TOKENS
    return int(min(THINKING_TOKENS, room)) if room > 0 else None
