"""One player on some tasks of one kind: what that will cost, and playing what its folder lacks."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expanded
from sokoban_ladder.common.parallel import check_concurrency
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.experiments.claiming import claimed, concluding, folder_for
from sokoban_ladder.experiments.folder import Asked, Folder
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.experiments.scheduling import Scheduler
from sokoban_ladder.models.budget import Account, Budget, Cost
from sokoban_ladder.models.prices import Price
from sokoban_ladder.options import ExperimentOptions
from sokoban_ladder.policies.agents import Agent, entrant_of
from sokoban_ladder.policies.base import Entrant
from sokoban_ladder.policies.relayed import RelayedEntrant
from sokoban_ladder.tasks.kind import Chosen, Kind, Selection
from sokoban_ladder.tasks.settings import Settings

PLAN_TOKENS = 150  # a plan with a few words around it


class Forecast(Record):
    """What is still to spend if every turn is played, and at `most`, with every retry and token.

    None is unknown. `episodes` counts tasks of any kind.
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


@dataclass(frozen=True)
class Experiment:
    entrant: Entrant
    selection: Selection
    options: ExperimentOptions

    @classmethod
    def of(cls, kind: Kind[Chosen, Any, Any], agent: Agent, options: Chosen) -> Self:
        entrant = entrant_of(agent, options.label)
        if options.ray is not None and entrant.concurrency:
            raise InputError("`ray=` is for scripted policies; for others, raise `concurrency=`")
        check_concurrency(options.concurrency)
        return cls(entrant, kind.select(options), options)

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.selection.conditions, self.entrant, self.selection.question)

    def forecast(self) -> Forecast:
        """Nothing is sent or written."""
        selection, entrant, options = self.selection, self.entrant, self.options
        folder = folder_for(
            expanded(options.out or ""), self.settings, selection.tasks, options.resume
        )
        known = selection.tasks(folder.played)
        tasks = len(missing := folder.missing(known)) + len(selection.keys) - len(known)
        if not (tasks and entrant.concurrency):
            return Forecast(episodes=tasks)
        paid = sum(it.attempt == 1 for task in missing for it in folder.transcript(task.key).kept)
        requests = max(0, tasks * selection.turns - paid)
        size = entrant.request_size(selection.question, selection.observation())
        spent, own_price = folder.usage(), Price.given(options.price) or folder.asked.price
        price, so_far = own_price or entrant.price(), spent.dollars(own_price)
        taken, given = size and requests * size.input_tokens, size and requests * PLAN_TOKENS
        dollars = price and size and price.of(taken or 0, given or 0)
        if spent.tokens:
            share = requests / (spent.replies or spent.requests)
            taken, given = round(share * spent.input_tokens), round(share * spent.output_tokens)
            dollars = so_far and share * so_far
        most = size and size.most_output_tokens and 2 * requests * size.most_output_tokens
        return Forecast(
            episodes=tasks,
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

    async def run(self, publish: Callable[[Snapshot], None]) -> str | None:
        """Play what is missing, and say why if a limit left some of it unplayed.

        `publish` gets the results at the end, however that comes. It gets them before play too,
        marked as stale, and those stand if this process is killed.
        """
        options, selection = self.options, self.selection
        limit = Cost.limit(tokens=options.max_total_tokens, dollars=options.max_dollars)
        budget, price = Budget(limit, options.requests_per_minute), Price.given(options.price)
        if isinstance(self.entrant, RelayedEntrant):
            await self.entrant.relay.first_call()
        with (
            TemporaryDirectory() if options.out is None else nullcontext(options.out) as path,
            claimed(expanded(path), self.settings, selection.tasks, options.resume) as folder,
        ):
            folder.asked = Asked(
                tasks=folder.asked.tasks,
                price=price or folder.asked.price,
                listed_price=self.entrant.price(),
                collection=selection.collection or folder.asked.collection,
            )
            account = budget.account(
                folder.asked.price, folder.usage(), answered=folder.holds_answers()
            )
            with concluding(lambda: publish(Snapshot(folder))):
                is_whole = await self._play(folder, account, publish)
        return None if is_whole else budget.closed_because

    async def _play(
        self, folder: Folder, account: Account, publish: Callable[[Snapshot], None]
    ) -> bool:
        """The next tasks may follow from the results of these, so they are asked for again."""
        options, selection = self.options, self.selection
        folder.ask_for(selection.keys)
        if not (missing := sum(not folder.played(key) for key in selection.keys)):
            return True
        publish(Snapshot(folder, stale=True))
        passed_over, tried = dict[str, object](), 0
        with progress(f"{folder.kind.unit.capitalize()}s", missing) as show:
            if isinstance(self.entrant, RelayedEntrant):
                show = self.entrant.counting(show, missing)
            scheduler = Scheduler(
                folder, self.entrant, account, show, options.concurrency, options.ray
            )
            while tried < len(selection.keys):
                known = selection.tasks(lambda key: folder.played(key) or passed_over.get(key))
                latest, tried = known[tried:], len(known)
                left = folder.missing(latest)
                earlier = {it.key: error for it in left if (error := folder.record(it.key))}
                if left:
                    await scheduler.play(left)
                failed = {it.key for it in folder.missing(left)}
                # A task that fails in a second command holds up the later ones no longer.
                is_lasting = failed <= earlier.keys() and len(failed) < len(latest)
                if failed and (account.budget.closed_because or not is_lasting):
                    return False
                passed_over.update({key: earlier[key] for key in failed})
        return not passed_over
