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

# What a model gets at once, in characters.
PROMPT_LENGTH = 100_000
RESULT_LENGTH = 24_000  # of messages, or of one text, on a tool's result
RESULT_JSON_LENGTH = 32_000  # of all of a result, with JSON's escapes


def request_too_large() -> HerdsmanError:
    return HerdsmanError(Code.TOO_LARGE, "A request may have 8 MiB at most. Send long texts as `files`.")
