"""The wheel, the manifest, and the platform's own checks as far as they run without Docker."""

import asyncio
import json
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.data import ROOT, read_json
from tests.support.hosting import LEAGUE_CONFIG, TOKEN
from tests.support.processes import finish, start

PYTHON = Path(sys.executable).name
TEMPLATE = ROOT / "coworld_manifest_template.json"


def test_the_wheel_runs_from_a_folder_that_cannot_hold_a_cache(tmp_path):
    finish(
        start("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, program=PYTHON, cwd=ROOT)
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    Path("site/sokoban_ladder/search/__pycache__").touch()  # unwritable even for root
    env = {
        "PYTHONPATH": "site",
        "HOME": tmp_path,
        "XDG_CACHE_HOME": tmp_path,
        "NUMBA_CACHE_DIR": "",
    }
    for first in (True, False):
        run = finish(start("-m", "sokoban_ladder", "run", "--seed", 42, program=PYTHON, env=env))
        assert "2,170,275" in run.out and ("Compiling" in run.err) == first


def test_the_manifest_template_is_up_to_date():
    made = finish(start(ROOT / "tools" / "make_manifest.py", program=PYTHON)).out
    assert made == TEMPLATE.read_text(), "run `make manifest`"


@pytest.fixture
def package():
    certifier = pytest.importorskip("coworld.certifier", reason="coworld needs Python 3.11 or 3.12")
    manifest = json.loads(TEMPLATE.read_text().replace("{{SOKOBAN_IMAGE}}", "coworld-sokoban"))
    manifest["game"]["version"] = "0.1.0"
    Path("coworld_manifest.json").write_text(json.dumps(manifest))
    return certifier.load_coworld_package(
        Path("coworld_manifest.json"), require_certification_tags=True
    )


def test_the_configs_fit_both_the_schema_and_the_server(package):
    from coworld.manifest_validation import game_config_with_overwritten_named_players
    from coworld.schema_validation import validate_json_schema

    from sokoban_ladder.server.config import parse_config

    validate_json_schema(LEAGUE_CONFIG, package.config_schema)
    for variant in package.manifest.variants:
        config = game_config_with_overwritten_named_players(
            variant.game_config, ["A name"], package.config_schema
        )
        parsed = parse_config(json.dumps(config | {"tokens": [TOKEN]}).encode())
        assert (parsed.game().variant, parsed.players[0].name) == (variant.id, "A name")


def test_the_certification_episode(package, serve):
    from coworld import certifier
    from coworld.runner import runner

    game = serve(package.manifest.certification.game_config | {"tokens": [TOKEN]}, ready=False)
    artifacts = runner.EpisodeArtifacts.create(game.folder)
    runner._wait_for_health(game.port, game.process, artifacts.game_stderr_path, timeout_seconds=90)
    runner._require_http_ok(runner._player_client_url(game.port, 0, TOKEN))
    runner._require_http_ok(f"{game.http}/client/global")
    asyncio.run(runner._require_bad_player_rejected(game.seat_url + "x"))
    players = []

    def start_player():
        players.append(game.player(**package.manifest.player[0].env))

    probe = runner._require_global_message(
        f"{game.ws}/global", timeout_seconds=30, on_connected=start_player, require_pong=True
    )
    asyncio.run(probe)
    artifacts.policy_log_path(0).write_text(finish(players[0]).err)
    artifacts.game_stdout_path.write_text(finish(game.process).out)

    certifier.validate_players_ran(package, artifacts)
    assert certifier.load_results(package, artifacts)["scores"] == [2_170_275]
    assert read_json(artifacts.replay_path)["presentation"]


def test_a_declared_failure_fits_the_contract(package, serve):
    from coworld.runner.io import GamePlayerFailure

    game = serve()
    finish(game.player(PLAYER_PROMPT="no endpoint and no key"))
    assert GamePlayerFailure(**game.failure()).kind == "episode_inconclusive"
