"""The built-in harness, which takes its toolset and thinking level as session options."""

from herdsman.adapters.harness.dialects.plain import Dialect, Json


class Builtin(Dialect):
    def session_options(self, *, for_command: bool) -> Json:
        return {"toolset": self.options.toolset.model_dump(), "thinking": self.options.thinking}
