"""This module sorts the lines of a file of answers by the model that gave them."""

import logging
from collections import defaultdict

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.outside_answers.answer_lines import AnswerLine

MAX_MODELS = 50

log = logging.getLogger(__name__)


def lines_by_model(
    lines: list[AnswerLine], label: str | None, default_name: str
) -> dict[str, list[AnswerLine]]:
    """Group the lines of a file of answers by the name of the model that gave them.

    A failed request is dropped if it was sent again and answered. An answer that names no model
    goes under `label`, or else `default_name`. If there is only one model, `label` replaces its
    name.
    """
    if lines and all(line.failure for line in lines):
        raise InputError(f"every request in it failed; line {lines[0].number}: {lines[0].failure}")
    by_model = defaultdict[str, list[AnswerLine]](list)
    unnamed_failures = []
    for line in lines:
        if line.model is not None:
            by_model[line.model].append(line)
        elif line.failure or line.is_error:
            unnamed_failures.append(line)
        else:
            by_model[label or default_name].append(line)
    if unnamed_failures and not by_model:
        return {label or default_name: unnamed_failures}
    if len(by_model) > MAX_MODELS:
        raise InputError(f"it has over the limit of {MAX_MODELS} models")

    _assign_failures(unnamed_failures, by_model)
    kept = {model: _without_resent(model_lines) for model, model_lines in by_model.items()}
    if label and len(kept) == 1:
        (only_lines,) = kept.values()
        return {label: only_lines}
    return kept


def _assign_failures(failures: list[AnswerLine], by_model: dict[str, list[AnswerLine]]) -> None:
    """Guess which model each failed request was sent to, and add it to that model's lines.

    `failures` are lines of a file of answers that record an error and name no model. `by_model`
    maps each model to its lines, and is changed in place.

    A failure goes to the first model that is missing a line for that request. If there is no such
    model, the failure is dropped. However, if the file has only one model, a failure without a
    request id always goes to it.
    """
    asked = {(model, line.request or line.puzzle) for model in by_model for line in by_model[model]}
    unassigned = 0
    for line in failures:
        request = line.request or line.puzzle
        lacking = [model for model in by_model if (model, request) not in asked]
        if not lacking and line.request:
            continue  # it was resent, and answered
        owners = list(by_model) if len(by_model) == 1 else lacking
        if owners:
            by_model[owners[0]].append(line)
            asked.add((owners[0], request))
        else:
            unassigned += 1
    if unassigned:
        log.warning("Left out: %s with no model.", counted(unassigned, "failed request"))


def _without_resent(lines: list[AnswerLine]) -> list[AnswerLine]:
    """Return one model's lines from a file of answers, minus failures that were later made good.

    A failed request is dropped if another line has the same request id and holds an answer.
    """
    answered = {line.request for line in lines if line.request and not line.failure}
    return [line for line in lines if not (line.failure and line.request in answered)]
