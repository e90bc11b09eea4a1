"""This script stands in for `docker` in Coworld's local runner. Its containers are processes.

`STAND_IN` is a JSON file: the image's `root` folder and `env`, and the `uid` to run as, if any.
Containers listen on loopback only, at its `port`.
"""

import json
import os
import re
import sys
import tarfile
from pathlib import Path

SETTINGS = Path(os.environ["STAND_IN"])
IMAGE = json.loads(SETTINGS.read_text())


def start(name):
    arguments = json.loads(SETTINGS.with_name(name).read_text())

    def given(flag):
        return [arguments[n + 1] for n, it in enumerate(arguments) if it == flag]

    variables = "\n".join(given("-e"))
    for host_folder, mount, _ in (it.split(":") for it in given("-v") if ":" in it):
        variables = variables.replace(f"file://{mount}/", f"file://{host_folder}/")
    variables = re.sub("ws://[^/]+", f"ws://127.0.0.1:{IMAGE['port']}", variables)
    env = IMAGE["env"] | dict(line.split("=", 1) for line in variables.splitlines())
    env |= {"COGAME_HOST": "127.0.0.1", "COGAME_PORT": str(IMAGE["port"])}
    program, _image, *rest = arguments[arguments.index("--entrypoint") + 1 :]
    os.chdir(IMAGE["root"])
    if uid := IMAGE["uid"]:
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
    os.execve(IMAGE["root"] + program, [IMAGE["root"] + program, *rest], env)


match sys.argv[1:]:
    case ["image", "inspect", _]:
        print('[{"Os": "linux", "Architecture": "amd64"}]')
    case ["create", *arguments]:
        name = arguments[arguments.index("--name") + 1]
        SETTINGS.with_name(name).write_text(json.dumps(arguments))
    case ["start", "--attach", name]:
        start(name)
    case ["port", *_]:
        print(f"127.0.0.1:{IMAGE['port']}")
    case ["cp", _, "-"]:
        tarfile.open(fileobj=sys.stdout.buffer, mode="w|").close()
    case ["inspect", *_]:
        sys.exit(1)
