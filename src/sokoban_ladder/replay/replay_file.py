"""This module opens a replay file, in our format or the league's, compressed or not."""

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
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class OpenedReplay(NamedTuple):
    """An `OpenedReplay` holds a replay from a file, and the episode that playing it again gave."""

    replay: Replay
    episode: Episode


class _Header(BaseModel):
    """A `_Header` holds a JSON file's `format` and `version`, to check that it is a replay."""

    format: object = None
    version: object = None


def open_replay(path: Path) -> OpenedReplay:
    """Read a replay file, play it again, and return both the replay and the episode.

    Raise InputError if the file is damaged, or if playing it gives any state or result other than
    the recorded one.
    """
    data = read_bytes(path, MAX_REPLAY_BYTES)
    try:
        replay = parse_replay(data)
        return OpenedReplay(replay, play_back(replay))
    except InputError as error:
        raise type(error)(f"{name_of(path)}: {error}") from error


def parse_replay(data: bytes) -> Replay:
    """Parse the bytes of a replay file, and return the replay without playing it.

    Raise InputError if the bytes are not a valid replay.
    """
    if data.startswith(_GZIP) or _is_zlib(data):
        data = _unpack(data)
    if data.startswith(MAGIC):
        return read_league_replay(data)
    data = data.removeprefix(_BYTE_ORDER_MARK)
    if data.lstrip()[:9].lower() == b"<!doctype":
        raise InputError("this is a web page, not a replay; give the replay.json beside it")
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
    """Return whether the data starts with a valid zlib header (RFC 1950)."""
    header = int.from_bytes(data[:2])
    return header & 0x8F00 == 0x0800 and header % 31 == 0


def _unpack(data: bytes) -> bytes:
    """Return gzip or zlib data decompressed. Raise InputError if it is damaged or too large."""
    try:
        if data.startswith(_GZIP):
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_REPLAY_BYTES + 1)
        else:
            unpacked = zlib.decompressobj().decompress(data, MAX_REPLAY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("the compressed data is cut short or damaged") from error
    if len(unpacked) > MAX_REPLAY_BYTES:
        raise InputError(f"unpacked, the replay is over the limit of {MAX_REPLAY_BYTES // MB} MB")
    return unpacked
