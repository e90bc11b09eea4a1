"""This module checks a tuning's options, and then forecasts its cost or runs it."""

import logging
from collections.abc import Callable
from math import ceil, inf
from typing import NamedTuple

from sokoban_ladder.common.errors import AbortError, InputError, public_words
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.parallel import check_concurrency
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.common.text import in_flags
from sokoban_ladder.experiments.claiming import concluding
from sokoban_ladder.experiments.forecast import PLAN_TOKENS
from sokoban_ladder.ladder import checked_forms
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.models.budget import Account, Budget, BudgetClosedError, Cost
from sokoban_ladder.models.prices import Price, dollars_text
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import TuningOptions
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.tasks.exam import EXAM, ExamChoice
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tuning.coach import Coach, coach_for
from sokoban_ladder.tuning.conclusion import Stage, conclude
from sokoban_ladder.tuning.next_steps import NextSteps
from sokoban_ladder.tuning.puzzle_costs import scaled
from sokoban_ladder.tuning.sizes import LEAST_PUZZLES, Sizes
from sokoban_ladder.tuning.state import (
    BEST,
    CANDIDATES,
    COACH,
    FINAL,
    CoachSettings,
    TuningState,
    holds_answers,
    spent_under,
)
from sokoban_ladder.tuning.tuner import Tuner
from sokoban_ladder.tuning.tuning_summary import TuningSummary

log = logging.getLogger(__name__)


class TuningForecast(Record):
    """A `TuningForecast` estimates the requests, dollars and steps left in a prompt-tuning run.

    It assumes that answers are short, and that one rewrite of a prompt costs as much as two
    puzzles.
    """

    requests: int  # that are still to be sent
    dollars: float | None
    sizes: Sizes
    steps: int
    spent_requests: int
    finished: bool


class _Opened(NamedTuple):
    """An `_Opened` holds a prompt-tuning run's progress and spending, as read from its folder."""

    state: TuningState
    player_account: Account
    coach_account: Account
    puzzle_cost: Cost  # what one puzzle is likely to cost


