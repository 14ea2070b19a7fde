"""Runs the person's commands on a hub that is running."""

from __future__ import annotations

import json
import os
from contextlib import closing, suppress
from http import HTTPStatus
from typing import TYPE_CHECKING

from herdsman.client.commands import Commands
from herdsman.client.http import HttpConnection, NoLoopbackError
from herdsman.model.answers import JsonObject
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Address, Home

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import HubStatus

_STATUS_TIMEOUT_SECONDS = 5
_SILENCE_SECONDS = 15


class RefusalError(HerdsmanError):
    """An error that a hub answered with."""

    def __init__(self, answer: JsonObject) -> None:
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


class HubSilentError(HerdsmanError):
    def __init__(self) -> None:
        super().__init__(
            Code.UNAVAILABLE,
            "The hub does not answer, and may be frozen. It may yet do what it was asked: see `herdsman hub status`.",
        )


def credentials(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class Connection(Commands):
    """Runs the person's commands on a hub, each as one HTTP request."""

    def __init__(self, address: Address, token: str | None = None, timeout: float | None = None) -> None:
        """Speak with a session's `token`, else as the person. With no `timeout`, wait while the hub shows life."""
        self.address = address
        self._token = token or address.token
        self._timeout = timeout

    def call(self, command: str, /, **arguments: object) -> JsonObject:
        """Run a command by its name, and raise its error if it has one. Prefer the typed method of that name."""
        headers = credentials(self._token) | {"Herdsman-Pid": str(os.getpid())}
        try:
            with closing(HttpConnection(self.address.port, self._timeout or _SILENCE_SECONDS)) as connection:
                connection.send("POST", f"/api/{command}", headers, json.dumps(arguments).encode())
                while not (self._timeout or connection.answers_in_time()):
                    with suppress(RefusalError, HubGoneError):  # only silence gives up on the first answer
                        Connection(self.address, timeout=_SILENCE_SECONDS).hub_status()
                response = connection.response()
                answer: JsonObject = json.load(response.body)
        except TimeoutError as error:
            raise HubSilentError from error
        except OSError as error:
            raise HubGoneError from error
        except ValueError as error:
            if response.status == HTTPStatus.OK:  # its answer was cut short
                raise HubGoneError from error
            raise HerdsmanError(Code.UNAVAILABLE, "The hub failed to answer. See hub.log in its home.") from error
        if "error" in answer:
            raise RefusalError(answer)
        return answer


def running_hub(home: Home) -> HubStatus | None:
    """Return the status of the home's hub, if there is one that answers."""
    # The lock comes first: another program may have the old port, and must not be sent the token.
    if not home.is_held() or not (address := home.read_address()):
        return None
    try:
        status = Connection(address, timeout=_STATUS_TIMEOUT_SECONDS).hub_status()
    except NoLoopbackError:  # the hub may well run
        raise
    except HerdsmanError:
        return None
    return status if status["running"] else None
