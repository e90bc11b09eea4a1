import pytest

from sokoban_ladder.analysis.episode_analysis import summarize
from sokoban_ladder.analysis.review import review_episode
from sokoban_ladder.game.plan import Source
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.rules.moves import step
from tests.support.games import episode_of, open_room, plan, scripted_episode

IDLE = [plan()]


def summary_after(turns, source=None):
    episode = episode_of(open_room(), kind="llm")
    for turn in turns:
        episode.play(turn, source=source)
    episode.stop(EndRule.WALL_CLOCK)
    return summarize(review_episode(episode))


@pytest.mark.parametrize(
    ("turns", "cause"),
    [
        ([plan("RRRR")], None),
        ([plan("RDRUU")], "fatal_push"),
        ([None] * 9 + [plan("RDRUU")], "fatal_push"),
        (IDLE * 10, "stalled"),
        ([plan("RR")] + IDLE * 9, "stalled"),
        (IDLE * 9 + [plan("RR")], "out_of_moves"),
        (IDLE * 9 + [plan("RDRU")], "stalled"),
        ([None] * 10, "no_usable_reply"),
        ([None] * 5 + IDLE * 4 + [plan("RR")], "no_usable_reply"),
        (IDLE * 6 + [plan("RR")] + [None] * 3, "no_usable_reply"),
        ([None] + IDLE * 9, "stalled"),
        ([plan({"do": "push", "box": 0, "direction": "R"})] * 10, "nothing_playable"),
        ([plan({"do": "goto", "x": 0, "y": 0})] * 6 + [None] * 4, "nothing_playable"),
        ([plan("RR")], "stopped"),
        ([], "stopped"),
    ],
)
def test_cause_of_loss(turns, cause):
    assert summary_after(turns).levels[0].cause == cause


def test_a_fatal_push_and_chance():
    summary = summary_after([plan("RDRU"), plan("U")])
    (level,) = summary.as_dict()["levels"]
    assert level["fatalPush"] == {
        "tick": 21,
        "turn": 2,
        "push": {"box": 0, "dir": "U", "x": 3, "y": 2},
        "bestPushes": [
            {"box": 0, "dir": "D", "x": 3, "y": 2},
            {"box": 0, "dir": "R", "x": 3, "y": 2},
        ],
        "stuckCrates": [[3, 1]],
        "reason": "dead_square",
        "why": "the crate at (3,1) is on a dead square, from which it can reach no mark",
        "movesAfter": 0,
        "turnsAfter": 0,
    }
    assert (summary.best_share, summary.safe_share) == (0, 0.5)
    # First 1 of 4 pushes was best and all were safe; then 2 of 4 were best and 3 safe.
    assert (summary.best_share_by_chance, summary.safe_share_by_chance) == (3 / 8, 7 / 8)
    assert summary.perfect_score == 1_010_196


def test_the_leagues_fallback_solver_is_not_judged_as_the_model():
    summary = summary_after([plan("RDRUU")], Source.FALLBACK)
    (level,) = summary.levels
    assert (level.judged, level.fatal_tick, level.cause) == (0, None, "no_usable_reply")
    assert summary.best_share is None


def test_the_winning_line_wins_from_before_the_fatal_push():
    lost = [it for it in review_episode(scripted_episode("pusher", 42)).levels if it.losing_push]
    assert len(lost) == 4
    for level in lost:
        position = level.losing_push.tick.before
        for move in level.winning_line.moves:
            position = step(level.play.level.room, position, move)
        assert position.crates == level.play.level.room.marks


@pytest.mark.parametrize(("seed", "variant"), [(0, "ladder"), (42, "ladder"), (2**63 - 1, "hard")])
def test_optimal_reaches_the_perfect_score(seed, variant):
    summary = summarize(review_episode(scripted_episode("optimal", seed, variant)))
    assert (summary.score, summary.safe_share) == (summary.perfect_score, 1)


def test_random_is_seeded_and_legal_and_no_better_than_chance():
    episodes = [scripted_episode("random", seed) for seed in range(15)]
    assert episodes[3].hashes == scripted_episode("random", 3).hashes
    assert not any(
        it.results()["blockedMoves"] + it.results()["macrosUnreachable"] for it in episodes
    )
    levels = [level for it in episodes for level in summarize(review_episode(it)).levels]
    best, chance = (sum(getattr(it, name) for it in levels) for name in ("best", "best_by_chance"))
    assert best == pytest.approx(chance, rel=0.2)
