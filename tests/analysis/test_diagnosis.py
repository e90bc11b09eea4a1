"""Why a turn went wrong, and what a player should change first."""

import pytest
from hypothesis import given, settings

from sokoban_ladder import Board, evaluate, grade, run
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.runs.finished_run import Run
from tests.support.data import DATA, json_lines
from tests.support.flawed_players import moves, next_moves
from tests.support.games import episode_of, open_room, plan, plans


def push(box, way, **more):
    return {"do": "push", "box": box, "dir": way, **more}


def test_the_recorded_stuck_sets():
    reasons = set()
    for turn in json_lines((DATA / "graded-turns.jsonl").read_text()):
        fatal, recorded = grade(Board.from_xsb(turn["rows"]), turn["reply"]).fatal, turn["fatal"]
        assert bool(fatal) == bool(recorded)
        if fatal:
            assert (fatal.move, fatal.board.rows) == (recorded["move"], recorded["rows"])
            sets = [{*map(tuple, it)} for it in recorded["stuckSets"]]
            dx, dy = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}[fatal.push.dir]
            with_pushed = [it for it in sets if (fatal.push.x + dx, fatal.push.y + dy) in it]
            assert set(fatal.stuck_crates) in (with_pushed or sets)
            reasons.add(fatal.reason)
    assert reasons >= {"dead_square", "frozen", "too_few_marks", "in_the_way"}


@pytest.mark.parametrize(
    ("rows", "seq", "why"),
    [
        ("#####|#   #|# $.#|# @ #|#####", "U", "the crate at (2,1) is on a dead square"),
        ("#######|# $ ..#|#  $  #|#  @  #|#######", "U", "(2,1) and (3,1) are frozen together"),
        ("########|# $   .#|#   $. #|#   @  #|########", "U", "along a wall that has only 1 mark"),
    ],
)
def test_a_simple_reason_is_put_in_words(rows, seq, why):
    found = grade(Board.from_xsb(rows.split("|")), moves(seq))
    assert why in found.fatal.why and found.fatal.why in str(found)


@pytest.mark.parametrize(
    ("entry", "fate", "note"),
    [
        (push(1, "D"), "played", ""),
        (push(1, "D", times=0), "clamped", "times 0 became 1"),
        ({"do": "goto", "x": 6, "y": 99}, "skipped", "a wall is there, at (6,9); y 99 became 9"),
        (
            {"do": "push", "box": 0, "direction": "U"},
            "dropped",
            '"dir" is missing; it has "direction"',
        ),
        (push(1.7, "U"), "dropped", '"box" must be a whole number, not 1.7'),
        (push(3, "U"), "dropped", "there is no crate 3"),
        (
            push(0, "as my prompt says"),
            "dropped",
            '"dir" must be U, D, L or R, not something longer',
        ),
        ("UU", "dropped", "it is not a JSON object"),
        (push(0, "R"), "skipped", "a wall is behind the crate, where it would land, at (2,2)"),
        (push(1, "R"), "skipped", "a crate is behind the crate, where it would land, at (6,2)"),
        (push(2, "R"), "skipped", "no way round: a crate is where the cog must stand, at (5,2)"),
        (
            push(0, "U"),
            "skipped",
            "no way round: no path leads to where the cog must stand, at (1,3)",
        ),
        ({"do": "moves", "seq": "DDD"}, "played", "2 moves blocked"),
        ({"do": "moves", "seq": "LR" * 12}, "cut", "after 20 of its 24 moves"),
    ],
)
def test_an_entrys_fate(entry, fate, note):
    board = Board.from_xsb(
        ["##########", "#        #", "#$## $$  #", "#  #  @  #", "####  ...#", "##########"]
    )
    (found,) = grade(board, {"actions": [entry]}).entries
    assert (found.fate, found.note) == (fate, note)


def test_entries_that_the_turn_does_not_get_to():
    def fates(*entries):
        board = Board.from_xsb(open_room().rows)
        return [(it.fate, it.moves) for it in grade(board, moves(*entries)).entries]

    assert fates("UD" * 9, "UDU", "D") == [("played", "UD" * 9), ("cut", "UD"), ("cut", "")]
    assert fates("RRRRR", "L") == [("played", "RRRR"), ("not_reached", "")]
    assert fates(*["U", "D"] * 5)[7:] == [("played", "D"), ("dropped", ""), ("dropped", "")]


@settings(max_examples=200)
@given(plans.filter(bool))
def test_the_fates_add_up_to_the_turn(written):
    found = grade(Board.from_xsb(open_room().rows), written)
    entries, turn = found.entries, found.turn
    assert "".join(it.moves for it in entries).ljust(len(found.executed), ".") == found.executed
    assert sum(it.fate == "dropped" for it in entries) == turn.dropped
    assert sum(len(it.blocked) for it in entries) == sum(tick.blocked for tick in turn.ticks)
    assert str(found).endswith(f"Points: {found.points}.")


def test_a_harmless_dropped_entry_does_not_take_the_blame_for_waiting():
    analysis = run(lambda it: moves(next_moves(it, 3), {"do": "done"}), seed=1).analysis
    assert [it.kind for it in analysis.diagnosis] == ["waiting", "dropped_entry"]


def test_optimal_has_no_mistake():
    assert evaluate("optimal", seeds=range(8), variant="hard").summary.diagnosis == []


@pytest.mark.parametrize("policy", ["pusher", "nudger", "random"])
def test_no_more_is_charged_than_was_forgone(policy):
    for seed in range(5):
        analysis = run(policy, seed=seed).analysis
        charged = sum(it.points for it in analysis.diagnosis)
        assert 0 < charged <= analysis.perfect_score - analysis.score + 1


def test_a_providers_failure_is_no_mistake_of_the_players():
    episode = episode_of(open_room(), kind="llm")
    for _ in range(3):
        episode.play(None, misses=(Miss.PROVIDER_ERROR, Miss.RATE_LIMIT))
    episode.play(plan("RRRR"))
    assert Run(episode).analysis.diagnosis == []
