"""Calls a model of any provider that pydantic-ai knows, and translates its failures to ACP errors."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import get_args

from acp import RequestError
from pydantic_ai import InstructionPart, ModelMessage, ModelResponse, ToolDefinition
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    AgentRunError,
    ModelAuthenticationError,
    ModelContextWindowExceededError,
    ModelHTTPError,
    ModelNotFoundError,
    ModelRateLimitError,
    UserError,
)
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class
from pydantic_ai.settings import ModelSettings, ThinkingEffort, ThinkingLevel

from herdsman.builtin.error_codes import AUTH_REQUIRED, INTERNAL_ERROR
from herdsman.builtin.tool import Tool

_HOW_TO_CHOOSE = (
    'Set model = "PROVIDER:NAME", such as "anthropic:claude-sonnet-5-5", in config.toml, '
    "at the top level or under [roles.ROLE]."
)
_THINKING_LEVELS: dict[str, ThinkingLevel] = {"off": False} | {level: level for level in get_args(ThinkingEffort)}


class LanguageModel:
    def __init__(self, name: str, thinking: str | None = None) -> None:
        if not name:
            raise RequestError(INTERNAL_ERROR, f"The built-in harness has no model. {_HOW_TO_CHOOSE}")
        provider_name, _, model_name = name.partition(":")
        if not model_name:
            raise RequestError(INTERNAL_ERROR, f"The model {name!r} is not PROVIDER:NAME. {_HOW_TO_CHOOSE}")
        if provider_name == "openai" and os.environ.get("OPENAI_BASE_URL"):
            provider_name = "openai-chat"  # local servers rarely have the Responses API
        self._name = name
        self._settings = ModelSettings(cache=True)
        if thinking in _THINKING_LEVELS:
            self._settings["thinking"] = _THINKING_LEVELS[thinking]
        self._provider = _open_provider(provider_name)
        try:
            self._model = infer_model(f"{provider_name}:{model_name}", lambda _: self._provider)
        except UserError as error:
            raise RequestError(INTERNAL_ERROR, f"{name} cannot be used. {_HOW_TO_CHOOSE} ({error})") from error

    @property
    def context_size(self) -> int:
        """The size of the context window in tokens, or 0 if it is not known."""
        return self._model.context_window or 0

    async def respond(
        self, instructions: str, messages: Sequence[ModelMessage], tools: Mapping[str, Tool]
    ) -> ModelResponse:
        """Make one model request.

        Raise `ModelContextWindowExceededError`, which the caller can recover from, or `RequestError` for the rest.
        """
        parameters = ModelRequestParameters(
            instruction_parts=[InstructionPart(instructions)],
            function_tools=[
                # Strict mode takes only a part of JSON Schema, and few local servers have it.
                ToolDefinition(
                    name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
                )
                for tool in tools.values()
            ],
        )
        try:
            response = await model_request(
                self._model, messages, model_settings=self._settings, model_request_parameters=parameters
            )
        except ModelContextWindowExceededError:
            raise
        except (AgentRunError, UserError) as error:
            raise self._explain(error) from error
        if response.finish_reason == "error":
            raise RequestError(INTERNAL_ERROR, f"{self._name} broke off its reply: {response.provider_details}")
        if response.usage.cost is None and response.model_name:
            with suppress(LookupError):  # a local or very new model has no price
                response.usage.cost = response.cost().total_price
        return response

    def _explain(self, error: Exception) -> RequestError:
        match error:
            case ModelAuthenticationError():
                variable = " or ".join(self._provider.credential_env_vars) or "the provider's key variable"
                advice = f"Set {variable} to a key that may use it."
                return RequestError(AUTH_REQUIRED, f"Access to {self._name} was refused. {advice} ({error})")
            case ModelRateLimitError() | ModelHTTPError(status_code=HTTPStatus.TOO_MANY_REQUESTS):
                message = f"{self._name} is at a rate or usage limit. ({error})"
                return RequestError(INTERNAL_ERROR, message, {"errorKind": "rate_limit"})
            case ModelNotFoundError():
                return RequestError(INTERNAL_ERROR, f"There is no model {self._name}. {_HOW_TO_CHOOSE} ({error})")
            case _:
                return RequestError(INTERNAL_ERROR, f"{self._name} at {self._provider.base_url} failed: {error}")


def _open_provider(name: str) -> Provider[object]:
    try:
        infer_provider_class(name)
    except ValueError as error:
        raise RequestError(INTERNAL_ERROR, f"There is no provider {name!r}. {_HOW_TO_CHOOSE}") from error
    except ImportError as error:
        message = f"The provider {name!r} needs a package that is missing where Herdsman is installed. {error}"
        raise RequestError(INTERNAL_ERROR, message) from error
    try:
        return infer_provider(name)
    except UserError as error:
        # pydantic-ai's message names the variable, amid advice on Python code that the user does not write.
        variables = " or ".join(re.findall(r"`([A-Z][A-Z0-9_]+)`", str(error)))
        advice = f"Set {variables} in the shell from which you run herdsman." if variables else str(error)
        raise RequestError(AUTH_REQUIRED, f"The provider {name!r} is not set up. {advice}") from error
