"""Sets a conversation's model and thinking, through ACP's config options."""

from collections.abc import Sequence

import acp
from acp import schema

from herdsman.harness.link import Link
from herdsman.harness.port import FailureKind
from herdsman.model.errors import Code, HerdsmanError, listing


class ModelRefusedError(HerdsmanError):
    pass


class Options:
    def __init__(self, link: Link, conversation: str, offered: Sequence[object]) -> None:
        self._link = link
        self._conversation = conversation
        self._offered = offered

    async def choose_model(self) -> str | None:
        """The model that it then has, where that is known."""
        program = self._link.dialect.program
        if not (option := self._select("model")):
            return program.model
        if program.entry.model_variable:
            return program.preferred_model or program.model or option.current_value
        if program.preferred_model and not await self._refusal_of(option, program.preferred_model):
            return program.preferred_model
        if program.model and (error := await self._refusal_of(option, program.model)):
            offered = listing(_values_of(option))
            message = f"The harness `{program.name}` refused the model `{program.model}`: {error}. It has: {offered}."
            raise ModelRefusedError(Code.NOT_FOUND, message) from error
        return program.model or option.current_value

    async def choose_thinking(self) -> None:
        """After the model, as the levels are that model's. One that it lacks changes nothing."""
        wanted, option = self._link.dialect.opening.thinking, self._select("thought_level")
        spellings = ("off", "none") if wanted == "off" else (wanted,)
        if option and (level := next((each for each in _values_of(option) if each in spellings), None)):
            await self._refusal_of(option, level)

    def _select(self, category: str) -> schema.SessionConfigOptionSelect | None:
        selects = (each for each in self._offered if isinstance(each, schema.SessionConfigOptionSelect))
        return next((each for each in selects if category in (each.id, each.category)), None)

    async def _refusal_of(self, option: schema.SessionConfigOptionSelect, value: str) -> acp.RequestError | None:
        """Set it. None where the harness takes that."""
        if value == option.current_value:
            return None
        try:
            reply = await self._link.agent.set_config_option(
                config_id=option.id, session_id=self._conversation, value=value
            )
        except acp.RequestError as error:
            if self._link.kind_of(error) is not FailureKind.ERROR:
                raise
            return error
        self._offered = reply.config_options if reply else self._offered
        return None


def _values_of(option: schema.SessionConfigOptionSelect) -> list[str]:
    return [each.value for each in option.options if hasattr(each, "value")]
