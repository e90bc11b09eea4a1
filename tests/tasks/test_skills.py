"""The test of skills: its boards, what it makes of players who lack one, and its pages."""

import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import pytest

from sokoban_ladder import Board, ModelSpec, pushes_left, skills
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.tasks.skills.skill_boards import skill_observation
from sokoban_ladder.tasks.skills.skill_questions import Skill, SkillQuestion
from sokoban_ladder.tasks.skills.skill_record import SkillRecord
from tests.support.data import read_json
from tests.support.provider import Reply
from tests.support.skill_players import STEPS, answer, lacking, squares


@pytest.mark.parametrize(
    ("boxes", "pattern", "crossed"),
    [
        ([(2, 1), (4, 1)], "missed_parked", [(3, 1)]),
        ([(2, 1), (3, 1)], "other", [(4, 1)]),
        ([(2, 1), (2, 1), (4, 1)], "other", [(3, 1)]),
    ],
    ids=["one of two parked", "a loose one", "another named twice"],
)
def test_a_crate_that_was_left_out_is_named_and_marked(boxes, pattern, crossed):
    facts = {
        "key": "read-0",
        "skill": "read",
        "rows": ["########", "#@**$ .#", "########"],
        "moves": "",
        "policy": "x",
        "answer": {"player": (1, 1), "boxes": boxes, "targets": [(2, 1), (3, 1), (6, 1)]},
        "misses": {},
        "usage": Usage(),
    }
    record = SkillRecord.from_facts(facts)
    assert record.analysis.pattern == pattern
    assert record.presentation()["sides"][0]["overlay"]["missed"] == crossed


def test_a_perfect_player_fails_nothing_and_is_shown_no_hint():
    shown = set()
    summary = skills(lambda it: shown.update(it) or answer(it), puzzles=20).summary
    assert [it.mean for it in summary.skills.values()] == [1, 1, 1] and not summary.fails_first
    assert shown == {"question", "board", "moves"} and len(summary.follow_by_length) == 5


@pytest.mark.parametrize(
    ("skill", "flawed", "pattern"),
    [
        (
            "read",
            lambda it: re.sub(
                '"(\\(.*?)"', r"\1", json.dumps(answer(it, written=lambda x, y: f"({y}, {x})"))
            ),
            "swapped",
        ),
        ("read", lambda it: answer(it, written=lambda x, y: {"x": x + 1, "y": y + 1}), "from_one"),
        ("read", lambda it: answer(it) | {"boxes": squares(it["board"], "$")}, "missed_parked"),
        ("follow", lambda it: answer(it, pushes=False), "through_crate"),
        ("follow", lambda it: answer(it | {"moves": ""}), "other"),
        (
            "follow",
            lambda it: answer(it | {"board": [row.replace("#", " ") for row in it["board"]]}),
            "through_wall",
        ),
        ("judge", lambda _: {"winnable": True}, "missed_loss"),
    ],
)
def test_a_player_that_lacks_one_skill_fails_that_one_alone(skill, flawed, pattern):
    summary = skills(lacking(skill, flawed), puzzles=10, out="s").summary
    assert [name for name, it in summary.skills.items() if it.mean < 1] == [skill]
    assert summary.fails_first == skill and summary.skills[skill].mean <= 0.7
    assert (
        next(iter(summary.skills[skill].patterns)) == pattern
        and "fails first" in Path("s/report.html").read_text()
    )


@cache
def judged(seed):
    boards = [Board.from_xsb(skill_observation(Skill.JUDGE, seed, it)["board"]) for it in range(60)]
    return [(it, pushes_left(it) is not None) for it in boards]


def test_no_board_to_judge_tells_of_another_and_few_are_plainly_lost():
    boards = judged(0)
    assert len({board.room for board, _ in boards}) == 60
    assert sum(is_winnable for _, is_winnable in boards) == 30
    assert 0 < sum(bool(find_deadlock(it.room, it.position)) for it, _ in boards) <= 30 / 3
    assert 8 < sum(one != other for (_, one), (_, other) in pairwise(boards)) < 45


