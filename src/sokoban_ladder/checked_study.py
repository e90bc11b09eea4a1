"""This module checks the options of a study, and makes an experiment of each combination."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from sokoban_ladder.checked_options import task_job
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.grid import check_size, is_study, name_for, unused_name
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.study import Combination, StudyJob, nothing_to_play
from sokoban_ladder.levels.own_drawing import OwnDrawing
from sokoban_ladder.options import SkillsOptions, TaskOptions
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.tasks.task import SampleSet


class _Form(NamedTuple):
    """A `_Form` is one choice of how the board is shown and how the reply is written.

    None leaves it to the task.
    """

    board: Any = None
    reply: str | None = None


def wants_study(options: TaskOptions) -> bool:
    """Return whether options call for a study, even with only one player.

    They do if they list several forms of the board or the reply, or if `out` is a study already.
    """
    has_lists = any(isinstance(value, list | tuple) for value in _given_form(options))
    return has_lists or (options.out is not None and is_study(expand_home(options.out)))


def study_job(
    options: TaskOptions, players: Sequence[Player], refused: Mapping[str, str] | None = None
) -> StudyJob[Any]:
    """Return the job of playing each of `players` with each form that `options` lists.

    A scripted policy is played once, since it reads no prompt and writes no reply. `refused` has
    the players that could not be made, with the reasons. A combination that cannot be played is
    added to those. Raises InputError if none can be.
    """
    refused = dict(refused or {})
    if not players:
        raise nothing_to_play(refused) if refused else InputError("give at least one agent")
    _check_names(players, options.label)
    boards, replies = (_listed(*each) for each in _given_form(options)._asdict().items())
    boards = [OwnDrawing(board) if callable(board) else board for board in boards]
    forms = [_Form(board, reply) for board, reply in product(boards, replies)]
    are_all_scripted = all(player.kind == "scripted" for player in players)
    pairs = [
        (player, form)
        for player in players
        for form in ([_Form()] if player.kind == "scripted" and not are_all_scripted else forms)
    ]
    check_size(len(pairs))

    priced = _priced(players, options)
    made: dict[_Form, tuple[Job[Any, Any], SampleSet[Any]]] = {}
    faults: dict[_Form, InputError] = {}
    for form in dict.fromkeys(form for _, form in pairs):
        try:
            job = task_job(_with_form(options, form))
            made[form] = job, job.sample_set()
        except InputError as error:
            faults[form] = error

    _check_drawings({form.board: sample_set for form, (_, sample_set) in made.items()})

    combinations = []
    for player, form in pairs:
        name = _name_of(player, form)
        try:
            if form in faults:
                raise faults[form]
            job, sample_set = made[form]
            if player not in priced:
                job = replace(job, spending=job.spending._replace(price=None))
            # A script makes its own set of a user's levels, without those that it cannot play.
            may_leave_out = player.kind == "scripted" and job.task.for_script
            shared = None if may_leave_out and sample_set.collection else sample_set
            combinations.append(Combination(name, Experiment(job, player, shared)))
        except InputError as error:
            refused[unused_name(name, refused)] = str(error)
    if not combinations:
        raise nothing_to_play(refused)
    return StudyJob(combinations, refused)


def _given_form(options: TaskOptions) -> _Form:
    """Return the options `board` and `reply` as they were given, which may be as lists."""
    reply: Any = None if isinstance(options, SkillsOptions) else options.reply
    return _Form(options.board, reply)


def _with_form(options: TaskOptions, form: _Form) -> TaskOptions:
    """Return a copy of the options with one form in place of any lists."""
    if isinstance(options, SkillsOptions):
        return replace(options, board=form.board)
    return replace(options, board=form.board, reply=form.reply)


def _listed(name: str, given: Any) -> list[Any]:
    """Return the different values of the option `name`, which is one value or a list."""
    if not isinstance(given, list | tuple):
        return [given]
    if not given:
        raise InputError(f"`{name}=` is an empty list")
    # A user's callable object may have no hash.
    return [value for index, value in enumerate(given) if value not in given[:index]]


def _name_of(player: Player, form: _Form) -> str:
    """Return the name for the subfolder of one combination."""
    board = form.board.name if isinstance(form.board, OwnDrawing) else form.board
    if not isinstance(player, ModelPlayer):
        return name_for(player.info.label, board=board, reply=form.reply)
    spec = player.spec
    return name_for(
        player.label or spec.model,
        effort=spec.effort,
        temperature=spec.temperature,
        prompt=spec.prompt,
        board=board,
        reply=form.reply,
    )


def _check_names(players: Sequence[Player], label: str | None) -> None:
    """Raise InputError if different players would get one name, and so be taken for each other."""
    whos = {
        player.spec.model if isinstance(player, ModelPlayer) else id(player) for player in players
    }
    if label and len(whos) > 1:
        raise InputError("`label=` names one player, and this study has several")
    agents: dict[str, Player] = {}
    for player in players:
        if player.kind == "agent" and agents.setdefault(player.info.label, player) != player:
            raise InputError(
                f"two agents are named {player.info.label!r}; give a dict from a name to each agent"
            )


def _check_drawings(samples_by_board: Mapping[Any, SampleSet[Any]]) -> None:
    """Raise InputError if two of a user's drawings would share a folder, since they seem alike."""
    labels = set()
    for sample_set in samples_by_board.values():
        if drawing := sample_set.conditions.drawing:
            if drawing.label in labels:
                raise InputError(
                    f"`board=`: two drawings are named {drawing.name}, and draw our test boards"
                    " alike; give each function a name of its own"
                )
            labels.add(drawing.label)


def _priced(players: Sequence[Player], options: TaskOptions) -> list[Player]:
    """Return the players for which the option `price` is meant.

    One price cannot be right for several models, so it is then only for those with no listed price.
    """
    models = {player.spec.model for player in players if isinstance(player, ModelPlayer)}
    if options.price is None or len(models) <= 1:
        return list(players)
    unlisted = [player for player in players if player.kind != "scripted" and not player.price()]
    if not unlisted:
        raise InputError(
            "`price=` is for a study's models that have no listed price, and these all have one;"
            " to replace a listed price, give it with that model alone"
        )
    return unlisted
