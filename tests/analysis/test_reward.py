"""The reward function, and the puzzles that it is trained on."""

import json
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

from sokoban_ladder import Board, grade, progress_reward, puzzle_reward, solution_reward
from sokoban_ladder.analysis import teacher
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.dataset.exclusion import room_shape, shapes_of_seed
from sokoban_ladder.game.config import TURN_MOVES, Forms
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.policies.questions import PlanQuestion, SolutionQuestion
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.exam import EXAM, exam_id, exam_sample
from sokoban_ladder.tasks.horizon.horizon_puzzles import solution_question
from sokoban_ladder.tasks.puzzle_series import Series, puzzle_of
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
        ([PUSH], CORRIDOR, "must be lists"),
        ([PUSH, ""], [CORRIDOR, CORRIDOR.replace("@", " ")], "completion 1: no cog"),
        ([PUSH], [7], "completion 0: a board must be XSB text"),
        ([[17, 4]], [CORRIDOR], "completion 0: it must be text or a list of chat messages"),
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
            exam_sample(
                3, exam_id(number, Series.DATASET), Forms(("dead_squares",)), Series.DATASET
            )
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
        found = grade(level, plan := teacher.best_turn_plan(table, level.start))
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


REWARDS = (puzzle_reward, solution_reward, progress_reward)
ANSWERS = ("<answer>RR</answer>", r"\boxed{RR}", '{"actions": [{"do": "moves", "seq": "RR"}]}')


@pytest.mark.parametrize(
    "ending",
    ["", ".", "\n```\n", "**!", "$$", "\n\\]", "<|im_end|>", ".</s><pad>", "<end_of_turn>"],
)
def test_an_answer_is_paid_through_punctuation_fences_and_end_tokens(ending):
    completions = [f"Along the corridor. {answer}{ending}" for answer in ANSWERS]
    assert solution_reward(completions, [CORRIDOR] * 3) == [1, 1, 1]


@pytest.mark.parametrize("reward", REWARDS)
def test_no_answer_that_more_thinking_follows_is_paid(reward):
    chance = Random(0)
    thoughts = ["Hmm, wait, let me re-check whether the", "But", "1", "?", "...", ",", "<think>"]
    thoughts += ["<|START_THINKING|>", "<think>Yes.</think>", "等等", "RR", '{"a": 1}', "<answer>"]
    completions = []
    for _ in range(500):
        gap, end = chance.choice(["", " ", ". ", "\n```\n"]), chance.choice(["", ".", "<|im_end|>"])
        more = " ".join(chance.choices(thoughts, k=chance.randint(1, 3)))
        if not more.endswith(("<answer> RR", "</think> RR")):  # which is a new answer
            completions.append(chance.choice(ANSWERS) + gap + more + end)
    rewards = reward(completions, [CORRIDOR] * len(completions))
    assert [text for text, paid in zip(completions, rewards, strict=True) if paid] == []


def our_prompts():
    for board, reply in product(("game", "rows"), ("plan", "moves")):
        config = solution_question(0, Forms(board=board, reply=reply), True, 1).config
        yield PlanQuestion(config).rules()
        yield SolutionQuestion(config, strict=True).rules()
    yield PlanQuestion(solution_question(0, Forms(), True, 1).config).rules(league=True)


def test_no_echo_of_our_prompts_is_paid():
    # The prompts' examples gain pushes on these boards.
    boards = [
        "####\n#. #\n#  #\n#$ #\n#@ #\n####",
        "########\n#      #\n# $ $. #\n# .. $ #\n#     @#\n########",
    ]
    chance = Random(0)
    seen = json.dumps(
        EXAM.first_observation(exam_sample(0, exam_id(0, Series.DATASET), Forms(), Series.DATASET))
    )
    for prompt in our_prompts():
        example = prompt[max(prompt.rfind("<answer>"), prompt.find('{"actions"')) :].split("\n")[0]
        assert any(puzzle_reward([example] * 2, boards))
        whole = f"{prompt}\n{seen}"
        end = prompt.index(example) + len(example)
        cuts = [*range(end - 20, end + 3), len(prompt), len(whole)]
        cuts += chance.choices(range(len(whole)), k=30)
        echoes = [whole[:cut] for cut in cuts]
        for reward, board in product(REWARDS, boards):
            assert not any(reward(echoes, [board] * len(echoes)))


def test_a_reward_does_not_depend_on_the_rest_of_its_batch():
    chats = [[{"role": "user", "content": "Go."}]] * 2
    assert solution_reward([ANSWERS[0], "Hm.</think>RR"], [CORRIDOR] * 2, chats) == [1, 1]


def test_columns_may_be_arrays_as_pandas_reads_them_from_parquet():
    def column(cell):
        cells = np.empty(2, object)
        cells[:] = [cell, cell]
        return cells

    chat = np.array([{"role": "system", "content": "Play."}, {"role": "user", "content": "Go."}])
    parts = np.array([{"type": "text", "text": "R"}, {"type": "text", "text": "R"}])
    completions = column(np.array([*chat, said(parts)]))
    boards = column(np.array(CORRIDOR.split("\n")))
    assert solution_reward(completions, boards, column(chat)) == [1, 1]
    texts = np.array(["RR", "RR"])
    assert solution_reward(texts, [CORRIDOR, np.nan], np.array(["Go.", "Go."])) == [1, None]


def test_a_mixed_dataset_and_a_null_text_part():
    parts = [{"type": "text", "text": None}, {"type": "text", "text": '{"actions": []}'}]
    completions = ["4", [{"role": "assistant", "content": parts}]]
    assert puzzle_reward(completions, [None, "######\n#@$ .#\n######"]) == [None, 0]
