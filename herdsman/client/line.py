"""A connection to the hub that another thread can hang up."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from herdsman.client.connection import HubGoneError
from herdsman.client.endpoint import Endpoint
from herdsman.client.link import Link
from herdsman.model.errors import Code, HerdsmanError


class Line:
    def __init__(self) -> None:
        self.hung_up = threading.Event()
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()  # or a socket could close, and its number be reused, as it is shut down

    @contextmanager
    def open(self, endpoint: Endpoint, wait_until: float | None = None) -> Iterator[Link]:
        """Connect as `Endpoint.connect` does. Whatever then breaks the link is a `HubGoneError`."""
        with closing(endpoint.connect(self.hung_up, wait_until)) as link:
            self._socket = link.socket
            try:
                if self.hung_up.is_set():
                    raise HubGoneError
                yield link
            except (OSError, ValueError) as error:
                raise HubGoneError from error
            except (KeyError, TypeError) as error:
                message = f"What answers on port {link.port} is no hub. `herdsman hub status` prints the hub's URL."
                raise HerdsmanError(Code.UNAVAILABLE, message) from error
            finally:
                with self._lock:
                    self._socket = None

    def hang_up(self) -> None:
        """Tell the hub that nobody waits any more. A request that is still unsent stays so."""
        self.hung_up.set()
        with self._lock, suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)
