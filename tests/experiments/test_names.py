"""A player has one name throughout a comparison, and zero is a value like any other."""

import json
import re
from html import unescape
from itertools import permutations
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, exam
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from tests.support.data import csv_rows, read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, like_pusher

OPENING = "Plan the whole level before you move, and check every push twice. "
LLAMA = "openai/meta-llama/Meta-Llama-3.1-{}B-Instruct"


@pytest.fixture
def play(provider):
    def played(out, model="openai/m", prompt="", puzzles=1, label=None, price=None, **settings):
        spec = ModelSpec(model, prompt, base_url=provider.url, **settings)
        exam(spec, puzzles=puzzles, out=out, label=label, price=price)
        return Path(out)

    return played


def names_of(*folders):
    """The names of some folders, which must be the same in every order."""
    first, *others = (leaderboard(order).names for order in permutations(folders))
    assert all(names == first for names in others)
    return [first[str(folder)] for folder in folders]


@pytest.mark.real_charts
def test_the_winner_has_one_name_in_the_table_the_charts_and_the_verdict(provider, play):
    provider.script = lambda _: Reply()
    loser = play("one", prompt=OPENING + "Start near.", puzzles=20)
    provider.script = like_pusher
    winner = play("two", prompt=OPENING + "Start far.", puzzles=20)
    name = "openai/m, prompt …Start far."
    assert names_of(winner, loser) == [name, name.replace("far", "near")]

    said = sokoban("compare", loser, winner, "--out", "c").out
    assert re.search(rf" 1 +{name} ", said) and f"“{name}” is better than" in said
    page = unescape(Path("c/report.html").read_text())
    assert re.search(r'href="#folder-\d"><bdi>(.*?)</bdi>', page)[1] == name
    assert (
        re.findall(r">(openai/m.*?)</text>", Path("c/report-files/ranking.svg").read_text())[0]
        == name
    )
    assert csv_rows("c/report-files/ranking.csv")[0]["name"] == name


def test_a_label_names_a_model(play):
    folders = play("a", effort="low", label="Hasty"), play("b", effort="high", label="Careful")
    assert names_of(*folders) == ["Hasty", "Careful"]
    assert re.search("Careful +high", sokoban("compare", *folders).out)


def test_long_models_keep_the_part_that_differs(play):
    folders = play("a", LLAMA.format(70)), play("b", LLAMA.format(8)), play("c", "openai/gpt-oss")
    assert names_of(*folders) == [
        "Meta-Llama-3.1-70B-Instruct",
        "Meta-Llama-3.1-8B-Instruct",
        "openai/gpt-oss",
    ]


def test_long_models_that_differ_only_in_their_provider_keep_it(play):
    elsewhere = LLAMA.format(70).replace("openai", "openai-responses")
    assert names_of(play("a", LLAMA.format(70)), play("b", elsewhere)) == [
        LLAMA.format(70),
        elsewhere,
    ]


def test_prompts_that_differ_in_two_places_all_have_their_own_names(play):
    prompts = [f"{first}. {OPENING}{last}." for first in ("Think", "Hurry") for last in "AB"]
    folders = [play(f"p{number}", prompt=prompt) for number, prompt in enumerate(prompts)]
    names = names_of(*folders)
    assert len(set(names)) == 4 and not any("(p" in name for name in names)


def test_twins_are_told_apart_by_their_folders(play):
    assert names_of(play("runs/a"), play("runs/b")) == ["openai/m (a)", "openai/m (b)"]


def test_a_temperature_of_zero_is_a_setting(provider, play):
    folders = play("unset"), play("zero", temperature=0)
    assert provider.calls[-1].body["temperature"] == 0
    assert names_of(*folders) == ["openai/m", "openai/m, temperature 0"]
    (effect,) = leaderboard(folders, by="temperature").effects
    assert (effect.baseline, effect.candidate) == ("unset", "0")
    with pytest.raises(InputError, match="differ in effort and in nothing else"):
        leaderboard([folders[0], play("both", temperature=0, effort="low")], by="effort")


def test_a_price_of_zero_is_a_price(play):
    said = sokoban(
        "compare", play("free", price="0,0"), play("paid", price="1,5"), "--out", "c"
    ).out
    assert "$0.00 " in said and "no dollars known" not in Path("c/report.html").read_text()
    assert read_json(Path("free/summary.json"))["dollars"] == 0


def test_a_blank_label_is_no_label(play):
    assert names_of(play("a", label="  "), play("b", "openai/other")) == [
        "openai/m",
        "openai/other",
    ]


def test_a_blank_model_is_refused():
    with pytest.raises(InputError, match="write anthropic/NAME"):
        ModelSpec("openai/ ")


def test_a_blank_model_in_a_file_is_named_after_the_file():
    lines = [{"board": "#####\n#@$.#\n#####", "reply": "R", "model": name} for name in (" ", "m")]
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, lines)))
    board = json.loads(sokoban("horizon", "--from", "answers.jsonl", "--out", "h", "--json").out)
    assert [row["name"] for row in board["ranking"]] == ["answers", "m"]
