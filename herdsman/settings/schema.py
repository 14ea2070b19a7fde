"""Every setting, with its type and default."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from herdsman.model.roles import Role
from herdsman.model.shapes import Shape


def _inside_the_checkout(pattern: str) -> str:
    path = PurePosixPath(pattern)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("must be a path inside the repository, such as .env")
    return pattern


class RoleSettings(Shape):
    harness: str | None = None
    model: str | None = None


class Roles(Shape):
    chief: RoleSettings = RoleSettings()
    manager: RoleSettings = RoleSettings()
    lead: RoleSettings = RoleSettings()
    agent: RoleSettings = RoleSettings()

    def of(self, role: Role) -> RoleSettings:
        settings: RoleSettings = getattr(self, role)
        return settings


class HarnessSettings(Shape):
    command: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)


class WorktreeSettings(Shape):
    # `copy` is taken by pydantic.
    copy_: list[Annotated[str, AfterValidator(_inside_the_checkout)]] = Field(default_factory=list, alias="copy")
    setup: str | None = None
    setup_timeout: PositiveFloat = 1800


class IntegrationSettings(Shape):
    mode: Literal["ask", "auto", "off"] = "ask"
    strategy: Literal["merge", "squash", "ff-only"] = "merge"
    target: str | None = None
    check: str | None = None
    check_timeout: PositiveFloat = 1800


class Limits(Shape):
    leads: PositiveInt = 8


class Settings(Shape):
    harness: str | None = None
    model: str | None = None
    permissions: Literal["workspace", "ask", "all"] = "workspace"
    roles: Roles = Roles()
    harnesses: dict[str, HarnessSettings] = Field(default_factory=dict)
    worktrees: WorktreeSettings = WorktreeSettings()
    integration: IntegrationSettings = IntegrationSettings()
    limits: Limits = Limits()
