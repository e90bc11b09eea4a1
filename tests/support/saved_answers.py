"""These helpers export a horizon's requests and grade saved answers, in this process."""

from pathlib import Path

from sokoban_ladder.checked_options import horizon_job
from sokoban_ladder.outside_answers import Provenance, grade_answers
from sokoban_ladder.outside_answers.export import export


def export_horizon(options, path, prompt, model):
    return export(horizon_job(options), Path(path), prompt, model)


def grade_horizon(file, options):
    return grade_answers(horizon_job(options), Path(file), Provenance(label=options.label))
