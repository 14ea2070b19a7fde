"""What `connect` puts into a settings file, and how it knows that again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from herdsman.connect.syntax import Keys
from herdsman.model.errors import Code, HerdsmanError

SERVER = "herdsman-hub"  # a managed session's is `herdsman`, and in Codex one of that name would take its place
CONNECTED = "--connected"


@dataclass(frozen=True)
class Server:
    path: Path
    table: str
    value: dict[str, Any]

    def place_in(self, settings: dict[str, Any]) -> Keys:
        found = value_at(keys := (self.table, SERVER), settings, self.path)
        if found is not None and not (isinstance(found, dict) and CONNECTED in str(found)):
            message = f"{self.path} has a server `{SERVER}` that `connect` did not add. Rename it, and try again."
            raise HerdsmanError(Code.CONFLICT, message)
        return keys


@dataclass(frozen=True)
class Hook:
    path: Path
    event: str
    value: dict[str, Any]

    def place_in(self, settings: dict[str, Any]) -> Keys:
        """Where it is, or else in a new group after the person's own."""
        value_at(("hooks", self.event, 0), settings, self.path)
        groups = settings.get("hooks", {}).get(self.event, [])
        for number, group in enumerate(groups):
            match group:
                case {"hooks": list(hooks)}:
                    for position, hook in enumerate(hooks):
                        if isinstance(hook, dict) and SERVER in (hook.get("server"), hook.get("name")):
                            return "hooks", self.event, number, "hooks", position
        return "hooks", self.event, len(groups), "hooks", 0


Entry = Server | Hook


def value_at(keys: Keys, settings: Any, path: Path) -> Any:
    """None if there is none."""
    for depth, key in enumerate(keys):
        members = dict(enumerate(settings)) if isinstance(settings, list) else settings
        if not isinstance(settings, dict if isinstance(key, str) else list):
            kind = "a table of names" if isinstance(key, str) else "a list"
            message = f"In {path}, `{dotted(keys[:depth])}` should be {kind}. Correct it, and try again."
            raise HerdsmanError(Code.INVALID_ARGUMENT, message)
        if key not in members:
            return None
        settings = members[key]
    return settings


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
