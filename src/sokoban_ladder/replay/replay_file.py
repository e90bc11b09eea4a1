"""Open a replay file: ours or the league's, compressed or not."""

import gzip
import io
import zlib
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_bytes
from sokoban_ladder.common.record import first_problem
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.replay.format import FORMAT, VERSION, Replay
from sokoban_ladder.replay.league_replay import MAGIC, read_league_replay
from sokoban_ladder.replay.playback import play_back

MAX_REPLAY_BYTES = 16 * MB
_GZIP = b"\x1f\x8b"


class Opened(NamedTuple):
    replay: Replay
    episode: Episode


class _Header(BaseModel):
    format: object = None
    version: object = None


def open_replay(path: Path) -> Opened:
    """The replay, and its episode played again with every hash and result checked."""
    data = read_bytes(path, MAX_REPLAY_BYTES)
    try:
        replay = parse_replay(data)
        return Opened(replay, play_back(replay))
    except InputError as error:
        raise type(error)(f"{name_of(path)}: {error}") from error


def parse_replay(data: bytes) -> Replay:
    if data.startswith(_GZIP) or _is_zlib(data):
        data = _unpack(data)
    if data.startswith(MAGIC):
        return read_league_replay(data)
    data = data.removeprefix(b"\xef\xbb\xbf")
    if data.lstrip()[:9].lower() == b"<!doctype":
        raise InputError("a page, which a browser opens; give the replay.json beside it")
    try:
        header = _Header.model_validate_json(data)
        if header.format != FORMAT:
            raise InputError("not a replay; give the replay.json of a run, or a league replay")
        if isinstance(header.version, int) and header.version > VERSION:
            raise InputError(
                f"replay version {header.version} is newer than this release reads ({VERSION});"
                " upgrade sokoban-ladder"
            )
        return Replay.model_validate_json(data)
    except ValidationError as error:
        raise InputError(f"damaged, or not a replay ({first_problem(error)})") from error


def _is_zlib(data: bytes) -> bool:
    header = int.from_bytes(data[:2])
    return header & 0x8F00 == 0x0800 and header % 31 == 0


def _unpack(data: bytes) -> bytes:
    try:
        if data.startswith(_GZIP):
            plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_REPLAY_BYTES + 1)
        else:
            plain = zlib.decompressobj().decompress(data, MAX_REPLAY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("the compressed data is cut short or damaged") from error
    if len(plain) > MAX_REPLAY_BYTES:
        raise InputError(f"unpacked, the replay is over the limit of {MAX_REPLAY_BYTES // MB} MB")
    return plain
