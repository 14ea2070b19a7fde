"""JSON, with the comments and trailing commas that some programs allow."""

import json
import re
from typing import Any, NamedTuple

from herdsman.cli.connect.syntax import Keys, nested

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_BETWEEN = re.compile(r"[\s,:]*")
_read_value = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """Where a member of an object or a list stands in the text."""

    start: int
    value: int
    end: int


def parse(text: str) -> dict[str, Any]:
    if not isinstance(settings := json.loads(_plain(_with_root(text))), dict):
        raise ValueError("it is JSON, but no object")
    return settings


def put(text: str, keys: Keys, value: Any) -> str:
    found, missing = _descend(text := _with_root(text), keys)
    if missing:
        return _append(text, found, missing[0], nested(missing[1:], value))
    return text[: found.value] + _spelled(value, _step(text), _indent_at(text, found.start)) + text[found.end :]


def remove(text: str, keys: Keys) -> str:
    holder, _ = _descend(text, keys[:-1])
    members = _members(_plain(text), holder)
    gone = members.pop(keys[-1])
    before, after = text[: gone.start], text[gone.end :]
    if _starts_with_comma(after):
        after = _without_comma(after)
    elif members:
        previous = max(members.values()).end
        before = before[:previous] + _without_comma(before[previous:])
    if after.lstrip().startswith(("]", "}")) and before.rstrip() == text[: holder.value + 1]:
        return remove(text, keys[:-1]) if keys[:-1] else before.rstrip() + after.lstrip()
    shares_its_line = not before.rstrip(" \t").endswith("\n")
    if shares_its_line or after.lstrip(" \t").startswith(("\r", "\n")):  # else `after` could end up in a comment
        before = before.rstrip()
    return before + after


def show(keys: Keys, value: Any) -> str:
    return _spelled(value, "  ", "")


def _append(text: str, holder: _Member, key: str | int, value: Any) -> str:
    last = max(_members(_plain(text), holder).values(), default=None)
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    head = text[: holder.end - 1].rstrip()  # with any comment after the last member
    tail = text[len(head) :]
    if last and "\n" not in text[holder.value : holder.end]:
        member = f" {name}{json.dumps(value, ensure_ascii=False)}"
    else:
        outer = _indent_at(text, holder.start)
        inner = _indent_at(text, last.start) if last else outer + _step(text)
        member = f"\n{inner}{name}{_spelled(value, _step(text), inner)}"
        if not last and "\n" not in text[len(head) : holder.end]:
            tail = f"\n{outer}{tail.lstrip()}"
    if not last:
        return head + member + tail
    if _starts_with_comma(text[last.end :]):
        return f"{head}{member},{tail}"
    return f"{head[: last.end]},{head[last.end :]}{member}{tail}"


def _descend(text: str, keys: Keys) -> tuple[_Member, Keys]:
    """The last member that the keys reach, and those that are then left."""
    plain = _plain(text)
    found = _Member(start := plain.index("{"), start, len(plain.rstrip()))
    while keys and (member := _members(plain, found).get(keys[0])):
        found, keys = member, keys[1:]
    return found, keys


def _members(plain: str, holder: _Member) -> dict[str | int, _Member]:
    members: dict[str | int, _Member] = {}
    end = holder.value + 1
    while (start := _next_token(plain, end)) < holder.end - 1:
        key, after_key = _read_value(plain, start) if plain[holder.value] == "{" else (len(members), start)
        _, end = _read_value(plain, value := _next_token(plain, after_key))
        members[key] = _Member(start, value, end)
    return members


def _next_token(plain: str, position: int) -> int:
    gap = _BETWEEN.match(plain, position)
    return gap.end() if gap else position


def _plain(text: str) -> str:
    """As standard JSON, with everything at the place where it was."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(unwanted: re.Pattern[str], text: str) -> str:
    return unwanted.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)


def _with_root(text: str) -> str:
    """A file may be empty, or hold only comments."""
    return text if _plain(text).strip() else f"{text}\n{{}}\n".lstrip()


def _starts_with_comma(text: str) -> bool:
    return _blanked(_COMMENT, text).lstrip().startswith(",")


def _without_comma(text: str) -> str:
    comma = _blanked(_COMMENT, text).index(",")
    return text[:comma] + text[comma + 1 :]


def _step(text: str) -> str:
    return first[0] if (first := _INDENT.search(text)) else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip())


def _spelled(value: Any, step: str, indent: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
