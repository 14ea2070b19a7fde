"""A conversation that is on disk after every step, so that a killed harness can take it up again."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from acp import RequestError
from pydantic import BaseModel, ConfigDict
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.messages import repair_messages

from herdsman.builtin.error_codes import NOT_FOUND
from herdsman.builtin.tool import Output
from herdsman.settings.home import write_private

_FORGOTTEN = (
    "[Older steps of this conversation were dropped here to fit the context. "
    "Their effects remain: look at the files and at Git before you repeat anything.]"
)
_IMAGES_DROPPED = "[The image is left out: the provider refused a request that held it.]"


class _Saved(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    messages: list[ModelMessage]
    usd: float | None


@dataclass
class Conversation:
    path: Path
    messages: list[ModelMessage] = field(default_factory=list)
    usd: float | None = None
    """The total cost, dropped steps included. None while no price is known."""

    @classmethod
    def start(cls, directory: Path) -> Self:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(directory / f"{uuid.uuid4()}.json")

    @classmethod
    def load(cls, directory: Path, session_id: str) -> Self:
        try:
            path = directory / f"{uuid.UUID(session_id)}.json"
            saved = _Saved.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValueError) as error:
            message = f"There is no readable conversation {session_id} in {directory}. Start a new session."
            raise RequestError(NOT_FOUND, message) from error
        return cls(path, saved.messages, saved.usd)

    @property
    def id(self) -> str:
        return self.path.stem

    def for_model(self) -> list[ModelMessage]:
        """Return the messages as providers accept them: a tool call cut short by a cancel or a crash gets a result."""
        return repair_messages(self.messages)

    def add_prompt(self, text: str) -> None:
        self._add(ModelRequest([UserPromptPart(text)]))

    def add_response(self, response: ModelResponse) -> None:
        if response.usage.cost is not None:
            self.usd = (self.usd or 0) + float(response.usage.cost)
        self._add(response)

    def add_result(self, call: ToolCallPart, output: Output) -> None:
        content = [output.text, *output.images] if output.images else output.text
        self._add(ModelRequest([ToolReturnPart(call.tool_name, content, call.tool_call_id)]))

    def drop_images(self) -> bool:
        """Replace the images in tools' results with a note, or return False if there are none."""
        parts = (part for message in self.messages for part in message.parts)
        results = [part for part in parts if isinstance(part, ToolReturnPart) and part.files]
        for result in results:
            result.content = f"{result.model_response_str()}\n{_IMAGES_DROPPED}"
        self.save()
        return bool(results)

    def withdraw_unanswered_prompt(self) -> None:
        match self.messages[-1].parts:
            case [UserPromptPart()]:
                self.messages.pop()
                self.save()

    def forget_older_half(self) -> bool:
        """Drop the older half of the steps, or return False if only the latest is left.

        The first prompt stays, as it usually holds the task, and so does the one that the remaining steps answer.
        """
        steps = [index for index, message in enumerate(self.messages) if isinstance(message, ModelResponse)]
        if len(steps) < 2:
            return False
        cut = steps[len(steps) // 2]
        first, *later = (
            part
            for message in self.messages[:cut]
            for part in message.parts
            if isinstance(part, UserPromptPart) and part.content != _FORGOTTEN
        )
        self.messages[:cut] = [ModelRequest([first, *later[-1:], UserPromptPart(_FORGOTTEN)])]
        self.save()
        return True

    def save(self) -> None:
        """Write the conversation to disk. Not async, so that no cancel can come between a step and its record."""
        write_private(self.path, _Saved(messages=self.messages, usd=self.usd).model_dump_json())

    def _add(self, message: ModelMessage) -> None:
        self.messages.append(message)
        try:
            self.save()
        except ValueError:  # one message that cannot be written as JSON would make every later save fail
            self.messages.pop()
            raise
