import json
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import ReplyError, parse_reply
from tests.support.data import DATA, json_lines
from tests.support.games import episode_of, open_room

CASES = json_lines((DATA / "replies.jsonl").read_text(encoding="utf-8"))


@pytest.mark.parametrize("league", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_case(case, league):
    if not case["usable"] or (league and not case.get("usableInLeague", True)):
        with pytest.raises(ReplyError) as refused:
            parse_reply(case["text"], league=league)
        assert refused.value.miss == ("too_long" if case["usable"] else "malformed")
        return
    plan = parse_reply(case["text"], league=league)
    assert (plan.as_dict()["actions"], plan.dropped) == (case["actions"], case["dropped"])
    assert (plan.say, plan.notes) == (case.get("say", plan.say), case.get("notes", plan.notes))
    assert json.loads(plan.model_dump_json().encode())["notes"] == plan.notes


UP = '{"actions": [{"do": "moves", "seq": "U"}]}'
DRAFT = UP.replace("U", "DD")


@pytest.mark.parametrize(
    "text",
    [
        f'{UP} The sets are {{"U", "D"}} and {{x: 1}}, and {{"x": 3, y: 4}} is me.',
        f'{UP}\nMy actions:\n- go up. The "actions" list has {{"do": "moves"}} alone.',
        f'{{"actions": [{{"do": "mo... no: {UP}',
        f"{DRAFT[:-1]}\n{UP}",
        f'The "{{" sign. {UP}',
        f'<thought>{{"a": "open</thought>{UP}',
        f"<think>a</think>{DRAFT}<THINK>b</THINK>{UP}",
        UP[:-1] + ', "notes": "</think> [/THINK] <|channel|>final"}',
        f'{UP} {{"say": "done"}}',
        f"analysis{DRAFT[:-5]}assistantfinal{UP}",
    ],
)
def test_what_surrounds_a_plan_does_no_harm(text):
    assert parse_reply(text) == parse_reply(UP).model_copy(
        update={"notes": parse_reply(text).notes}
    )


@pytest.mark.parametrize(
    "later",
    [
        UP.replace('"', "'"),
        UP.replace('"', ""),
        UP.replace('"', "“"),
        UP.replace("actions", "Actions"),
        json.dumps({"plan": UP}),
        '[{"box": 1, "do": "push", "dir": "U"}]',
        '{"steps": [{"do": "wait"}]}',
        '{"reasoning": "because',
        '{"act',
        "{",
    ],
)
def test_a_draft_is_never_played_in_place_of_a_later_try(later):
    with pytest.raises(ReplyError, match="its last plan"):
        parse_reply(f"{DRAFT} No, rather: {later}")


def test_the_limits_are_in_bytes_and_leave_out_thinking():
    for limit, league in ((4096, True), (1 << 20, False)):
        fits = f"<think>{'x' * 2 * limit}</think>{'é' * ((limit - len(UP)) // 2)}"
        assert parse_reply(fits + UP, league=league).actions
        with pytest.raises(ReplyError) as refused:
            parse_reply(f"{fits} {UP}", league=league)
        assert refused.value.miss == "too_long"
    assert parse_reply(UP + " so" * 5000, league=True).actions


@pytest.mark.parametrize(
    "scrap", ["{", '{"', '{"a":', '{"a":[1,', '{"a":1 ', '{"a":"{', "[{", "<think>{}", "actions "]
)
def test_a_megabyte_of_scraps_before_the_plan(scrap):
    """Read in more than linear time, any of these would outlast the suite's timeout."""
    assert parse_reply(f"{scrap * (1_000_000 // len(scrap))}</think>\n{UP}").actions
    assert parse_reply(f"{scrap * (1_000_000 // len(scrap))} So:\n{UP}".replace("<", "")).actions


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


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<seed:think>", "</seed:think>"),
        ("<mm:think>", "</mm:think>"),
        ("<ernie:think>", "</ernie:think>"),
        ("<ifm|think_faster>", "</ifm|think_faster>"),
        ("<think:6124c78e>", "</think:6124c78e>"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
        ("<|inner_prefix|>", "<|inner_suffix|>"),
        ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
        ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
        ("<|message_model|><|content_thinking|>", "<|end_message|><|content_text|>"),
        (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
        ("<ctrl1>", "<ctrl2>"),
    ],
)
def test_a_draft_in_any_models_thinking_is_never_played(opens, closes):
    assert parse_reply(f"{opens}{DRAFT[:-3]}{closes}{UP}<|end_message|>") == parse_reply(UP)
    for text in (f"{opens}{DRAFT}{closes}I pass.", f"{DRAFT}{closes}I pass.", f"{opens}{DRAFT}"):
        with pytest.raises(ReplyError, match="outside its thinking"):
            parse_reply(text)


def test_markers_in_plain_words_count_only_as_a_pair():
    with pytest.raises(ReplyError):
        parse_reply(f"Here is my thought process: {DRAFT} Here is my response: I pass.")
    for text in (f"Here is my thought process: go up. {UP}", f"{UP} Here is my response: done"):
        assert parse_reply(text) == parse_reply(UP)
