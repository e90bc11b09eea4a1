"""A tuning's checked settings, to forecast or to run."""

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
from sokoban_ladder.tuning.conclusion import BEST, Stage, TuningSummary, conclude
from sokoban_ladder.tuning.next_steps import NextSteps
from sokoban_ladder.tuning.sizes import LEAST_PUZZLES, Sizes
from sokoban_ladder.tuning.state import (
    CANDIDATES,
    COACH,
    FINAL,
    CoachSettings,
    TuningState,
    holds_answers,
    spent_under,
)
from sokoban_ladder.tuning.tuner import Tuner

log = logging.getLogger(__name__)


class TuningForecast(Record):
    """What the budget buys, if answers are short and the coach's cost as much as two puzzles."""

    requests: int
    dollars: float | None
    sizes: Sizes
    steps: int
    spent_requests: int
    finished: bool


class _Accounts(NamedTuple):
    state: TuningState
    player: Account
    coach: Account
    puzzle: Cost  # what one is likely to cost


class Tuning:
    """`steps` says what to do after it."""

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
            player, options.coach, options.coach_base_url, options.coach_api_key_env
        )
        self._concurrency = options.concurrency
        self._limit = Cost.limit(options.max_requests, dollars=options.max_dollars)
        self._requests_per_minute = options.requests_per_minute
        self._price = Price.given(options.price)
        self._coach_price = Price.given(options.coach_price)
        choice = ExamChoice(
            seed=checked_seed(options.seed),
            puzzles=1,  # which gives the conditions, and a typical request
            forms=checked_forms(options.hide, options.board, options.reply),
            difficulty=Difficulty.chosen(),
        )
        self._exam = EXAM.samples(choice)

    def _open(self) -> _Accounts:
        exam, player, limit = self._exam, self._player, self._limit
        coach = CoachSettings(model=self._coach.model, base_url=self._coach.base_url)
        settings = Settings.of(exam.conditions, player, exam.typical.question)
        state = TuningState(player=settings, coach=coach).joined(self.out)
        price = self._price or state.price
        is_players = (coach.model, coach.base_url) == (player.spec.model, player.spec.base_url)
        coach_price = self._coach_price or (price if is_players else state.coach_price)
        budget, played = Budget(limit, self._requests_per_minute), self.out / CANDIDATES
        account = budget.account(
            price, spent_under(played, self.out / FINAL), answered=holds_answers(played)
        )
        coachs = budget.account(
            coach_price, spent_under(self.out / COACH), answered=True, price_argument="coach_price"
        )
        tokens = player.request_size(
            exam.typical.question, EXAM.first_observation(exam.typical)
        ).input_tokens
        guess = Usage(requests=1, input_tokens=tokens, output_tokens=PLAN_TOKENS)
        each = Cost(1, guess.tokens, guess.dollars(price or player.price()) or 0)
        if account.usage.tokens:
            each = Cost().plus(account.cost_of(account.usage), 1 / account.usage.requests)
        if price == (0, 0) and limit.requests == inf:
            raise InputError("at that price `max_dollars=` is never reached; give `max_requests=`")
        if limit.pays_for(each) < LEAST_PUZZLES and not state.sizes:
            dollars = f", or about {dollars_text(ceil(each.dollars * LEAST_PUZZLES * 100) / 100)}"
            raise InputError(
                "the budget is too small for a step and the final test: that takes at least"
                f" {LEAST_PUZZLES} requests{dollars * bool(each.dollars)},"
                " and a useful tuning ten times as much"
            )
        state = state.model_copy(update={"price": price, "coach_price": coach_price})
        return _Accounts(state, account, coachs, each)

    def forecast(self) -> TuningForecast:
        """Nothing is sent or written."""
        state, account, _, each = self._open()
        budget = account.budget
        if budget.limit.pays_for(each) == inf:
            raise InputError("no price is known to forecast with; give `price=` or `max_requests=`")
        sizes = state.sizes or Sizes.for_budget(budget.limit.pays_for(each))
        requests = 0 if state.pairs else max(0, int(budget.left.pays_for(each)))
        searching = requests - 2 * sizes.final - sizes.choosing * (not state.steps)
        step = 2 * sizes.training + 2 + sizes.choosing / 2  # if half the candidates are judged
        return TuningForecast(
            requests=requests,
            dollars=requests * each.dollars if each.dollars else None,
            sizes=sizes,
            steps=max(0, int(searching / step)) if state.finalist is None else 0,
            spent_requests=int(budget.spent.requests),
            finished=bool(state.pairs),
        )

    def run(self, on_end: Callable[[TuningSummary], object]) -> None:
        """`on_end` is told the summary, however the tuning ended, once an answer was paid for."""
        self._open()  # before a folder is made, or a request paid for
        self._player.spec.key(), self._coach.key()
        with sole_writer(self.out), progress("Per cent of the budget", 100) as show:
            state, account, coachs, _ = self._open()
            if not state.candidates:  # any earlier start here paid for nothing
                (self.out / BEST).unlink(missing_ok=True)
            rules = self._player.prompt(self._exam.typical.question).rules
            coach = Coach(self._coach, rules, self.out / COACH, coachs)
            tuner = Tuner(
                self.out, state, self._player.spec, coach, account, self._concurrency, show
            )

            def write_up(error: BaseException | None = None) -> TuningSummary:
                lacking = tuner.lacking if tuner.is_over else None
                stopped = _in_words(error) if error else ""
                stage = Stage(tuner.state, account.budget, tuner.is_over, stopped, lacking, error)
                return conclude(stage, self._steps)

            if state.pairs:
                log.warning("This tuning is finished, and sends no more requests at any budget.")
            tuner.on_step, stopped = write_up, None  # what is written then stands if we are killed
            with concluding(lambda: _end(write_up(stopped), on_end)):
                try:
                    tuner.tune()
                    _check_budget(tuner.lacking)
                except BaseException as error:
                    stopped = error
                    raise


def _end(summary: TuningSummary, on_end: Callable[[TuningSummary], object]) -> None:
    if summary.requests:
        on_end(summary)


def _check_budget(needed: Cost | None) -> None:
    if needed:
        dollars = f", or {dollars_text(needed.dollars)}" * bool(needed.dollars)
        raise BudgetClosedError(
            f"the final test needs a budget of about {needed.requests + 1:,.0f} requests"
            f"{dollars}; raise it to go on"
        )


def _in_words(error: BaseException) -> str:
    if isinstance(error, AbortError | InputError):
        return in_flags(str(error).partition("\n")[0])  # the rest quotes the provider
    return public_words(error) if isinstance(error, Exception) else "it was interrupted"
