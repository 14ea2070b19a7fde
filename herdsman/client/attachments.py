"""Reads the files that the person attaches to a goal or a message."""

from binascii import b2a_base64
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import ATTACHMENT_BYTES, check_attachments


class Attachments(TypedDict, total=False):
    attachments: dict[str, str]


def attaching(paths: Sequence[str | Path]) -> Attachments:
    """Read files into an argument for `run`, `start` or `say`, as in `hub.say(..., **attaching(["screen.png"]))`."""
    files = {str(path): _read(Path(path)) for path in paths}
    check_attachments(files)
    encoded = {name: b2a_base64(content, newline=False).decode() for name, content in files.items()}
    return {"attachments": encoded} if encoded else {}  # an older hub refuses the argument


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(ATTACHMENT_BYTES + 1)
    except IsADirectoryError as error:
        message = f"Cannot attach {path}: it is a folder. Attach its files one by one, or an archive of it."
        raise HerdsmanError(Code.INVALID_ARGUMENT, message) from error
    except OSError as error:
        raise HerdsmanError(Code.NOT_FOUND, f"Cannot attach {path}: {error.strerror}. Check the path.") from error
