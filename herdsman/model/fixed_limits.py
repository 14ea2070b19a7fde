"""The limits that no setting changes."""

from herdsman.model.errors import Code, HerdsmanError

KIB = 1024
MIB = 1024 * KIB

TEXT_BYTES = 256 * KIB
FILE_BYTES = MIB
FILES_PER_CALL = 20
REQUEST_BYTES = 8 * MIB
NAME_LENGTH = 64
PAGE_ENTRIES = 1000  # of a transcript, as the person reads it
WAIT_SECONDS = 50  # unless a wait says otherwise: below the minute after which many clients give up


def request_too_large() -> HerdsmanError:
    return HerdsmanError(Code.TOO_LARGE, "A request may have 8 MiB at most. Send long texts as `files`.")
