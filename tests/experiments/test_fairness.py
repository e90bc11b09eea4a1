"""Properties of every task's ranking: nobody gains by failing, by hiding a cost, or by order."""

import asyncio
import json
import shutil
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

from sokoban_ladder.checked_options import task_job
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.measuring import run_experiment
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import OPTIONS_BY_TASK
from sokoban_ladder.policies.agents import player_of
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.sample_records import ErrorRecord

# Twelve samples of each.
SIZES = {
    "episodes": {"seeds": "0..11", "variant": "easy", "turns": 2},
    "exam": {"puzzles": 12},
    "horizon": {"puzzles": 12},
    "skills": {"puzzles": 4},
}
CONTESTS = 12
NAMES = "a", "b", "c"


class Entry(NamedTuple):
    """What one player did with one sample."""

    outcome: str  # right, wrong, error, unfinished or unasked
    tokens: int | None


@cache
def played(task_name):
    """The task's samples, a folder's settings, and the better and the worse record of each."""
    task, records = TASKS[task_name], []
    with TemporaryDirectory() as scratch:
        for policy in ("random", "optimal"):
            job = task_job(
                OPTIONS_BY_TASK[task_name](**SIZES[task_name], out=Path(scratch, policy))
            )
            asyncio.run(run_experiment(job, player_of(policy)))
            folder = Folder(job.destination.path)
            records.append({record.id: record for record in folder.played_records()})
        settings = folder.settings.model_dump_json()

    def worth(record):
        return task.ranking.value(record.row())

    by_key = {key: sorted((each[key] for each in records), key=worth) for key in records[0]}
    return job.sample_set().samples, settings, by_key


def store(task_name, name, entries):
    """Write the folder of a player that did this with each sample."""
    samples, settings, records = played(task_name)
    shutil.rmtree(name, ignore_errors=True)
    Path(name).mkdir()
    Path(name, "eval.json").write_text(json.dumps(json.loads(settings) | {"policy": name}))
    folder = Folder(Path(name))
    for sample, (outcome, tokens) in zip(samples, entries, strict=True):
        if outcome != "unasked":
            folder.begin(sample)
        if outcome == "error":
            folder.save(ErrorRecord(key=str(sample.id), error="HTTP 500"))
        if outcome in ("right", "wrong"):
            usage = Usage.of(Answer(output_tokens=tokens, unreported=tokens is None))
            folder.save(records[sample.id][outcome == "right"].model_copy(update={"usage": usage}))


def contest(task_name, seed):
    """Write three players' folders, and return what the first did. It is often about to win."""
    luck, players = Random(f"{task_name} {seed}"), []
    for name in NAMES:
        skill = luck.choice([0.6, 0.8, 1] if name == "a" else [0, 0.1, 0.5, 1])
        gaps, thinking = luck.choice([0, 0, 0.1]), luck.choice([100, 200, 1000])
        entries = []
        for _ in played(task_name)[0]:
            outcome = "right" if luck.random() < skill else "wrong"
            if luck.random() < gaps:
                outcome = luck.choice(["error", "unfinished", "unasked"])
            entries.append(Entry(outcome, luck.randrange(thinking, 2 * thinking)))
        store(task_name, name, entries)
        players.append(entries)
    return players[0], luck


class Showing(NamedTuple):
    wins: set
    rank: int
    figures: list


def showing_of(name="a", order=NAMES):
    board = leaderboard([*map(Path, order)])
    (standing,) = (row for row in board.ranking if row.folder == name)
    wins = {("result", loser) for loser in standing.better_than}
    for pair in board.comparisons:
        if pair.tokens and (name, pair.tokens.verdict) == (pair.candidate, "better"):
            wins.add(("tokens", pair.baseline))
        if pair.tokens and (name, pair.tokens.verdict) == (pair.baseline, "worse"):
            wins.add(("tokens", pair.candidate))
    needed = standing.tokens_needed or float("inf")
    return Showing(wins, standing.rank, [standing.result.mean, -needed])


HARMS = {
    "wrong": lambda entry: entry._replace(outcome="wrong"),
    "dearer": lambda entry: entry._replace(tokens=20 * entry.tokens),
    "withheld": lambda entry: entry._replace(tokens=None),
    "error": lambda entry: entry._replace(outcome="error"),
    "unfinished": lambda entry: entry._replace(outcome="unfinished"),
}


@pytest.mark.parametrize("task_name", SIZES)
def test_doing_worse_never_wins_a_verdict_or_a_place(task_name):
    wins_lost = 0
    for seed in range(CONTESTS):
        entries, luck = contest(task_name, seed)
        before = showing_of()
        answered = [n for n, entry in enumerate(entries) if entry.outcome in ("right", "wrong")]
        for harm, harmed in HARMS.items():
            places = luck.sample(answered, luck.choice([1, 2, 5]))
            if luck.random() < 0.5:  # as a player would that hid its failures
                places = [n for n in answered if entries[n].outcome == "wrong"][:5] or places
            store(task_name, "a", [harmed(e) if n in places else e for n, e in enumerate(entries)])
            after = showing_of()
            assert after.wins <= before.wins, (seed, harm)
            wins_lost += len(before.wins - after.wins)
            is_missing = harm in ("error", "unfinished")
            assert after.rank >= before.rank, (seed, harm)
            if not is_missing:
                assert all(map(float.__le__, after.figures, before.figures)), (seed, harm)
    assert wins_lost, "the contests are too one-sided to show anything"


@pytest.mark.parametrize("task_name", SIZES)
def test_the_order_of_the_folders_changes_nothing(task_name):
    for seed in range(CONTESTS // 2):
        contest(task_name, seed)
        forward, backward = (leaderboard([*map(Path, order)]) for order in (NAMES, NAMES[::-1]))
        assert forward.ranking == backward.ranking and forward.names == backward.names
        for pair, mirrored in zip(forward.comparisons, backward.comparisons[::-1], strict=True):
            assert pair.difference.low == pytest.approx(-mirrored.difference.high)
            assert pair.difference.mean == pytest.approx(-mirrored.difference.mean)


@pytest.mark.parametrize("task_name", SIZES)
@pytest.mark.parametrize(
    ("gap", "verdict"),
    [("unasked", "better"), ("error", "cannot tell"), ("unfinished", "cannot tell")],
)
def test_only_samples_that_were_begun_count_against_a_verdict(task_name, gap, verdict):
    store(task_name, "a", [Entry("right", 1)] * 8 + [Entry(gap, 1)] * 4)
    store(task_name, "b", [Entry("wrong", 1)] * 8 + [Entry("right", 1)] * 4)
    board = leaderboard([Path("b"), Path("a")])
    assert board.comparisons[0].verdict == verdict


@pytest.mark.parametrize("task_name", SIZES)
def test_a_folders_interval_takes_in_its_missing_answers_at_their_worst(task_name):
    for name, last in (("whole", "wrong"), ("broken", "error")):
        store(task_name, name, [Entry("right", 1)] * 7 + [Entry(last, 1)] * 5)
    whole, broken = (
        folder.summary.as_dict()[TASKS[task_name].ranking.key]
        for folder in leaderboard([Path("whole"), Path("broken")]).folders
    )
    assert (
        broken["low"] <= whole.get("mean", whole.get("pushes")) and broken["high"] >= whole["high"]
    )
