"""Works out how to start a harness, on the machine that will run it."""

import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from herdsman.adapters.harness.dialects import dialect_of
from herdsman.adapters.harness.dialects.plain import Dialect
from herdsman.adapters.harness.interface import ConversationOptions, HubServer, Program
from herdsman.adapters.harness.selection import Programs
from herdsman.adapters.process.command_factory import Command, LaunchContext
from herdsman.model.environment import HOME, TOKEN, URL
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.schema import McpServer, Settings

_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class LaunchSpec:
    """The `CommandFactory` for a session's harness. The command's metadata is the harness's dialect."""

    program: Program
    settings: Settings
    session_id: str
    token: str
    servers: Mapping[str, McpServer]
    make_options: Callable[..., ConversationOptions]  # takes the fields that depend on the machine

    def __call__(self, context: LaunchContext) -> Command[Dialect]:
        environment, url = context.environment, context.hub_url
        found = Programs(context.home, self.settings, environment).named(self.program.name, self.program.model)
        identity = {HOME: str(context.home.path), URL: url, "HERDSMAN_SESSION": self.session_id, TOKEN: self.token}
        options = self.make_options(
            private_folder=context.private_folder,
            hub=HubServer(url, self.token, identity),
            servers={name: _expand_variables(name, server, environment) for name, server in self.servers.items()},
        )
        # The harness is the one on the person's PATH. That which it runs with may have a worktree's folders instead.
        name, *arguments = found.command
        command = [shutil.which(name, path={**environment, **found.environment}.get("PATH")) or name, *arguments]
        dialect = dialect_of(replace(self.program, command=command), options)
        return Command(dialect.command(), dialect.environment(environment), dialect)


def _expand_variables(name: str, server: McpServer, environment: Mapping[str, str]) -> McpServer:
    """Replace each `${NAME}` in a server's settings from the environment.

    The syntax keeps secrets out of the settings. It is expanded here, since some harnesses pass a server none of their
    environment.
    """

    def value_of(match: re.Match[str]) -> str:
        if match[1] not in environment:
            advice = "Export it and run `herdsman hub stop`, or take it out of the settings."
            raise HerdsmanError(Code.NOT_FOUND, f"The MCP server `{name}` needs {match[0]}, which is not set. {advice}")
        return environment[match[1]]

    return server.with_values(lambda text: _VARIABLE.sub(value_of, text))
