"""The rules find deadlocks, and never flag a position that can still be won."""

from hypothesis import given, settings

from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import after_push, can_push, legal_pushes
from tests.support import reference
from tests.support.games import board, doorway, episode_of, level, plan, small_boards


def test_no_push_deadlock():
    episode = episode_of(doorway())
    assert episode.play(plan("R")).executed == "R"
    kind, crate = episode.plays[0].deadlock
    assert (kind, crate) == ("no_push", 24)
    assert episode.results()["levelOutcome"] == ["deadlocked"]


def test_two_crates_that_the_cog_can_still_get_round_are_no_deadlock():
    episode = episode_of(
        level("#########", "####    #", "#@$ $ ..#", "# ## ## #", "#       #", "#########")
    )
    episode.play(plan("R"))
    assert episode.plays[0].deadlock is None


def test_a_cog_shut_in_behind_two_crates_is_deadlocked():
    room, position = board("#########", "#####   #", "#@$$  ..#", "#####   #", "#########")
    assert find_deadlock(room, position).kind == "frozen_block"
    room, position = board("########", "### ####", "#@$$ ..#", "# #  ###", "###  ###", "########")
    assert find_deadlock(room, position) is not None


@settings(max_examples=300)
@given(small_boards())
def test_a_flagged_position_is_never_winnable(puzzle):
    room, start = puzzle
    for position in [start, *(after_push(room, start, it) for it in legal_pushes(room, start))]:
        assert can_push(room, position) == bool(legal_pushes(room, position))
        if find_deadlock(room, position):
            assert reference.plain_fewest_pushes(room, position) is None
