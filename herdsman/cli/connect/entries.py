"""What `connect` puts into a settings file, and how it knows that again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from herdsman.cli.connect.syntax import Keys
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
        groups = _list_at(keys := ("hooks", self.event), settings, self.path)
        for number in range(len(groups)):
            for position, hook in enumerate(_list_at((*keys, number, "hooks"), settings, self.path)):
                if isinstance(hook, dict) and SERVER in (hook.get("server"), hook.get("name")):
                    return *keys, number, "hooks", position
        return *keys, len(groups), "hooks", 0  # last, as Codex trusts the person's own by their position


@dataclass(frozen=True)
class Extension:
    path: Path
    value: str  # a file of this package, which may have been installed elsewhere before

    def place_in(self, settings: dict[str, Any]) -> Keys:
        files = _list_at(("extensions",), settings, self.path)
        ours = (position for position, file in enumerate(files) if _in_package(file) == _in_package(self.value))
        return "extensions", next(ours, len(files))


# Each has a `value` for the file at `path`. Its `place_in` that file's settings is where it is, or else belongs.
Entry = Server | Hook | Extension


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


def _list_at(keys: Keys, settings: dict[str, Any], path: Path) -> list[Any]:
    value_at((*keys, 0), settings, path)  # which refuses anything but a list
    return value_at(keys, settings, path) or []


def _in_package(file: object) -> tuple[str, ...]:
    return Path(str(file)).parts[-3:]


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