def _beside_walls(board):
    walls = squares(board.rows, "#")
    return sum((x + dx, y + dy) in walls for x, y in board.crates for dx, dy in STEPS.values())


@pytest.mark.parametrize(
    "count",
    [
        lambda it: len(it.legal_pushes()),
        lambda it: len(set(it.crates) & set(it.marks)),
        lambda it: sum(min(abs(x - a) + abs(y - b) for a, b in it.marks) for x, y in it.crates),
        lambda it: sum(x in (1, 8) or y in (1, 8) for x, y in it.crates),
        lambda it: bool(find_deadlock(it.room, it.position)),
        _beside_walls,
    ],
)
def test_no_count_judges_well_even_at_its_best_threshold(count):
    counts = [(count(it), is_winnable) for seed in (0, 1) for it, is_winnable in judged(seed)]
    for threshold, _ in counts:
        assert 0.35 <= sum((it >= threshold) == truth for it, truth in counts) / len(counts) <= 0.65


def test_the_set_is_fixed_and_most_boards_to_read_have_a_parked_crate():
    asked = [skill_observation(skill, 0, number) for skill in Skill for number in range(10)]
    assert Counter("*" in "".join(it["board"]) for it in asked[:10])[True] >= 8
    assert (
        sha256(json.dumps(asked).encode()).hexdigest()[:16] == "889a89a9bc034cb1"
    )  # else a new version


@pytest.mark.parametrize(
    ("reply", "winnable"),
    [
        ('{"winnable": true} No: ```json\n{"winnable": "false", "why": {"x": 1}}\n```', False),
        ('{"winnable": true} No: {"winnable": fal', None),
        ('{"winnable": true} No: {"winnable": False}', None),
        ('<think>{"winnable": true}', None),
        ('{"winnable": "maybe"}', None),
    ],
)
def test_only_the_last_answer_counts(reply, winnable):
    question = SkillQuestion(0, Skill.JUDGE, "rows")
    if winnable is None:
        with pytest.raises(ReplyError):
            question.read(reply)
    else:
        assert question.read(reply).winnable is winnable


ANY_ANSWER = Reply('{"player": [1, 1], "boxes": [], "targets": [], "winnable": true}')
ONLY_THINKING = Reply("", reasoning="So we")


@pytest.mark.parametrize("concurrency", [1, 8])
def test_answers_of_only_thinking_before_any_whole_one_are_asked_for_again(provider, concurrency):
    first = {}

    def script(call):
        asked = first.setdefault(call.messages[0]["content"].partition("\n\n")[0], [])
        asked.append(call)
        is_early = len(asked) <= 2 and [*first.values()].index(asked) < 2
        return ONLY_THINKING if is_early else replace(ANY_ANSWER, delay=0.3)

    provider.script = script
    spec = ModelSpec("openai/x", base_url=provider.url)
    summary = skills(spec, puzzles=3, concurrency=concurrency).summary
    assert (summary.puzzles, summary.unusable_replies, summary.wasted_requests) == (9, {}, 4)


def test_a_server_that_lets_only_the_shortest_answers_through_fails_no_skill(provider):
    provider.script = lambda call: ANY_ANSWER if "winnable" in call.system else ONLY_THINKING
    with pytest.raises(AbortError, match="every answer to 'read' so far was all reasoning"):
        skills(ModelSpec("openai/x", base_url=provider.url), concurrency=1, out="s")
    stored = read_json(Path("s/summary.json"))["skills"]
    assert [stored[skill]["of"] for skill in Skill] == [0, 0, 2]


def test_a_scripted_player_that_only_plays_is_refused():
    with pytest.raises(InputError, match="optimal or random"):
        skills("pusher", out="p")
