"""Works out the new text of each settings file, and the diff to show the person."""

from collections.abc import Iterator, Sequence
from difflib import ndiff
from typing import Any, NamedTuple

from herdsman.cli.connect.entries import Entry, dotted, value_at
from herdsman.cli.connect.settings_file import SettingsFile
from herdsman.cli.connect.syntax import Keys


class Change(NamedTuple):
    texts: dict[SettingsFile, str]  # the new text of each file that changes
    diff: str


def plan(entries: Sequence[Entry], *, undo: bool) -> Change:
    """Work out the edits that add or update `entries`, or with `undo` remove them. Nothing is written."""
    files = {entry.path: SettingsFile.read(entry.path) for entry in entries}
    texts: dict[SettingsFile, str] = {}
    diffs = []
    for entry in entries:
        file = files[entry.path]
        text = texts.get(file, file.text)
        keys = entry.locate(settings := file.syntax.parse(text))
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
    """Yield each key whose value differs from `ours`. Going key by key keeps what the person added to an entry."""
    if isinstance(old, dict) and isinstance(ours, dict):
        for name, value in ours.items():
            yield from _updates((*keys, name), old.get(name), value)
    elif old != ours:
        yield keys, ours


def _masked(value: Any, ours: Any) -> Any:
    """Hide the values that the person added to an entry, since they may be secrets."""
    if not (isinstance(value, dict) and isinstance(ours, dict)):
        return value
    return {name: _masked(part, ours[name]) if name in ours else "…" for name, part in value.items()}


def _diff(file: SettingsFile, keys: Keys, old: Any, new: Any) -> str:
    """Format a diff of one entry. No context lines are shown, since they may hold secrets."""
    before, after = ([] if value is None else file.syntax.show(keys, value).splitlines() for value in (old, new))
    lines = (line for line in ndiff(before, after) if not line.startswith("?"))
    return "\n".join([f"--- {file.path}", f"+++ {file.path}", f"@@ {dotted(keys)} @@", *lines])
