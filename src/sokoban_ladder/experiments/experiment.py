"""One player on one task: what that will cost, and playing what its folder lacks."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from math import inf
from tempfile import TemporaryDirectory
from typing import Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expanded
from sokoban_ladder.common.parallel import check_concurrency
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Record
from sokoban_ladder.experiments.claiming import claimed, concluding, folder_for
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.scheduling import Scheduler
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import Account, Budget, Cost
from sokoban_ladder.models.prices import Price
from sokoban_ladder.options import ExperimentOptions, RepeatOptions
from sokoban_ladder.policies.agents import Agent, player_of
from sokoban_ladder.policies.interfaces import Player, RequestSize
from sokoban_ladder.policies.mcp_player import McpPlayer
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.task import Sample, SampleSet, Task

PLAN_TOKENS = 150  # a plan with a few words around it
THINKING_TOKENS = 10_000  # of an answer; a strong model takes 1,000 to 25,000 for a puzzle


class Forecast(Record):
    """A forecast is what is still to spend if every turn is played, and at `most`.

    Unless they are `measured`, the tokens and dollars are the least, with no thinking. None is
    unknown. `episodes` counts tasks of any kind.
    """

    episodes: int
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


@dataclass(frozen=True)
class Experiment:
    task: Task
    player: Player
    samples: SampleSet
    options: ExperimentOptions

    @classmethod
    def of(cls, task: Task, agent: Agent, options: ExperimentOptions) -> Self:
        player = player_of(agent, options.label)
        if options.ray is not None and player.concurrency:
            raise InputError("`ray=` is for scripted policies; for others, raise `concurrency=`")
        check_concurrency(options.concurrency)
        return cls(
            task,
            player,
            task.samples(options).repeated(RepeatOptions.taken_from(options).samples),
            options,
        )

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.samples.conditions, self.player, self.samples.typical.question)

    def forecast(self) -> Forecast:
        """Nothing is sent or written."""
        samples, player, options = self.samples, self.player, self.options
        folder = folder_for(
            expanded(options.out or ""), self.settings, samples.keys, options.resume
        )
        tasks = len(missing := [key for key in samples.keys if not folder.played(key)])
        if not (tasks and player.concurrency):
            return Forecast(episodes=tasks)
        paid = sum(paid.attempt == 1 for key in missing for paid in folder.transcript(key).kept)
        requests, typical = max(0, tasks * samples.turns - paid), samples.typical
        size = player.request_size(typical.question, self.task.first_observation(typical))
        spent, own_price = Snapshot(folder).usage, Price.given(options.price) or folder.asked.price
        price, so_far = own_price or player.price(), spent.dollars(own_price)
        taken, given = size and requests * size.input_tokens, size and requests * PLAN_TOKENS
        dollars = price and size and price.of(taken or 0, given or 0)
        if spent.tokens:
            share = requests / (spent.replies or spent.requests)
            taken, given = round(share * spent.input_tokens), round(share * spent.output_tokens)
            dollars = so_far and share * so_far
        most = size and size.most_output_tokens and 2 * requests * size.most_output_tokens
        thinking = None if spent.tokens else self._supposed_thinking(size)
        with_thinking = None
        if thinking and price and dollars is not None:
            with_thinking = dollars + price.of(0, requests * thinking)
        return Forecast(
            episodes=tasks,
            thinking_tokens_each=thinking,
            dollars_with_thinking=with_thinking,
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

    def _supposed_thinking(self, size: RequestSize | None) -> int | None:
        """Return the thinking tokens of an answer, for a model that may think and has not yet."""
        model = self.settings.model
        if not (size and model) or model.effort == "none":
            return None
        room = (size.most_output_tokens or inf) - PLAN_TOKENS
        return int(min(THINKING_TOKENS, room)) if room > 0 else None

    async def run(self, publish: Callable[[Snapshot], None]) -> str | None:
        """Play what is missing, and say why if a limit left some of it unplayed.

        `publish` gets the results at the end, however that comes. It gets them before play too,
        marked as stale, and those stand if this process is killed.
        """
        options, samples = self.options, self.samples
        limit = Cost.limit(tokens=options.max_total_tokens, dollars=options.max_dollars)
        budget, price = Budget(limit, options.requests_per_minute), Price.given(options.price)
        if isinstance(self.player, McpPlayer):
            await self.player.relay.first_call()
        with (
            TemporaryDirectory() if options.out is None else nullcontext(options.out) as path,
            claimed(expanded(path), self.settings, samples.keys, options.resume) as folder,
        ):
            folder.ask_for(
                samples.keys,
                price=price or folder.asked.price,
                listed_price=self.player.price(),
                collection=samples.collection or folder.asked.collection,
            )
            before = Snapshot(folder, stale=True)
            account = budget.account(
                folder.asked.price, before.usage, answered=folder.holds_answers()
            )
            with concluding(lambda: publish(Snapshot(folder))):
                scored = {result.key for result in before.results}
                if left := [sample for sample in samples.samples if sample.key not in scored]:
                    publish(before)
                    await self._play(folder, account, folder.unscored(left))
            is_whole = not budget.closed_because or all(map(folder.played, samples.keys))
        return None if is_whole else budget.closed_because

    async def _play(self, folder: Folder, account: Account, samples: Sequence[Sample]) -> None:
        with progress(f"{self.task.unit.capitalize()}s", len(samples)) as show:
            if isinstance(self.player, McpPlayer):
                show = self.player.counting(show, len(samples))
            scheduler = Scheduler(
                folder, self.player, account, show, self.options.concurrency, self.options.ray
            )
            await scheduler.play(samples)
