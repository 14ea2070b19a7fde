"""Asks a running hub."""

import errno
import http.client
import json
import os
from collections.abc import Iterator
from contextlib import closing

from herdsman.home import Address, Home
from herdsman.model.answers import Answer
from herdsman.model.errors import Code, HerdsmanError

_PROOF_OF_LIFE_SECONDS = 5
_NO_NETWORK = (errno.EPERM, errno.EACCES, errno.ENETUNREACH)


class RefusalError(HerdsmanError):
    """An error that a hub answered with."""

    def __init__(self, answer: Answer) -> None:
        # A newer hub may have a code that this version lacks, and its message still says what to do.
        code = next((known for known in Code if known == answer["error"]["code"]), Code.UNAVAILABLE)
        super().__init__(code, answer["error"]["message"])
        self.hub = answer["hub"]
        self.missing_harness: str | None = answer["error"].get("install")


class HubGoneError(HerdsmanError):
    def __init__(self) -> None:
        super().__init__(
            Code.UNAVAILABLE,
            "The hub went away before it answered. Whatever it had accepted is stored: see `herdsman status`.",
        )


class NoLoopbackError(HerdsmanError):
    def __init__(self, cause: OSError) -> None:
        super().__init__(
            Code.UNAVAILABLE,
            f"This process cannot connect to loopback, where the hub listens ({cause}). A sandbox with no network, "
            "such as Codex's, does that. Call the tool over MCP, or ask to run this outside the sandbox.",
        )


def open_link(port: int, timeout: float | None = None) -> http.client.HTTPConnection:
    """Connect to the hub, never through a proxy. `ConnectionError` means that none listens there now."""
    link = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    try:
        link.connect()
    except OSError as error:
        # A sandbox with a loopback of its own refuses just as a hub that is restarting does.
        if error.errno in _NO_NETWORK or os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
            raise NoLoopbackError(error) from error
        raise
    return link


def credentials(token: str) -> dict[str, bytes]:
    return {"Authorization": b"Bearer " + token.encode("unicode_escape")}


def events_in(stream: http.client.HTTPResponse) -> Iterator[Answer]:
    """The JSON of each server-sent event that has any."""
    return (json.loads(line[5:]) for line in stream if line.startswith(b"data:") and line[5:].strip())


class Connection:
    def __init__(self, address: Address, token: str | None = None) -> None:
        """Speak with a session's `token`, else as the person."""
        self.address = address
        self._token = token or address.token

    def ask(self, command: str, /, **arguments: object) -> Answer:
        """Run one of the hub's commands, and raise its error if it has one."""
        return self._post(command, arguments, timeout=None)

    def hub_status(self) -> Answer:
        return self._post("hub_status", {}, _PROOF_OF_LIFE_SECONDS)

    def _post(self, command: str, arguments: dict[str, object], timeout: float | None) -> Answer:
        headers = credentials(self._token) | {"Herdsman-Pid": b"%d" % os.getpid()}
        try:
            with closing(open_link(self.address.port, timeout)) as link:
                link.request("POST", f"/api/{command}", json.dumps(arguments).encode(), headers)
                answer: Answer = json.load(link.getresponse())
        except (OSError, http.client.HTTPException) as error:
            raise HubGoneError from error
        except ValueError as error:
            raise HerdsmanError(Code.UNAVAILABLE, "The hub failed to answer. See hub.log in its home.") from error
        if "error" in answer:
            raise RefusalError(answer)
        return answer


def running_hub(home: Home) -> Answer | None:
    """The status of the home's hub, if there is one that answers."""
    # The lock comes first: another program may have the old port, and must not be sent the token.
    if not home.is_held() or not (address := home.read_address()):
        return None
    try:
        status = Connection(address).hub_status()
    except NoLoopbackError:  # the hub may well run
        raise
    except HerdsmanError:
        return None
    return status if status["running"] else None
