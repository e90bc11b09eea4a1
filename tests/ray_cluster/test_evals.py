from collections import Counter
from pathlib import Path

import pytest

from tests.support.data import json_lines
from tests.support.eval_command import summary
from tests.support.processes import sokoban
from tests.support.ray_cluster import local_ray


def test_ray_gives_the_same_files():
    pytest.importorskip("ray")

    def files(folder):
        return Counter(
            (it.relative_to(folder), it.read_bytes())
            for it in Path(folder).rglob("*.*")
            if it.is_file()
        )

    with local_ray() as (address, env):
        for name, flags in (("here", ()), ("there", ("--ray", address))):
            summary("--seeds", "0..3", "--policy", "random", "--out", name, *flags, env=env)
            sokoban("dataset", "--seeds", "0..1", "--out", f"{name}/data.jsonl", *flags, env=env)
        stranger = env | {"RAY_AUTH_TOKEN": "wrong"}
        refused = sokoban(
            "eval", "--seeds", 0, "--out", "x", "--ray", address, env=stranger, status=2
        )
    assert "token" in refused.err
    assert files("here") == files("there") and json_lines(Path("there/data.jsonl").read_text())
    assert (
        "no cluster answers"
        in sokoban("eval", "--seeds", 0, "--out", "x", "--ray", "127.0.0.1:9", status=2).err
    )