class Tuning:
    """A `Tuning` is one run that searches for a better prompt for the model `player`.

    `options` gives its budget and other settings. `steps` builds the shell commands that the user
    is advised to run afterwards.
    """

    def __init__(self, player: ModelSpec, options: TuningOptions, steps: NextSteps | None = None):
        check_concurrency(options.concurrency)
        if not player.prompt:
            raise InputError("tune starts from a prompt: give `prompt_file=` or `prompt=`")
        if options.max_requests is None and options.max_dollars in (None, inf):
            raise InputError("tune needs a budget: give `max_dollars=` or `max_requests=`")
        self.out = expand_home(options.out or "")
        self._steps = steps or NextSteps(self.out)
        self._player = ModelPlayer(player)
        self._coach = coach_for(
            player,
            model=options.coach,
            base_url=options.coach_base_url,
            api_key_env=options.coach_api_key_env,
        )
        self._concurrency = options.concurrency
        self._limit = Cost.limit(requests=options.max_requests, dollars=options.max_dollars)
        self._requests_per_minute = options.requests_per_minute
        self._price = Price.given(options.price)
        self._coach_price = Price.given(options.coach_price)
        choice = ExamChoice(
            seed=checked_seed(options.seed),
            puzzles=1,  # enough to give the conditions and a typical request
            forms=checked_forms(options.hide, options.board, options.reply),
            difficulty=Difficulty.chosen(),
        )
        self._exam = EXAM.samples(choice)

    def forecast(self) -> TuningForecast:
        """Return an estimate of the requests, dollars and prompt rewrites that the budget allows.

        Only the unspent part of the budget counts. Nothing is sent or written.
        """
        state, account, _, puzzle_cost = self._open()
        budget = account.budget
        affordable = budget.limit.pays_for(puzzle_cost)
        if affordable == inf:
            raise InputError("no price is known to forecast with; give `price=` or `max_requests=`")
        sizes = state.sizes or Sizes.for_budget(affordable)
        requests = 0 if state.pairs else max(0, int(budget.left.pays_for(puzzle_cost)))
        search_requests = requests - 2 * sizes.final
        if not state.steps:  # the starting prompt is still to be judged
            search_requests -= sizes.choosing
        # In a step two prompts train and the coach answers. We assume that half are then judged.
        step_requests = 2 * sizes.training + 2 + sizes.choosing / 2
        return TuningForecast(
            requests=requests,
            dollars=requests * puzzle_cost.dollars if puzzle_cost.dollars else None,
            sizes=sizes,
            steps=max(0, int(search_requests / step_requests)) if state.finalist is None else 0,
            spent_requests=int(budget.spent.requests),
            finished=bool(state.pairs),
        )

    def run(self, on_end: Callable[[TuningSummary], object]) -> None:
        """Tune the player's prompt, or resume an earlier run from the output folder.

        However the run ends, `on_end` is called with its summary, provided that at least one
        request was paid for.
        """
        # Bad settings and missing keys are refused before a folder is made or a request paid for.
        self._open()
        self._player.spec.key()
        self._coach.key()
        with sole_writer(self.out), progress("of the budget spent", 100, percent=True) as show:
            state, player_account, coach_account, _ = self._open()
            if not state.candidates:  # any earlier start here paid for nothing
                (self.out / BEST).unlink(missing_ok=True)
            coach = Coach(
                spec=self._coach,
                rules=self._player.prompt(self._exam.typical.question).rules,
                path=self.out / COACH,
                account=coach_account,
            )
            tuner = Tuner(
                path=self.out,
                state=state,
                player=self._player.spec,
                coach=coach,
                account=player_account,
                concurrency=self._concurrency,
                show=show,
            )
            if state.pairs:
                log.warning("This tuning is finished, and sends no more requests at any budget.")
            self._tune_and_write_up(tuner, on_end)

    def _tune_and_write_up(self, tuner: Tuner, on_end: Callable[[TuningSummary], object]) -> None:
        """Run `tuner`, and write its report after every step and again when it ends or fails.

        Finally call `on_end` with the run's summary, unless the run made no requests.
        """
        stopped_by: BaseException | None = None

        def write_up() -> TuningSummary:
            stage = Stage(
                state=tuner.state,
                budget=tuner.account.budget,
                is_over=tuner.is_over,
                stopped=_cause_in_words(stopped_by) if stopped_by else "",
                needed_budget=tuner.needed_budget if tuner.is_over else None,
                error=stopped_by,
            )
            return conclude(stage, self._steps)

        def finish() -> None:
            summary = write_up()
            if summary.requests:
                on_end(summary)

        tuner.on_step = write_up  # so that even a killed command leaves a report
        with concluding(finish):
            try:
                tuner.tune()
                if needed_budget := tuner.needed_budget:
                    raise _unaffordable_final_test(needed_budget)
            except BaseException as error:
                stopped_by = error
                raise

    def _open(self) -> _Opened:
        """Return the progress and the spending saved in this prompt-tuning run's folder.

        Nothing is written. Raises InputError if the folder has other settings, or if the budget is
        too small or would never run out.
        """
        player = self._player
        coach = CoachSettings(model=self._coach.model, base_url=self._coach.base_url)
        settings = Settings.of(self._exam.conditions, player, self._exam.typical.question)
        state = TuningState(player=settings, coach=coach).resumed_in(self.out)

        price = self._price or state.price
        is_same_model = coach.model == player.spec.model and coach.base_url == player.spec.base_url
        coach_price = self._coach_price or (price if is_same_model else state.coach_price)
        budget = Budget(self._limit, per_minute=self._requests_per_minute)
        player_account = budget.account(
            price,
            spent_under(self.out / CANDIDATES, self.out / FINAL),
            answered=holds_answers(self.out / CANDIDATES),
        )
        coach_account = budget.account(
            coach_price, spent_under(self.out / COACH), answered=True, price_argument="coach_price"
        )

        puzzle_cost = self._likely_puzzle_cost(player_account)
        if price == (0, 0) and self._limit.requests == inf:
            raise InputError("at that price `max_dollars=` is never reached; give `max_requests=`")
        if self._limit.pays_for(puzzle_cost) < LEAST_PUZZLES and not state.sizes:
            raise _budget_too_small(puzzle_cost)
        state = state.model_copy(update={"price": price, "coach_price": coach_price})
        return _Opened(state, player_account, coach_account, puzzle_cost)

    def _likely_puzzle_cost(self, account: Account) -> Cost:
        """Return the mean cost of the player's requests so far, or a guess if there are none."""
        typical = self._exam.typical
        size = self._player.request_size(typical.question, EXAM.first_observation(typical))
        guess = Usage(requests=1, input_tokens=size.input_tokens, output_tokens=PLAN_TOKENS)
        guessed_dollars = guess.dollars(account.price or self._player.price()) or 0
        if account.usage.tokens:
            return scaled(account.cost_of(account.usage), 1 / account.usage.requests)
        return Cost(requests=1, tokens=guess.tokens, dollars=guessed_dollars)


def _budget_too_small(puzzle_cost: Cost) -> InputError:
    least = f"{LEAST_PUZZLES} requests"
    if puzzle_cost.dollars:
        cents = ceil(puzzle_cost.dollars * LEAST_PUZZLES * 100)
        least += f", or about {dollars_text(cents / 100)}"
    return InputError(
        "the budget is too small for a step and the final test: that takes at least"
        f" {least}, and a useful tuning ten times as much"
    )


def _unaffordable_final_test(needed_budget: Cost) -> BudgetClosedError:
    amount = f"{needed_budget.requests + 1:,.0f} requests"
    if needed_budget.dollars:
        amount += f", or {dollars_text(needed_budget.dollars)}"
    return BudgetClosedError(f"the final test needs a budget of about {amount}; raise it to go on")


def _cause_in_words(error: BaseException) -> str:
    """Return a short description of the error that stopped prompt tuning, for the run's report."""
    if isinstance(error, AbortError | InputError):
        first_line, _, _ = str(error).partition("\n")  # the rest quotes the provider
        return in_flags(first_line)
    if isinstance(error, Exception):
        return public_words(error)
    return "it was interrupted"
