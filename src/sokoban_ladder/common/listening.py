"""This module opens a server's socket, and gives the server's URL."""

import os
import socket

from sokoban_ladder.common.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens on the host and port, or raise InputError with the reason."""
    if not 0 <= port < 1 << 16:
        raise InputError(f"a port must be from 0 to 65535, not {port}")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"cannot listen on {host}:{port}: {reason}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(host: str, port: int) -> str:
    """Return the URL of a server that listens on `host` and `port`.

    If `host` means every address, as "0.0.0.0" does, the URL has this machine's name instead.
    """
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    if ":" in name:  # an IPv6 address
        name = f"[{name}]"
    return f"http://{name}:{port}"
