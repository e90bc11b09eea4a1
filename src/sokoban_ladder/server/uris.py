"""This module reads and writes the places that the `COGAME_*_URI` variables name."""

import os
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx2
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole

MAX_CONFIG_BYTES = MB
_HTTP_SECONDS = 10


class ArtifactUri(NamedTuple):
    """An `ArtifactUri` is the location of an input or output file, from an environment variable.

    It is a path, a `file:` URI or an HTTP URI. Error messages name the variable and never quote an
    HTTP URI, which may hold a secret signature.
    """

    variable: str
    uri: str

    @classmethod
    def from_variable(cls, variable: str) -> Self | None:
        """Return the file location in the named environment variable, or None if it is unset."""
        uri = os.environ.get(variable)
        if uri and "://" in uri and not uri.startswith(("file:", "http://", "https://")):
            raise InputError(f"{variable} must be a path, a file: URI or an HTTP URI")
        return cls(variable, uri) if uri else None

    @property
    def path(self) -> Path | None:
        """Return the local path, or None for an HTTP URI."""
        if self.uri.startswith(("http://", "https://")):
            return None
        is_uri = self.uri.startswith("file:")
        return Path(url2pathname(urlsplit(self.uri).path) if is_uri else self.uri)

    def read(self) -> bytes:
        """Return the content, or raise InputError if it is too large or cannot be read."""
        try:
            if self.path:
                return read_bytes(self.path, MAX_CONFIG_BYTES)
            return _request("GET", self.uri)
        except (InputError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise InputError(f"{self.variable}: {_describe(error)}") from None

    def require_writable(self) -> None:
        """Raise InputError if this location's file cannot be written. Create its folder if need be.

        An HTTP URI is not checked, because its server would take a trial upload for the real one.
        """
        if (path := self.path) is None:
            return
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{self.variable}: {path} is a folder or a device")
            folder = Path(os.path.realpath(path)).parent
            if not folder.exists():
                folder.mkdir(parents=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(f"{self.variable}: cannot write {path}: {error.strerror}") from None

    def write(self, content: str) -> None:
        """Write the file or upload the content, and raise InputError if that fails."""
        try:
            if self.path:
                write_whole(self.path, content, replace=True)
            else:
                method = os.environ.get(self.variable.removesuffix("URI") + "METHOD", "PUT")
                _request(method.upper(), self.uri, content)
        except (InputError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise InputError(f"{self.variable}: {_describe(error)}") from None


def _is_temporary(error: BaseException) -> bool:
    """Return whether a request that failed with this error is worth resending."""
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.status_code == 429 or error.response.is_server_error
    return isinstance(error, httpx2.TransportError)


@retry(
    retry=retry_if_exception(_is_temporary),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.5),
    reraise=True,
)
def _request(method: str, uri: str, content: str | None = None) -> bytes:
    """Return the body of the response to a request, which is sent up to three times."""
    headers = {"Content-Type": "application/json"} if content else {}
    with httpx2.stream(
        method,
        uri,
        content=content,
        headers=headers,
        timeout=_HTTP_SECONDS,
        follow_redirects=not content,
    ) as response:
        body = b""
        for chunk in response.raise_for_status().iter_bytes():
            body += chunk
            if len(body) > MAX_CONFIG_BYTES:
                raise InputError(f"the answer is over the limit of {MAX_CONFIG_BYTES // MB} MB")
        return body


def _describe(error: Exception) -> str:
    """Return a message for a failed download or upload, without the possibly secret HTTP URI."""
    if isinstance(error, httpx2.HTTPStatusError):
        return f"the server answered HTTP {error.response.status_code}"
    return str(error) if isinstance(error, InputError) else f"no answer ({type(error).__name__})"
