"""The wheel, the manifest, and the platform's own checks as far as they run without Docker."""

import json
import os
import re
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pytest

import sokoban_ladder
from tests.support.data import ROOT, read_json
from tests.support.docker_image import IS_ROOT, POOL_UID, build_image, docker_for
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
    assert made == TEMPLATE.read_text(), "run `make docs`"


@pytest.fixture
def package():
    certifier = pytest.importorskip("coworld.certifier", reason="coworld needs Python 3.11 or 3.12")
    manifest = json.loads(TEMPLATE.read_text().replace("{{SOKOBAN_IMAGE}}", "sokoban-ladder"))
    manifest["game"]["version"] = "0.1.0"
    Path("coworld_manifest.json").write_text(json.dumps(manifest))
    return certifier.load_coworld_package(
        Path("coworld_manifest.json"), require_certification_tags=True
    )


def test_the_configs_fit_both_the_schema_and_the_server(package):
    from coworld.manifest_validation import game_config_with_overwritten_named_players
    from coworld.schema_validation import validate_json_schema

    from sokoban_ladder.server.hosted_config import parse_config

    validate_json_schema(LEAGUE_CONFIG, package.config_schema)
    for variant in package.manifest.variants:
        config = game_config_with_overwritten_named_players(
            variant.game_config, ["A name"], package.config_schema
        )
        parsed = parse_config(json.dumps(config | {"tokens": [TOKEN]}).encode())
        assert (parsed.game().variant, parsed.players[0].name) == (variant.id, "A name")


@pytest.fixture(scope="module")
def open_folder():
    """Pytest's own folders are closed to other uids."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def image(open_folder):
    build_image(open_folder / "image")
    return open_folder / "image"


@pytest.mark.parametrize("runtime", ["local", "pool"])
def test_the_platforms_runner_certifies_the_image(
    package, image, open_folder, monkeypatch, runtime
):
    """The local runner's folder is the host user's alone; the pool runs as a uid of its own."""
    from coworld import certifier
    from coworld.runner import runner

    image_user = re.search(r"^USER (\d+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    uid, owner = (
        (POOL_UID, POOL_UID) if runtime == "pool" else (image_user and int(image_user[1]), 4242)
    )
    artifacts = runner.EpisodeArtifacts.create(Path(mkdtemp(dir=open_folder)))
    if IS_ROOT:
        os.chown(artifacts.workspace, owner, owner)
    elif runtime == "pool":
        pytest.skip("only root can change its uid")
    for name, value in docker_for(image, uid if IS_ROOT else None).items():
        monkeypatch.setenv(name, value)

    job = certifier.build_manifest_episode_job_spec(package)
    job.game_config["gameOverTicks"] = 24
    runner.run_coworld_episode(
        job, artifacts, timeout_seconds=90, verify_replay=True, require_websocket_pong=True
    )
    certifier.validate_players_ran(package, artifacts)
    assert certifier.load_results(package, artifacts)["scores"] == [2_170_275]
    assert read_json(artifacts.replay_path)["presentation"]
    assert "Compiling" not in artifacts.game_stderr_path.read_text()


def test_a_declared_failure_fits_the_contract(package, serve):
    from coworld.runner.io import GamePlayerFailure

    game = serve()
    finish(game.player(PLAYER_PROMPT="no endpoint and no key"))
    assert GamePlayerFailure(**game.failure()).kind == "episode_inconclusive"


def test_no_two_modules_give_one_name_to_different_types():
    homes = defaultdict(list)
    for file in Path(sokoban_ladder.__file__).parent.rglob("*.py"):
        for found in re.finditer(
            r"^class ([A-Z]\w+)|^([A-Z][a-z]\w+)\b[^\n(]* = (?!TypeVar)",
            file.read_text(),
            re.MULTILINE,
        ):
            homes[found[1] or found[2]].append(file.name)
    assert len(homes) > 200
    assert {name: files for name, files in homes.items() if files[1:]} == {}


def test_a_source_file_is_found_by_its_name():
    """A command's file is named after the command, and may share that name."""
    package = Path(sokoban_ladder.__file__).parent
    files = [file for file in package.rglob("[!_]*.py") if file.parent.name != "cli"]
    names = Counter(file.name for file in files)
    assert len(names) > 200
    assert [name for name, count in names.items() if count > 1] == []
