import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sokoban_ladder import ReplyError, parse_reply
from tests.support.data import DATA, json_lines
from tests.support.games import episode_of, open_room

CASES = json_lines((DATA / "replies.jsonl").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_case(case):
    if not case["usable"]:
        with pytest.raises(ReplyError):
            parse_reply(case["text"])
        return
    plan = parse_reply(case["text"])
    assert (plan.as_dict()["actions"], plan.dropped) == (case["actions"], case["dropped"])
    assert (plan.say, plan.notes) == (case.get("say", plan.say), case.get("notes", plan.notes))
    assert json.loads(plan.model_dump_json().encode())["notes"] == plan.notes


@pytest.mark.parametrize("number", ["NaN", "1e999", '"\\u0661"', '"1_0"', '"0x1"', "[1]", '""'])
def test_what_only_looks_like_a_whole_number_drops_its_entry(number):
    plan = parse_reply(f'{{"actions": [{{"do": "goto", "x": {number}, "y": 1}}]}}')
    assert (plan.actions, plan.invalid) == ((), 1)


def test_a_long_seq_is_checked_whole_and_cut_to_twenty():
    def read(seq):
        return parse_reply(json.dumps({"actions": [{"do": "moves", "seq": seq}]}))

    assert read("U" * 21).actions[0].seq == "U" * 20
    assert episode_of(open_room()).play(read("U" * 21)).truncated
    assert not episode_of(open_room()).play(read("U" * 20)).truncated
    assert read("U" * 21 + "x").actions == ()


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["do", "actions"]), inner),
    max_leaves=4,
)
_WORDS = st.sampled_from(["push", "moves", "goto", "U", "left", 0, 1])
_KEYS = st.sampled_from(["do", "seq", "box", "dir", "times", "x", "y"])
_REPLIES = st.fixed_dictionaries(
    {"actions": st.lists(st.dictionaries(_KEYS, _WORDS | _VALUES)), "say": _VALUES}
).map(json.dumps)
_SCRAPS = st.sampled_from(
    ['{"', "{", "}", "<think>", "</think>", '"actions"', "\ud83d", "[" * 2000]
)


@settings(max_examples=300)
@given(st.lists(_REPLIES | _SCRAPS | st.text(), max_size=4).map("".join))
def test_any_text_gives_a_playable_plan_or_a_reply_error(text):
    with suppress(ReplyError):
        plan = parse_reply(text)
        assert plan.model_dump_json().encode()
        assert episode_of(open_room()).play(plan).ticks
