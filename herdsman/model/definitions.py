"""What an Agent is made from. A copy is stored with each Agent, so a field may be added but never changed."""

from herdsman.model.validation import StrictModel

MODEL_ALIASES = ("sonnet", "opus", "haiku")


class Definition(StrictModel):
    name: str
    description: str = ""
    instructions: str = ""  # the file's body
    source: str = ""  # the file's path, or "bundled"
    written_for: str | None = None  # the harness from whose own folder it was imported
    harness: str | None = None
    model: str | None = None
    thinking: str | None = None
    tools: tuple[str, ...] | None = None  # the harness's own that it may use, by any harness's names. None is all
    exclude_tools: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()  # the definitions that it may delegate to; "*" is any

    @property
    def required_model(self) -> str | None:
        """The model, if one of Herdsman's own files names it in full. Any other `model` is a wish, and never fails."""
        is_wish = self.written_for or (self.model or "").lower() in ("inherit", *MODEL_ALIASES)
        return None if is_wish else self.model
