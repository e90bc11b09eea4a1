"""The reward function, and the puzzles that it is trained on."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import Board, grade, puzzle_reward
from sokoban_ladder.analysis import teacher
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.dataset.exclusion import room_shape, shapes_of_seed
from sokoban_ladder.game.config import TURN_MOVES, Forms
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.exam import EXAM, exam_sample
from sokoban_ladder.tasks.puzzles import Series, puzzle_of
from tests.support.data import DATA, json_lines
from tests.support.processes import sokoban

CORRIDOR, PUSH = "######\n#@$ .#\n######", '{"actions": [{"do": "moves", "seq": "R"}]}'


def said(content, **fields):
    return {"role": "assistant", "content": content, **fields}


@pytest.mark.parametrize(
    "form", [str, lambda it: [said(it)], lambda it: [said([{"type": "text", "text": it}])]]
)
def test_the_recorded_turns_as_trl_passes_them(form):
    turns = json_lines((DATA / "graded-turns.jsonl").read_text())
    rewards = puzzle_reward(
        prompts=[""] * len(turns),
        completions=[form(it["reply"]) for it in turns],
        completion_ids=[[]] * len(turns),
        board=["\n".join(it["rows"]) for it in turns],
        trainer_state=None,
    )
    assert rewards == [it["points"] for it in turns] and {*map(type, rewards)} == {float}


def test_only_the_models_last_answer_is_graded():
    tool = {"role": "tool", "content": PUSH}
    completions = [
        [said("Let me see."), tool, said(PUSH)],
        [said(PUSH), tool, said("Pass.")],
        [said("Let me see."), tool],
        [said(None, reasoning_content=PUSH)],
        f"<think>{PUSH}",
        "",
    ]
    assert puzzle_reward(completions, [CORRIDOR] * 6) == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("completions", "board", "message"),
    [
        ([PUSH, PUSH], [CORRIDOR], "has 2 and `board=` 1"),
        ([PUSH], CORRIDOR, "are lists"),
        ([PUSH, ""], [CORRIDOR, CORRIDOR.replace("@", " ")], "completion 1: no cog"),
        ([PUSH], [7], "completion 0: a board is XSB text"),
        ([[17, 4]], [CORRIDOR], "completion 0: it is text or a list of chat messages"),
        ([[{"role": "user", "content": PUSH}]], [CORRIDOR], "the assistant's"),
    ],
)
def test_a_wrong_call_is_never_a_reward(completions, board, message):
    with pytest.raises(InputError, match=message):
        puzzle_reward(completions, board)


def test_the_puzzles_are_asked_as_an_exam_asks_in_rooms_of_their_own(provider):
    shown = ("--hide", "dead_squares", "--prompt", "Mind the walls.", "--seed", 3)
    sokoban("dataset", "--puzzles", 20, "--out", "rows", "--concurrency", 1, *shown)
    rows = json_lines(Path("rows").read_text())
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    assert puzzle_reward(columns.pop("completion"), **columns) == columns["points"]

    sokoban("exam", "--puzzles", 1, "--out", "exam", *provider.flags(), *shown)
    system, question = provider.calls[0].body["messages"]
    for number, row in enumerate(rows):
        seen = EXAM.first_observation(
            exam_sample(3, number, Forms(("dead_squares",)), Series.DATASET)
        )
        assert row["prompt"][0] == system and row["prompt"][1].keys() == question.keys()
        assert json.loads(row["prompt"][1]["content"]) == seen
        assert row["board"].split("\n") == seen["board"]
    others = {room_shape(puzzle_of(3, number).room) for number in range(20)} | {
        *shapes_of_seed(Difficulty.chosen(), 3)
    }
    assert len({room_shape(Board.from_xsb(it).room) for it in columns["board"]} - others) == 20


@pytest.mark.parametrize(("entries", "kinds"), [(8, {"push"}), (2, {"push", "moves"})])
def test_no_reply_beats_the_label(monkeypatch, entries, kinds):
    monkeypatch.setattr(teacher, "MAX_ACTIONS", entries)  # a turn rarely needs more than eight
    used = set()
    for number in range(60):
        level = puzzle_of(0, number, Series.DATASET)
        table = Tablebase(level.room)
        found = grade(level, plan := teacher.top_plan(table, level.start))
        assert found.points == table.most_progress(level.start, TURN_MOVES) > 0
        assert not found.turn.truncated and not found.turn.dropped
        used |= {action.do for action in plan.actions}
    assert used == kinds


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "give either --seeds"),
        ("--seeds 1 --puzzles 1", "give either --seeds"),
        ("--seeds 1 --seed 1", "--seed goes with --puzzles"),
        ("--puzzles 1 --explore 0.5", "--explore goes with --seeds"),
        ("--puzzles 0", "from 1 to 1,000,000"),
    ],
)
def test_flags_that_do_not_go_together(flags, message):
    assert message in sokoban("dataset", "--out", "rows", *flags.split(), status=2).err
    assert not Path("rows").exists()


def test_thinking_that_the_prompt_opened_must_be_closed():
    board, plan = "######\n#@$ .#\n######", '{"actions": [{"do": "moves", "seq": "RR"}]}'
    begun = [{"role": "user", "content": "Go."}, {"role": "assistant", "content": "<think>"}]
    for prompt in ("Go.<|im_start|>assistant\n<think>\n", "Go.<|channel>thought\n", begun):
        completions = [f"Perhaps {plan}", f"So.</think>{plan}"]
        assert puzzle_reward(completions, [board] * 2, prompts=[prompt] * 2) == [0, 2]
    for prompt in ("Think in <think> tags.", "Go.<think>\n\n</think>\n\n", begun[:1]):
        assert puzzle_reward([plan], [board], prompts=[prompt]) == [2]


def test_a_mixed_dataset_and_a_null_text_part():
    parts = [{"type": "text", "text": None}, {"type": "text", "text": '{"actions": []}'}]
    completions = ["4", [{"role": "assistant", "content": parts}]]
    assert puzzle_reward(completions, [None, "######\n#@$ .#\n######"]) == [None, 0]
