"""Sends requests to one GitHub host as GitHub asks: one at a time, with ETags, and never while rate-limited."""

import math
from collections.abc import Mapping
from http import HTTPStatus

import anyio

from herdsman.adapters.github.gh import GitHubError, Request, Response, logged_out, send
from herdsman.model.clock import now
from herdsman.model.fixed_limits import MIB
from herdsman.model.json_text import object_in
from herdsman.model.text import truncate

_CACHE_SIZE = 2000
_CACHE_LENGTH = 64 * MIB
_RESERVED_SHARE = 0.1  # of the hourly limit, left for the person's other programs
_SHORTEST_WAIT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600
_BETWEEN_WRITES_SECONDS = 1


class Api:
    def __init__(self) -> None:
        self._lock = anyio.Lock()
        self._cache: dict[str, Response] = {}  # by path, least recently used first
        self._refusals = 0  # how many requests in a row a rate limit has refused
        self._blocked_until = self._scarce_until = self._next_write = -math.inf

    @property
    def has_requests_to_spare(self) -> bool:
        """Whether enough of the rate limit is left for requests that could wait, such as polls."""
        return anyio.current_time() >= max(self._blocked_until, self._scarce_until)

    async def ask(self, request: Request, environment: Mapping[str, str], *, cached: bool = False) -> str:
        """Send a request and return the response's body, or raise `GitHubError`.

        A `cached` request is repeated with its ETag, which does not count against the limit while nothing changes.
        """
        async with self._lock:
            if anyio.current_time() < self._blocked_until:
                raise self._rate_limited(request)
            if request.body:
                await anyio.sleep_until(self._next_write)
                self._next_write = anyio.current_time() + _BETWEEN_WRITES_SECONDS
            known = self._cache.get(request.path) if cached else None
            response = await send(request, environment, known.headers["etag"] if known else None)
            if self._note_limits(response):
                raise self._rate_limited(request)
            if known and response.status == HTTPStatus.NOT_MODIFIED:
                response = known
            if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                raise _refusal(request, response)
            if cached and "etag" in response.headers:
                self._store(request.path, response)
            return response.text

    def _store(self, path: str, response: Response) -> None:
        self._cache.pop(path, None)
        self._cache[path] = response
        while len(self._cache) > _CACHE_SIZE or sum(len(each.text) for each in self._cache.values()) > _CACHE_LENGTH:
            del self._cache[next(iter(self._cache))]

    def _note_limits(self, response: Response) -> bool:
        """Record the response's rate-limit headers, and return whether a limit refused the request."""
        limit, remaining, reset, retry_after = (
            int(value) if (value := response.headers.get(name, "")).isdecimal() else None
            for name in ("x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset", "retry-after")
        )
        until_reset = (reset or 0) - now()
        if limit and remaining is not None and remaining < limit * _RESERVED_SHARE:
            self._scarce_until = _deadline_in(until_reset)
        is_limited = response.status == HTTPStatus.TOO_MANY_REQUESTS or (
            response.status == HTTPStatus.FORBIDDEN
            and bool(retry_after or remaining == 0 or "rate limit" in response.text)
        )
        if is_limited:
            backoff = _SHORTEST_WAIT_SECONDS * 2 ** min(self._refusals, 10)
            self._blocked_until = _deadline_in(retry_after or (until_reset if remaining == 0 else backoff))
        self._refusals = self._refusals + 1 if is_limited else 0
        return is_limited

    def _rate_limited(self, request: Request) -> GitHubError:
        minutes = math.ceil((self._blocked_until - anyio.current_time()) / 60)
        return GitHubError(f"The rate limit of {request.host} is reached. It takes requests again in {minutes} min.")


def _deadline_in(seconds: float) -> float:
    """Return the time at which a wait ends. The wait is clamped, as this machine's clock may differ from GitHub's."""
    return anyio.current_time() + min(max(seconds, _SHORTEST_WAIT_SECONDS), _LONGEST_WAIT_SECONDS)


def _refusal(request: Request, response: Response) -> GitHubError:
    if response.status == HTTPStatus.UNAUTHORIZED:
        return logged_out(request.host)
    body = object_in(response.text) or {}
    errors = body.get("errors")
    details = (
        each.get("message") or f"{each.get('field')} is {each.get('code')}" if isinstance(each, dict) else each
        for each in (errors if isinstance(errors, list) else ())
    )
    reason = truncate(": ".join(map(str, [body.get("message", "no reason"), *details])), 500)
    message = (
        f"{request.host} answered {request.method} {request.path.partition('?')[0]} with {response.status}, {reason}."
    )
    if response.status == HTTPStatus.FORBIDDEN and (needed := response.headers.get("x-accepted-github-permissions")):
        message += f" It asks for the permission {needed}."
    if response.status == HTTPStatus.NOT_FOUND:
        message += " It says that too of what the login may not see: see `gh auth status`."
    return GitHubError(message, response.status if response.status < HTTPStatus.INTERNAL_SERVER_ERROR else None)
