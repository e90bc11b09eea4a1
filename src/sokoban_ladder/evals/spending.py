"""What a folder's tasks have cost, and will cost."""

from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Tasks
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import Entrant

PLAN_TOKENS = 150  # a plan with a few words around it


class Forecast(Record):
    """What is still to spend if every turn is played, and at `most`, with every retry and token.

    None is unknown. `episodes` counts puzzles too.
    """

    episodes: int
    requests: int = 0
    most_requests: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    most_output_tokens: int | None = 0
    price: Price | None = None
    dollars: float | None = 0
    most_dollars: float | None = 0
    measured: bool = False  # the tokens are those of the folder's own answers
    spent_dollars: float | None = None


def forecast(entrant: Entrant, tasks: Tasks, folder: Folder, own_price: Price | None) -> Forecast:
    if not (tasks and entrant.lanes):
        return Forecast(episodes=len(tasks))
    first = tasks[0].start(entrant.player)
    paid = sum(it.attempt == 1 for task in tasks for it in folder.transcript(task.key).kept)
    requests = max(0, len(tasks) * first.config.max_turns - paid)
    size = entrant.request_size(first.config, first.observation())
    taken, given = size and requests * size.input_tokens, size and requests * PLAN_TOKENS
    if (spent := spent_in(folder)).tokens:
        tokens = spent.input_tokens, spent.output_tokens
        taken, given = (round(requests * it / (spent.replies or spent.requests)) for it in tokens)
    most = size and size.most_output_tokens and 2 * requests * size.most_output_tokens
    price, so_far = own_price or entrant.price(), spent.dollars(own_price)
    dollars = price and size and price.of(taken or 0, given or 0)
    if so_far:
        dollars = requests * so_far / (spent.replies or spent.requests)
    return Forecast(
        episodes=len(tasks),
        requests=requests,
        most_requests=requests * (2 if size else 1),
        input_tokens=taken,
        output_tokens=given,
        most_output_tokens=most,
        price=price,
        dollars=dollars,
        most_dollars=price and most and price.of(2 * (taken or 0), most),
        measured=spent.tokens > 0,
        spent_dollars=so_far if spent.tokens else None,
    )


def spent_in(folder: Folder) -> Usage:
    """All that a folder's tasks have cost, the unfinished ones too."""
    keys = folder.task_keys()
    return Usage.total(folder.usage(key, folder.record(key)) for key in keys)


def price_of(given: str | tuple[float, float] | None, stored: Price | None) -> Price | None:
    return stored if given is None else Price.given(given)
