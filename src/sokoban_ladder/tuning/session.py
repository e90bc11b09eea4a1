"""A tuning's checked settings, to forecast or to run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.evals.playing import Throttle
from sokoban_ladder.evals.puzzles import PuzzleTask
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.evals.spending import PLAN_TOKENS, price_of
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.puzzles import Series
from sokoban_ladder.models.budget import Account, BudgetClosedError, Cost
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.model.entrant import ModelEntrant
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.tuning.coach import Coach
from sokoban_ladder.tuning.notebook import (
    CANDIDATES,
    COACH,
    FINAL,
    Notebook,
    holds_answers,
    spent_under,
)
from sokoban_ladder.tuning.outcome import BEST, Outcome, conclude
from sokoban_ladder.tuning.sizes import LEAST_PUZZLES, Sizes
from sokoban_ladder.tuning.tuner import Tuner


class TuningForecast(Record):
    """What the budget buys, if answers are short and the coach's cost as much as two puzzles."""

    requests: int
    dollars: float | None
    sizes: Sizes
    steps: int
    spent_requests: int
    finished: bool


@dataclass(frozen=True)
class Tuning:
    """`confirm` is the commands to show if a better prompt is found."""

    player: ModelSpec
    coach: ModelSpec
    out: Path
    throttle: Throttle
    max_requests: int | None = None
    price: str | None = None
    coach_price: str | None = None
    seed: int = 0
    hide: str = ""
    confirm: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.throttle.check(ModelEntrant(self.player))
        if not self.player.prompt:
            raise InputError("tune starts from a prompt: give `prompt_file=` or `prompt=`")
        if self.max_requests is None and self.throttle.max_dollars in (None, inf):
            raise InputError("tune needs a budget: give `max_dollars=` or `max_requests=`")

    @cached_property
    def _puzzle(self) -> Episode:
        hide = Ladder.chosen({"hide": self.hide}).hide
        task = PuzzleTask(checked_seed(self.seed), 0, hide, Series.CHOOSING)
        return task.start(ModelEntrant(self.player).player)

    def _opened(self) -> tuple[Notebook, Account, Account, Cost]:
        """The folder's notebook, the player's and the coach's accounts, and a puzzle's cost."""
        player, config = ModelEntrant(self.player), self._puzzle.config
        notebook = Notebook(
            player=Settings.of_exam(player, config),
            coach=Settings(
                policy=self.coach.model, variant="coach", hide=(), base_url=self.coach.base_url
            ),
        ).joined(self.out)
        price = price_of(self.price, notebook.price)
        is_players = (self.coach.model, self.coach.base_url) == (
            self.player.model,
            self.player.base_url,
        )
        coach_price = price_of(self.coach_price, price if is_players else notebook.coach_price)
        budget, played = self.throttle.budget(self.max_requests), self.out / CANDIDATES
        account = budget.account(
            price, spent_under(played, self.out / FINAL), answered=holds_answers(played)
        )
        coachs = budget.account(
            coach_price, spent_under(self.out / COACH), answered=True, price_argument="coach_price"
        )
        tokens = player.request_size(config, self._puzzle.observation()).input_tokens
        guess = Usage(requests=1, input_tokens=tokens, output_tokens=PLAN_TOKENS)
        each = Cost(1, guess.tokens, guess.dollars(price or player.price()) or 0)
        if account.usage.tokens:
            each = Cost().plus(account.cost_of(account.usage), 1 / account.usage.requests)
        if price == (0, 0) and self.max_requests is None:
            raise InputError("at that price `max_dollars=` is never reached; give `max_requests=`")
        if budget.limit.pays_for(each) < LEAST_PUZZLES and not notebook.sizes:
            dollars = f", or about {dollars_text(each.dollars * LEAST_PUZZLES)}" * bool(
                each.dollars
            )
            raise InputError(
                f"the budget is too small for a step and the final test: that takes at least"
                f" {LEAST_PUZZLES} requests{dollars}, and a useful tuning ten times as much"
            )
        return (
            notebook.model_copy(update={"price": price, "coach_price": coach_price}),
            account,
            coachs,
            each,
        )

    def forecast(self) -> TuningForecast:
        """Nothing is sent or written."""
        notebook, account, _, each = self._opened()
        budget = account.budget
        if budget.limit.pays_for(each) == inf:
            raise InputError("no price is known to forecast with; give `price=` or `max_requests=`")
        sizes = notebook.sizes or Sizes.for_budget(budget.limit.pays_for(each))
        requests = 0 if notebook.pairs else max(0, int(budget.left.pays_for(each)))
        searching = requests - 2 * sizes.final - sizes.choosing * (not notebook.steps)
        step = 2 * sizes.training + 2 + sizes.choosing / 2  # if half the candidates are judged
        return TuningForecast(
            requests=requests,
            dollars=requests * each.dollars if each.dollars else None,
            sizes=sizes,
            steps=max(0, int(searching / step)) if notebook.finalist is None else 0,
            spent_requests=int(budget.spent.requests),
            finished=bool(notebook.pairs),
        )

    def run(self, on_end: Callable[[Outcome], None]) -> None:
        """`on_end` is told the outcome, however the tuning ended, once an answer was paid for."""
        self._opened()  # before a folder is made, or a request paid for
        self.player.key(), self.coach.key()
        with sole_writer(self.out), progress("Budget %", 100) as show:
            notebook, account, coachs, _ = self._opened()
            budget = account.budget
            if not notebook.candidates:  # any earlier start here paid for nothing
                (self.out / BEST).unlink(missing_ok=True)
            notebook.write(self.out)
            rules = ModelEntrant(self.player).prompt(self._puzzle.config).rules
            coach = Coach(self.coach, rules, self.out / COACH, coachs)
            tuner = Tuner(
                self.out, notebook, self.player, coach, account, self.throttle.concurrency, show
            )
            try:
                # What is written at the start stands if this process is killed.
                tuner.tune(lambda: conclude(self.out, tuner.notebook, budget, [], is_over=False))
            except BaseException:
                with suppress(InputError):  # a full disk must not hide what went wrong first
                    if budget.spent.requests:
                        on_end(conclude(self.out, tuner.notebook, budget, [], is_over=False))
                raise
            on_end(conclude(self.out, tuner.notebook, budget, list(self.confirm), is_over=True))
            if needed := tuner.lacking:
                dollars = f", or {dollars_text(needed.dollars)}" * bool(needed.dollars)
                raise BudgetClosedError(
                    f"the final test needs a budget of about {needed.requests + 1:,.0f} requests"
                    f"{dollars}; raise it to go on"
                )
