"""What `Client` and `AsyncClient` share: the hub that they call, and their token."""

from typing import Self

from herdsman.client.endpoint import Endpoint


class BaseClient:
    def __init__(self, *, token: str | None = None, url: str | None = None) -> None:
        """`token` defaults to HERDSMAN_TOKEN, and `url` to HERDSMAN_URL. With no URL, a call starts the home's hub
        if need be."""
        self._endpoint = Endpoint.resolve(token, url)

    @classmethod
    def _at(cls, endpoint: Endpoint) -> Self:
        client = cls.__new__(cls)  # the environment has no say
        client._endpoint = endpoint
        return client
