"""The [cluster] table."""

import ipaddress
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from herdsman.model.validation import StrictModel

ClusterJob = Literal["lead", "reviewer", "check"]

CONNECTION_KEYS = ("scheduler", "tls_ca", "tls_cert", "tls_key", "patience")
REMOTE_SETTING = "`remote` under [cluster]"


def is_safe(address: str) -> bool:
    """Whether an address has TLS or is on loopback. Whoever reaches any other Dask node can run code on all of them."""
    parts = urlsplit(address)
    try:
        return (
            parts.scheme == "tls"
            or parts.hostname == "localhost"
            or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    except ValueError:
        return False


def _address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("tls", "tcp") or not (parts.hostname and parts.port) or parts.path or parts.username:
        raise ValueError("must be like tls://HOST:8786")
    if not is_safe(address):
        raise ValueError("must start with tls://, as it is not on loopback")
    return address


def _file(path: str) -> str:
    if not path.startswith(("/", "~/")):
        raise ValueError("must start with / or ~/")
    return path


def _role(name: str) -> str:
    if name not in ("lead", "reviewer"):
        raise ValueError(
            "must be lead or reviewer. Agents run where their Lead is, and other roles in your own folders"
        )
    return name


_File = Annotated[str, AfterValidator(_file)]


class ClusterSettings(StrictModel):
    scheduler: Annotated[str, AfterValidator(_address)] | None = None
    tls_ca: _File | None = None
    tls_cert: _File | None = None
    tls_key: _File | None = None
    patience: float = Field(default=60, ge=2, allow_inf_nan=False)
    remote: str = "origin"
    roles: list[Annotated[str, AfterValidator(_role)]] = Field(default=["lead"])
    checks: bool = True

    @model_validator(mode="after")
    def _has_its_files(self) -> Self:
        if self.uses_tls and not (self.tls_ca and self.tls_cert and self.tls_key):
            raise ValueError("needs `tls_ca`, `tls_cert` and `tls_key` for a tls:// scheduler")
        return self

    @property
    def uses_tls(self) -> bool:
        return (self.scheduler or "").lower().startswith("tls:")

    @property
    def connection(self) -> "ClusterSettings":
        """The part of these settings that counts only in the person's own file."""
        return ClusterSettings(**{key: getattr(self, key) for key in CONNECTION_KEYS})

    def wants(self, job: ClusterJob) -> bool:
        return self.checks if job == "check" else job in self.roles
