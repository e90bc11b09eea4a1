"""This module starts a real Ray cluster that stays on loopback."""

import secrets
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.processes import NOWHERE, free_port, start, wait_until


@contextmanager
def local_ray():
    """Yields its address, and the environment that its clients need."""
    with TemporaryDirectory(prefix="ray") as home:
        # Without this file Ray asks the clouds' metadata addresses where it runs, even with usage
        # statistics off. The proxy is a second guard.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        env = {
            "HOME": home,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": 0,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0,  # on any system, keeps to 127.0.0.1
            "RAY_worker_niceness": 0,  # at Ray's default of 15, other tests starve its workers
            "http_proxy": NOWHERE,
            "https_proxy": NOWHERE,
            "no_proxy": "127.0.0.1,localhost",
        }
        port = free_port()
        head = start(
            *("start", "--head", "--block", "--node-ip-address=127.0.0.1", f"--port={port}"),
            *("--include-dashboard=false", "--disable-usage-stats", "--num-cpus=2", "--num-gpus=0"),
            "--object-store-memory=100000000",
            program="ray",
            env=env | {"PYTHONUNBUFFERED": 1},
            cwd=home,
        )
        try:
            wait_until(lambda: "Ray runtime started" in head.stdout.readline() or head.poll())
            assert head.poll() is None, head.communicate()
            yield f"127.0.0.1:{port}", env
        finally:
            head.terminate()
            head.communicate(timeout=60)
