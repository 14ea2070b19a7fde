"""Works out what to write, and what to show of it."""

from collections.abc import Iterator, Sequence
from difflib import ndiff
from typing import Any, NamedTuple

from herdsman.cli.connect.entries import Entry, dotted, value_at
from herdsman.cli.connect.settings_file import SettingsFile
from herdsman.cli.connect.syntax import Keys


class Change(NamedTuple):
    texts: dict[SettingsFile, str]
    diff: str


def plan(entries: Sequence[Entry], *, undo: bool) -> Change:
    files = {entry.path: SettingsFile.read(entry.path) for entry in entries}
    texts: dict[SettingsFile, str] = {}
    diffs = []
    for entry in entries:
        file = files[entry.path]
        text = texts.get(file, file.text)
        keys = entry.place_in(settings := file.syntax.parse(text))
        old = value_at(keys, settings, file.path)
        if undo and old is not None:
            texts[file] = file.syntax.remove(text, keys)
            diffs.append(_diff(file, keys, _masked(old, entry.value), None))
        elif not undo and (updates := dict(_updates(keys, old, entry.value))):
            for place, value in updates.items():
                texts[file] = text = file.syntax.put(text, place, value)
            new = value_at(keys, file.syntax.parse(text), file.path)
            diffs.append(_diff(file, keys, _masked(old, entry.value), _masked(new, entry.value)))
    return Change(texts, "\n".join(diffs))


def _updates(keys: Keys, old: Any, ours: Any) -> Iterator[tuple[Keys, Any]]:
    """Key by key, so that what the person has added to an entry stays."""
    if isinstance(old, dict) and isinstance(ours, dict):
        for name, value in ours.items():
            yield from _updates((*keys, name), old.get(name), value)
    elif old != ours:
        yield keys, ours


def _masked(value: Any, ours: Any) -> Any:
    """What the person has added to an entry may be a secret."""
    if not (isinstance(value, dict) and isinstance(ours, dict)):
        return value
    return {name: _masked(part, ours[name]) if name in ours else "…" for name, part in value.items()}


def _diff(file: SettingsFile, keys: Keys, old: Any, new: Any) -> str:
    """Of the entry alone, as the lines around it may hold secrets too."""
    before, after = ([] if value is None else file.syntax.show(keys, value).splitlines() for value in (old, new))
    lines = (line for line in ndiff(before, after) if not line.startswith("?"))
    return "\n".join([f"--- {file.path}", f"+++ {file.path}", f"@@ {dotted(keys)} @@", *lines])
