"""Names of sessions, and of the branches and folders that the hub makes up."""

import itertools
import re
import unicodedata
from collections.abc import Callable

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import NAME_LENGTH

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9@._/-]+")
_SESSION_ID = re.compile(r"s[0-9]+")


def check_name(name: str) -> str:
    if not 0 < len(name) <= NAME_LENGTH or _NOT_IN_A_NAME.search(name) or _SESSION_ID.fullmatch(name):
        raise HerdsmanError(
            Code.INVALID_ARGUMENT,
            f"The name {name[:100]!r} will not do. Use up to {NAME_LENGTH} letters, digits and @._/- "
            "that do not look like a session ID such as s7.",
        )
    return name


def name_from(text: str) -> str:
    """Adjust any text, such as a branch, until it is a session's name."""
    name = _NOT_IN_A_NAME.sub("-", _unaccented(text))[:NAME_LENGTH].strip("-") or "lead"
    return name_from(f"lead-{name}") if _SESSION_ID.fullmatch(name) else name


def slug(text: str) -> str:
    """The first few words, fit to be a branch's or a folder's name."""
    words = re.findall(r"[a-z0-9]+", _unaccented(text[:500]).lower())
    return "-".join(words[:5])[:40].strip("-") or "work"


def first_free(name: str, is_taken: Callable[[str], bool]) -> str:
    """The first of `name`, `name-2`, `name-3`, ... that is not taken."""
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    candidates = (name[: NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
    return next(itertools.filterfalse(is_taken, candidates))


def _unaccented(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def collide(one: str, other: str) -> bool:
    """Whether two branches cannot both exist. Refs are files, so `feat` rules out `feat/x`."""
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def review_folder(request_id: str) -> str:
    return f"review-{request_id}"
