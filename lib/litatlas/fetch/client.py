"""HTTP requests, one at a time, paced and retried."""

import os
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Self
from urllib.parse import urlsplit

import requests
import urllib3

from litatlas.errors import InputError

PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further attempt
LONGEST_PAUSE = 300  # whatever a Retry-After header asks for
TIMEOUTS = (15, 120)  # seconds to connect, and of silence afterwards


class FetchError(Exception):
    """The server or the network failed. Shown as one message; running again resumes."""


class BadResponse(Exception):
    """An answer that may well be right the next time."""

    def __init__(self, cause: str, pause: int = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Client:
    """Talks to the address in an environment variable, or its default. `secret` appears in no message."""

    def __init__(self, variable: str, default_url: str, interval: float = 0, secret: str = "") -> None:
        self._url = (os.environ.get(variable) or default_url).rstrip("/")
        address = urlsplit(self._url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InputError(f"{variable} must be an http:// or https:// address")
        self._host, self._interval, self._secret = address.hostname, interval, secret
        self._next_request = 0.0
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"litatlas/{version('litatlas')}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def retried[Result](self, what: str, attempt: Callable[[], Result]) -> Result:
        """Repeat a whole attempt, so that a body that breaks off or fails its check is retried too."""
        for pause in (*PAUSES, None):
            try:
                return attempt()
            except (BadResponse, requests.RequestException, urllib3.exceptions.HTTPError) as error:
                cause = self.quoted(str(error))
                if pause is not None:
                    time.sleep(min(max(pause, getattr(error, "pause", 0)), LONGEST_PAUSE))
        raise FetchError(
            f"Could not get {what} from {self._host} in {len(PAUSES) + 1} attempts: {cause}. "
            "Run the same command again to resume."
        )

    def get(self, path: str, first_byte: int = 0) -> requests.Response:
        """The response with its body unread. Status 416 means that nothing follows `first_byte`."""
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={first_byte}-"} if first_byte else {})
        response = self._session.get(f"{self._url}/{path}", headers=headers, stream=True, timeout=TIMEOUTS)
        return response if first_byte and response.status_code == 416 else self._checked(path, response)

    def post(self, path: str, form: Mapping[str, str]) -> bytes:
        """A form keeps the API key out of addresses, and so out of logs. No redirect may carry it off."""
        time.sleep(max(0, self._next_request - time.monotonic()))
        try:
            response = self._session.post(
                f"{self._url}/{path}", form, timeout=TIMEOUTS, allow_redirects=False
            )
        finally:
            # Counted from the answer, so that no delay on the way can bunch requests up at the server.
            self._next_request = time.monotonic() + self._interval
        return self._checked(path, response).content

    def quoted(self, text: str) -> str:
        """Someone else's words, fit for a message. NCBI's errors repeat the API key."""
        hidden = text.replace(self._secret, "[API key]") if self._secret else text
        return " ".join(hidden.split())[:300]

    def _checked(self, path: str, response: requests.Response) -> requests.Response:
        status = response.status_code
        if status in (200, 206):
            return response
        with response:
            cause = f"HTTP {status} {self.quoted(response.text)}".strip()
        if status in (400, 401, 403) and "API key" in response.text:
            raise InputError(f"NCBI refused the key in NCBI_API_KEY: {cause}")
        # E-utilities also answer 400 when their own back end times out.
        if status in (400, 408, 429) or status >= 500:
            asked = response.headers.get("Retry-After", "")
            raise BadResponse(cause, int(asked) if asked.isdecimal() else 0)
        raise FetchError(f"Could not get {path} from {self._host}: {cause}")
