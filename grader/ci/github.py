"""A small client for GitHub's REST API, with pagination and rate limit handling."""

import json
import os
import re
import time
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from grader.errors import InputError

_MAX_ATTEMPTS = 5
_MAX_DELAY = 600  # seconds; a waiting job is billed
_MAX_RESPONSE_BYTES = 50_000_000


class GitHubClient:
    def __init__(self) -> None:
        self._api_url = os.environ.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self._token = os.environ.get("GITHUB_TOKEN", "").strip()
        self._blocked_reason = ""  # if set, every request fails with this message
        if not re.fullmatch(r"[!-~]+", self._token):
            self._blocked_reason = "GITHUB_TOKEN is empty or invalid: set its secret under `env:`."

    def get_json(self, path: str) -> Any:
        return self._request_json("GET", self._api_url + path, None)[0]

    def send_json(self, method: str, path: str, **fields: str) -> Any:
        return self._request_json(method, self._api_url + path, json.dumps(fields).encode())[0]

    def list_items(self, path: str, key: str = "", **query: str) -> Iterator[Any]:
        """Yield the items of every page of `path`. `key` names the list in an object response."""
        url = f"{self._api_url}{path}?{urlencode(query | {'per_page': '100'})}"
        while True:
            page, headers = self._request_json("GET", url, None)
            yield from page[key] if key else page
            if not (link := re.search(r'<([^>]+)>; *rel="next"', headers.get("link", ""))):
                return
            url = link[1]
            if not url.startswith(f"{self._api_url}/"):
                raise InputError(f"The next page is at {url}, outside {self._api_url}.")

    def download_bytes(self, path: str, limit: int) -> bytes:
        return self._send_request(Request(self._api_url + path), limit)[0]

    def _request_json(self, method: str, url: str, body: bytes | None) -> tuple[Any, Message]:
        data, headers = self._send_request(Request(url, body, method=method), _MAX_RESPONSE_BYTES)
        try:
            return json.loads(data), headers
        except ValueError:
            raise InputError(f"The response to {method} {url} is not JSON.") from None

    def _send_request(self, request: Request, limit: int) -> tuple[bytes, Message]:
        method, url = request.get_method(), request.full_url
        if self._blocked_reason:
            raise InputError(self._blocked_reason)
        request.add_header("Accept", "application/vnd.github+json")
        request.add_header("Content-Type", "application/json")
        request.add_header("X-GitHub-Api-Version", "2022-11-28")
        # A download is redirected to a storage host, which must not get the token.
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        endpoint = f"{method} {url.removeprefix(self._api_url).partition('?')[0]}"
        for attempt in range(_MAX_ATTEMPTS):
            try:
                with urlopen(request, timeout=60) as response:
                    if len(data := response.read(limit + 1)) > limit:
                        raise InputError(f"The response to {endpoint} is over {limit // 10**6} MB.")
                    return data, response.headers
            except HTTPError as error:
                status, headers, message = error.code, error.headers, _read_error_message(error)
            except (OSError, HTTPException) as error:
                status, headers, message = 0, Message(), str(error)
            delay: float
            is_limited = status == 429 or (status == 403 and _is_rate_limit(headers, message))
            if is_limited:
                delay = _get_rate_limit_delay(headers, attempt)
                cause = f"GitHub's rate limit refused {endpoint}. Try again in {delay:.0f} s."
            elif 0 < status < 500:
                cause = _describe_client_error(status, headers)
                raise InputError(f"{cause}: {endpoint} gave {status}, {message}")
            else:
                delay = 2**attempt
                cause = f"GitHub failed on {endpoint}: {status or 'no response'}, {message}"
                if method == "POST":  # not idempotent: a retry could duplicate the comment
                    break
            if delay > _MAX_DELAY or attempt == _MAX_ATTEMPTS - 1:
                break
            time.sleep(delay)
        if is_limited:  # GitHub may ban a client that keeps sending requests
            self._blocked_reason = cause
        raise InputError(cause)


def _read_error_message(error: HTTPError) -> str:
    try:
        return str(json.loads(error.read(100_000))["message"])
    except (ValueError, LookupError, TypeError, OSError):
        return error.reason


def _is_rate_limit(headers: Message, message: str) -> bool:
    is_exhausted = headers["x-ratelimit-remaining"] == "0"
    return is_exhausted or "retry-after" in headers or "rate limit" in message.lower()


def _get_rate_limit_delay(headers: Message, attempt: int) -> float:
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdecimal():
        return int(retry_after)
    if headers["x-ratelimit-remaining"] == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return 60 * 2**attempt


def _describe_client_error(status: int, headers: Message) -> str:
    permissions = headers["x-accepted-github-permissions"]
    return {
        401: "The token is wrong or has expired",
        403: f"The token lacks a permission{f' ({permissions})' if permissions else ''}",
        404: "It does not exist, or the token may not see it",
    }.get(status, "GitHub refused")
