"""This module lays out the Docker image's files in a folder, as the Dockerfile's steps do."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.processes import NOWHERE, free_port

IS_ROOT = os.getuid() == 0
POOL_UID = 65532
_ENV = {"ANTHROPIC_BASE_URL": NOWHERE, "OPENAI_BASE_URL": NOWHERE}
_LIBRARIES = sysconfig.get_path("purelib")


def _python_for_everyone():
    """An interpreter that another uid can run, with our libraries."""
    probe = f"import os; os.listdir({_LIBRARIES!r})"
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python, "-c", probe], check=True, user=POOL_UID if IS_ROOT else None)
            return python
    pytest.skip("no other uid can run this Python")


def _script(path, command):
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)


def build_image(root):
    """A copy of the source stands for `pip install`. Afterwards nothing in it can be written."""
    home = root / "opt" / "sokoban"
    shutil.copytree(ROOT / "src", home / "site", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in (home / "bin", root / "bin"):
        folder.mkdir()
    python = f"env PYTHONPATH={home / 'site'}:{_LIBRARIES} {_python_for_everyone()}"
    _script(home / "bin" / "python", python)
    _script(
        root / "bin" / "sokoban-player",
        f"{python} -c 'import sokoban_ladder.player as it; it.main()'",
    )
    (root / "bin" / "sokoban").symlink_to(
        shutil.copy(ROOT / "tools" / "image_launcher.sh", home / "bin")
    )

    dockerfile = (ROOT / "Dockerfile").read_text()
    steps = dockerfile[dockerfile.index("/bin/sokoban run") :].partition("\n\n")[0]
    steps = steps.replace("/bin/sokoban", "bin/sokoban").replace("/opt/", "opt/")
    subprocess.run(f"{steps} && chmod -R a+rX,a-w .", shell=True, check=True, cwd=root, env=_ENV)


def docker_for(root, uid):
    """The variables that put a stand-in `docker` on the path, which runs that image as `uid`."""
    folder = Path("docker").absolute()
    folder.mkdir()
    _script(folder / "docker", f"{sys.executable} {Path(__file__).with_name('docker_stand_in.py')}")
    settings = {"root": str(root), "uid": uid, "env": _ENV, "port": free_port()}
    (folder / "settings.json").write_text(json.dumps(settings))
    return {"PATH": f"{folder}:{os.environ['PATH']}", "STAND_IN": str(folder / "settings.json")}
