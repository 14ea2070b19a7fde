"""The connection to Dask's scheduler, with its errors translated. Each call to a worker goes through it."""

import importlib.metadata
import logging
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self

import anyio
from distributed import Client, Security, fire_and_forget
from distributed.versions import VersionMismatchWarning

from herdsman.adapters.cluster.channels import MachineAwayError
from herdsman.adapters.cluster.worker_slots import RESOURCE
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import one_line
from herdsman.settings.cluster import ClusterSettings

_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 15
_CONNECTIONS = 4096  # each machine needs two at once


class Scheduler:
    def __init__(self, client: Client) -> None:
        self._client = client

    @classmethod
    @asynccontextmanager
    async def connect(cls, settings: ClusterSettings) -> AsyncIterator[Self]:
        _silence_dask()
        client = Client(
            settings.scheduler,
            security=_security(settings),
            asynchronous=True,
            set_as_default=False,
            direct_to_workers=False,
            timeout=_CONNECT_SECONDS,
            connection_limit=_CONNECTIONS,
        )
        try:
            async with _translating_errors(f"The scheduler at {settings.scheduler} cannot be reached", _ANSWER_SECONDS):
                await client
            async with _translating_errors("The scheduler needs Herdsman installed too", _ANSWER_SECONDS):
                await client.run_on_scheduler(importlib.metadata.version, "herdsman")
            yield cls(client)
        finally:
            with anyio.move_on_after(_CONNECT_SECONDS, shield=True), suppress(Exception):
                await client.close()

    async def workers(self) -> list[str]:
        async with _translating_errors("The scheduler does not answer", _ANSWER_SECONDS):
            if self._client.status != "running":  # calls would still work, but no task would arrive
                raise ConnectionError("the connection was dropped")
            return list(await self._client.nthreads())

    async def run(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function on a worker's event loop. There is no timeout, so a call to a frozen worker never ends."""
        async with _translating_errors(f"The call to {worker} failed"):
            return (await self._client.run(function, *arguments, workers=[worker]))[worker]

    async def take_slot(self, worker: str, task: Callable[[str], Awaitable[None]], reservation: str) -> None:
        """Submit a task that occupies a slot. Fire and forget, or Dask would cancel it if this connection dropped."""
        async with _translating_errors(f"No task could be given to {worker}"):
            constraints = {"workers": [worker], "resources": {RESOURCE: 1}}
            fire_and_forget(self._client.submit(task, reservation, key=f"herdsman-{reservation}", **constraints))


def _silence_dask() -> None:
    """Mute Dask's logs and version warnings. Its failures are reported where raised, and `Fleet` checks versions."""
    warnings.simplefilter("ignore", VersionMismatchWarning)
    for logger in map(logging.getLogger, ("distributed", "tornado")):  # Tornado runs Dask's own polling
        logger.handlers, logger.propagate = [logging.NullHandler()], False


@asynccontextmanager
async def _translating_errors(failure: str, seconds: float | None = None) -> AsyncIterator[None]:
    try:
        with anyio.fail_after(seconds):
            yield
    except Exception as error:  # Dask raises whatever its transport, its peer or the function did
        cause = error.__cause__ or error
        raise MachineAwayError(
            f"{failure}: {one_line(str(cause), 300).rstrip('.') or type(cause).__name__}."
        ) from error


def _security(settings: ClusterSettings) -> Security | None:
    if not settings.uses_tls:
        return None
    ca, cert, key = (
        str(Path(name or "").expanduser()) for name in (settings.tls_ca, settings.tls_cert, settings.tls_key)
    )
    security = Security(require_encryption=True, tls_ca_file=ca, tls_client_cert=cert, tls_client_key=key)
    try:
        security.get_connection_args("client")
    except OSError as error:
        message = f"The TLS files under [cluster] cannot be used: {error}. They are {ca}, {cert} and {key}."
        raise HerdsmanError(Code.INVALID_ARGUMENT, message) from error
    return security
