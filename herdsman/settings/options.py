"""The flags of `herdsman run`, which outrank the settings."""

from herdsman.model.validation import StrictModel
from herdsman.settings.schema import Settings


class RunOptions(StrictModel):
    harness: str | None = None
    model: str | None = None
    check: str | None = None
    auto_merge: bool | None = None
    plan: bool | None = None

    def over(self, settings: Settings) -> Settings:
        """Apply these options to settings. The program is left out, since each session keeps its own from its start."""
        mode = None if self.auto_merge is None else "auto" if self.auto_merge else "ask"
        if not (changes := {key: value for key, value in (("check", self.check), ("mode", mode)) if value}):
            return settings
        return settings.model_copy(update={"integration": settings.integration.model_copy(update=changes)})

    def updated(self, given: "RunOptions") -> "RunOptions":
        """A copy with the options that `given` sets."""
        harness, model = self.program(given.harness, given.model)
        return self.model_copy(update=given.model_dump(exclude_none=True) | {"harness": harness, "model": model})

    def program(self, harness: str | None, model: str | None) -> tuple[str | None, str | None]:
        """The harness and model asked for, or else these options'.

        A model's name does not follow to another harness.
        """
        return harness or self.harness, model or (self.model if harness in (None, self.harness) else None)
