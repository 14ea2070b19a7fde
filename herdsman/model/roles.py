"""The roles, and who answers to whom. Who may do what is the policy's to say."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Role(StrEnum):
    CHIEF = auto()
    MANAGER = auto()
    LEAD = auto()
    AGENT = auto()


class Purpose(StrEnum):
    """Why the hub itself has started an Agent. Nobody owns such an Agent, so nobody can steer it."""

    REVIEWER = auto()


@dataclass(frozen=True)
class Position:
    """Where a session stands in the hierarchy."""

    role: Role
    project: str | None
    assigned: bool

    @property
    def sends_results(self) -> bool:
        return self.assigned or self.role is Role.AGENT

    @property
    def has_peers(self) -> bool:
        return self.role in (Role.MANAGER, Role.LEAD)


def reports_to(member: Position, supervisor: Position) -> bool:
    match supervisor.role:
        case Role.MANAGER:
            return member.role is Role.LEAD and member.project == supervisor.project
        case Role.CHIEF:
            return member.role is Role.MANAGER or (member.role is Role.LEAD and not member.assigned)
        case _:
            return False


def are_peers(one: Position, other: Position) -> bool:
    return one.role is other.role and one.has_peers
