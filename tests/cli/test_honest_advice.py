"""Advice names the true cause."""

from pathlib import Path

from sokoban_ladder import ModelSpec, skills
from tests.support.private_words import LEVEL, RAMBLE, SECRET, one_turn
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order
from tests.support.skill_players import answer, lacking

MALFORMED = {"do": "push", "box": 0}


def model(provider, **settings):
    return ModelSpec("openai/x", base_url=provider.url, **settings)


def no_crate(number):
    return {"do": "push", "box": number, "dir": "R"}


def finding_of(played, kind):
    return next(finding for finding in played.analysis.diagnosis if finding.kind == kind)


def test_each_entry_of_a_turn_counts_for_its_own_cause():
    played = one_turn(lambda _: {"actions": [MALFORMED, no_crate(3), no_crate(3)]})
    finding = finding_of(played, "dropped_entry")
    assert finding.codes == {"no_such_crate": 2, "malformed": 1}
    assert "(most often: there is no crate 3)" in finding.sentence


def test_a_cause_with_many_details_is_still_the_commonest():
    entries = [MALFORMED, MALFORMED, no_crate(1), no_crate(2), no_crate(3)]
    finding = finding_of(one_turn(lambda _: {"actions": entries}), "dropped_entry")
    assert "(most often: there is no crate)" in finding.sentence
    assert sum(finding.details.values()) == finding.count == 5


def test_each_reply_of_a_turn_counts_for_its_own_cause(provider):
    provider.script = in_order(Reply("Hmm."), Reply("", refusal="No."))
    finding = finding_of(one_turn(model(provider)), "unusable_reply")
    assert finding.codes == {"malformed": 1, "refusal": 1}


def test_replies_that_are_all_cut_off_fail_no_skill(provider):
    provider.script = lambda _: Reply(RAMBLE, stop="length")
    summary = skills(model(provider, max_tokens=50), puzzles=2, out="s").summary
    assert summary.fails_first is None
    said = sokoban("analyze", "s").out
    assert "fails first" not in said and SECRET in said
    assert "cannot be judged, because 2 of its 2 questions had no usable reply; allow more" in said


def test_a_skill_whose_replies_cannot_be_read_is_not_judged():
    summary = skills(lacking("judge", lambda _: "Hard to say."), puzzles=4, out="s").summary
    assert summary.fails_first is None and summary.skills["judge"].patterns == {"unusable": 4}
    assert "Judging a position cannot be judged" in Path("s/report.html").read_text()


def test_wrong_answers_fail_a_skill_beside_unusable_ones():
    replies = iter(["Hard to say.", answer({"question": "read", "board": LEVEL.split("\n")})] * 2)
    player = lacking("read", lambda _: next(replies))
    assert skills(player, puzzles=4, concurrency=1).summary.fails_first == "read"
