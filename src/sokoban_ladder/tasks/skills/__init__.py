"""This package holds the test of skills, a task that finds which part of playing a model lacks.

It asks separately for reading a board, following moves on it, and judging whether it can be won.
"""

from functools import partial

from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.skills.skill_boards import SKILLS_SET, skill_observation
from sokoban_ladder.tasks.skills.skill_metrics import METRICS, SkillsSummary
from sokoban_ladder.tasks.skills.skill_questions import Skill, SkillObservation, SkillQuestion
from sokoban_ladder.tasks.skills.skill_record import SkillRecord
from sokoban_ladder.tasks.task import MAX_SAMPLES, PuzzleChoice, Sample, SampleSet, Task

__all__ = ["SKILLS", "SkillsSummary"]


def _samples(choice: PuzzleChoice) -> SampleSet[SkillObservation]:
    """Return `choice.puzzles` questions on each skill, with the three skills interleaved.

    The skills are reading a board, following moves on it, and judging whether it can be won.
    """
    seed = choice.seed
    board = choice.forms.board
    puzzle_count = checked_count(choice.puzzles, "puzzles", MAX_SAMPLES // len(Skill))
    samples = [
        Sample(
            SampleId(skill.value, number),
            SkillQuestion(seed, skill, board, choice.forms.drawing),
            partial(skill_observation, skill, seed, number),
        )
        for number in range(puzzle_count)
        for skill in Skill
    ]
    conditions = Conditions(
        kind="skills",
        variant="skills",
        board=board,
        drawing=choice.forms.drawing,
        turns=1,
        seed=seed,
        puzzle_set=SKILLS_SET,
    )
    return SampleSet(conditions, samples, typical=samples[1])


def _one_question(sample: Sample[SkillObservation], player: PlayerInfo) -> Dialogue[Json]:
    """Ask the player one question about a board, and return the question with its answer."""
    observation = sample.input()
    answer, _ = yield observation
    return {
        "skill": observation["question"],
        "rows": observation["board"],
        "moves": observation.get("moves", ""),
        "policy": player.label,
        "answer": answer,
    }


def _id_columns(sample_id: SampleId) -> Json:
    """Return the CSV columns that name a sample: its kind of question and its puzzle's number."""
    return {"question": sample_id.group, "puzzle": sample_id.number}


SKILLS = Task(
    name="skills",
    samples=_samples,
    dialogue=_one_question,
    scorer=SkillRecord,
    metrics=METRICS,
    summary=SkillsSummary,
    id_columns=_id_columns,
    questions_each=len(Skill),
)
