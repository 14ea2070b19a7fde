"""The types of arguments that tools and commands share, and their validation."""

import os
from base64 import b64decode
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from herdsman.model.clock import now
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import FILES_PER_CALL, NAME_LENGTH, TEXT_BYTES, check_attachments
from herdsman.model.text import truncate
from herdsman.model.validation import StrictModel, dotted, reason, suggestion

A = TypeVar("A", bound=StrictModel)

_LONGEST_WORD_BYTES = 200  # a branch is a file to Git, and file names are limited
_LONGEST_SEARCH = 1000
_LARGEST_NUMBER = 2**53  # more than there is of anything, and well within SQLite's 64 bits
_MOST_PROBLEMS = 10
_LONGEST_WAIT_SECONDS = 366 * 86400


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _short_line(text: str) -> str:
    if len(text.encode()) > _LONGEST_WORD_BYTES or not text.isprintable():
        raise ValueError(f"must be one line of at most {_LONGEST_WORD_BYTES} bytes")
    return text


def _short_search(text: str) -> str:
    if len(text) > _LONGEST_SEARCH:
        raise HerdsmanError(Code.TOO_LARGE, f"`text` may have {_LONGEST_SEARCH} characters. Search for a part of it.")
    return text


def _few(files: list[str]) -> list[str]:
    if len(files) > FILES_PER_CALL:
        raise HerdsmanError(Code.TOO_LARGE, f"`files` has {len(files)} entries. Send at most {FILES_PER_CALL} a call.")
    return files


def _in_the_future(moment: float) -> float:
    if not now() < moment < now() + _LONGEST_WAIT_SECONDS:
        raise ValueError("must be a time within the next year, in seconds since 1970")
    return moment


ENTRY_ID = "^l[0-9]{1,18}$"  # of a transcript
Text = Annotated[str, AfterValidator(_not_blank)]
Word = Annotated[Text, AfterValidator(_short_line)]
Command = Annotated[Text, Field(max_length=4000, pattern=r"^[^\x00]*$")]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Deadline = Annotated[float, AfterValidator(_in_the_future)]
SearchText = Annotated[Text, AfterValidator(_short_search)]
OnlyIfNamed = Annotated[Word | None, Field(None, description="Leave it out, unless the person named one")]
Paths = Annotated[
    list[Text], AfterValidator(_few), Field(description="Paths in your folder, or evidence refs, to send along")
]
Files = Annotated[Paths, Field(default_factory=list)]


class NoArguments(StrictModel):
    pass


class OnBranch(StrictModel):
    branch: Word


class OnSession(StrictModel):
    session: Word = Field(description="An ID or an exact name")


class OnPage(StrictModel):
    before: str | None = Field(None, pattern=ENTRY_ID, description="From the last page, for the one above it")
    limit: int = Field(50, ge=1, description="Entries")


class WithAttachments(StrictModel):
    attachments: dict[Text, str] = Field(
        default_factory=dict, description="Files as base64, by name. `attaching` in attachments.py reads them"
    )

    def attached_files(self, *, has_text: bool = True) -> dict[str, bytes]:
        """Decode the files, and check them. They can only go with the text of a goal, a task or a message."""
        if self.attachments and not has_text:
            raise HerdsmanError(Code.INVALID_ARGUMENT, "Attached files need a goal or a task. Say what they are for.")
        try:
            files = {name: b64decode(encoded, validate=True) for name, encoded in self.attachments.items()}
        except ValueError as error:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"`attachments` must be base64: {error}.") from error
        check_attachments(files)
        return files


class InFolder(StrictModel):
    """Says where a command applies. The command reads the outcome as `CommandContext.folder`."""

    folder: Path | None = None  # where the command was typed
    project: Word | None = None  # an ID from the command `projects`, for a client that is in no folder

    @model_validator(mode="after")
    def _names_one_at_most(self) -> Self:
        if self.folder and self.project:
            raise ValueError("give either `folder` or `project`")
        return self


def environment_or_default(given: Mapping[str, str] | None) -> Mapping[str, str]:
    """Return a command's `environment` argument, or the hub's own environment for a client that has none."""
    return inheritable(os.environ) if given is None else given


def parse_arguments(shape: type[A], given: dict[str, Any]) -> A:
    """Validate a call's arguments, and raise an error that says how to correct them.

    A whole number that its field accepts is clamped, so that no use case meets one that is negative or overflows.
    """
    for name, value in given.items():
        texts = value if isinstance(value, list) else [value]
        if any(isinstance(text, str) and len(text.encode()) > TEXT_BYTES for text in texts):
            message = f"`{name}` is larger than 256 KiB. Shorten it, or put the text in a file and name that."
            raise HerdsmanError(Code.TOO_LARGE, message)
    try:
        # Models often write null for an argument that they mean to leave out.
        parsed = shape.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        problems = " ".join(_describe(shape, problem) for problem in error.errors()[:_MOST_PROBLEMS])
        raise HerdsmanError(Code.INVALID_ARGUMENT, problems) from error
    numbers = {name: max(0, min(value, _LARGEST_NUMBER)) for name, value in parsed if type(value) is int}
    return parsed.model_copy(update=numbers)


def _describe(shape: type[StrictModel], problem: ErrorDetails) -> str:
    name = truncate(dotted(problem), NAME_LENGTH)
    match problem["type"]:
        case "missing":
            return f"`{name}` is missing."
        case "extra_forbidden":
            return f"`{name}` is not an argument. {suggestion(name, shape.model_fields)}"
    return f"`{name}`: {reason(problem)}." if name else f"{reason(problem).capitalize()}."
