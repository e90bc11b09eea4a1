"""This module finds the user's secrets, such as API keys, so that no file of ours stores one."""

import os
import re

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


def environment_secrets() -> list[str]:
    """Return the values of the environment variables whose names suggest a secret."""
    return [
        value
        for name, value in os.environ.items()
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
    ]
