"""Bit for bit against the league's recorded output."""

import pytest

from sokoban_ladder import generate_level, load_replay, new_episode, parse_reply
from sokoban_ladder.analysis.episode_analysis import summarize
from sokoban_ladder.analysis.review import review_episode
from sokoban_ladder.policies.scripted import BASELINES
from sokoban_ladder.rules.room import ascending
from sokoban_ladder.search.solver import fewest_moves
from tests.support.data import LEAGUE, league_episodes, league_levels, read_json
from tests.support.games import scripted_episode


def test_levels():
    for recorded in league_levels():
        level = generate_level(recorded["seed"], recorded["index"], recorded["tier"])
        assert (level.rows, level.opt_pushes) == (recorded["rows"], recorded["optPushes"])
        assert len(fewest_moves(level.room, level.start)) == recorded["optMoves"]


def deadlock_of(play):
    if play.deadlock is None:
        return None
    x, y = play.level.room.xy(play.deadlock.crate)
    box = ascending(play.position.crates).index(play.deadlock.crate)
    return {"kind": play.deadlock.kind, "box": box, "x": x, "y": y}


@pytest.mark.parametrize(
    "recorded", league_episodes(), ids=lambda it: f"{it['policy']}-{it['variant']}-{it['seed']}"
)
def test_episode(recorded):
    results = recorded["results"]
    label, kind = results["names"][0], results["policyKinds"][0]
    episode = new_episode(recorded["seed"], recorded["variant"], label=label, kind=kind)
    assert episode.game_hash == 0
    for turn in recorded["turns"]:
        assert episode.observation() == turn["observation"]
        plan = parse_reply(turn["reply"])
        if baseline := BASELINES.get(recorded["policy"]):
            assert baseline(episode.observation()) == plan
        assert episode.play(plan).executed == turn["executed"]
        assert f"{episode.game_hash:016x}" == turn["hash"]
        assert deadlock_of(episode.plays[-1]) == turn["deadlock"]
    assert episode.results() == results

    levels = summarize(review_episode(episode)).as_dict()["levels"]
    keys = recorded["analysis"][0]
    assert [{key: level[key] for key in keys} for level in levels] == recorded["analysis"]


@pytest.mark.parametrize("path", sorted(LEAGUE.glob("replays/*.replay")), ids=lambda it: it.stem)
def test_replay(path):
    run = load_replay(path)
    assert run.results == read_json(path.with_suffix(".results.json"))
    assert run.analysis.perfect_score > 12_240_000


@pytest.mark.parametrize(("policy", "rates"), [("pusher", (0.6875, 0.375)), ("nudger", (0.4, 0))])
def test_published_solve_rates(policy, rates):
    outcomes = [scripted_episode(policy, 1013 * s + 7).results()["levelOutcome"] for s in range(40)]
    solved = [sum(it[first : first + 2].count("solved") for it in outcomes) for first in (0, 2)]
    assert tuple(count / 80 for count in solved) == rates
