"""Tells from a file's bytes whether it is an image, text or something else."""

import codecs
import re

# The formats that the models' APIs take.
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a.*\0",  # the NUL tells it from a text that begins so
    "image/webp": rb"RIFF....WEBPVP8",
}


def image_type(content: bytes) -> str | None:
    """The media type of an image that a model can be shown. None for any other file."""
    return next((name for name, start in _IMAGE_SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)


def text_in(content: bytes) -> str | None:
    """The text of a file, with any byte that is not UTF-8 spelled as `\\xNN`. None for a binary file."""
    if image_type(content):
        return None
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8")
    except UnicodeDecodeError:
        return None if b"\0" in content else content.decode(errors="backslashreplace")
