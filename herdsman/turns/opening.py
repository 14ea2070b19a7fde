"""What a session's conversation is opened with."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from herdsman.harness.port import HubServer, Opening, Program
from herdsman.home import Home
from herdsman.model.environment import HOME, TOKEN, URL
from herdsman.model.errors import Code, HerdsmanError
from herdsman.services import Services
from herdsman.sessions.briefs import brief_for
from herdsman.settings.schema import McpServer
from herdsman.store.tables import Session
from herdsman.turns.definition import thinking_of
from herdsman.turns.permissions import editing_for

_VARIABLE = re.compile(r"\$\{(\w+)\}")


@contextmanager
def private_folder(home: Home, session: Session) -> Iterator[Path]:
    folder = home.launches / session.id
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


async def opening_for(services: Services, session: Session, token: str, program: Program, private: Path) -> Opening:
    rulebook, url = services.rulebook(session.project), services.address.url
    of_role, environment = rulebook.settings.roles.of(session.role), services.environments.of(session)
    identity = {HOME: str(services.home.path), URL: url, "HERDSMAN_SESSION": session.id}
    return Opening(
        folder=session.folder,
        private_folder=private,
        brief=brief_for(session, rulebook.settings),
        hub=HubServer(url, token, identity | {TOKEN: token}),
        servers={name: _filled_in(name, server, environment) for name, server in of_role.mcp_servers.items()},
        resume=session.conversation if session.conversation_harness == program.name else None,
        editing=editing_for(rulebook, session),
        asks_for_commands=rulebook.settings.permissions == "ask",
        git_dirs=await services.workspace(session.project, session.folder).git_dirs()
        if session.project and program.entry.sandboxed
        else (),
        toolset=session.toolset,
        thinking=thinking_of(session.definition),
    )


def _filled_in(name: str, server: McpServer, environment: Mapping[str, str]) -> McpServer:
    """`${NAME}` keeps a secret out of the settings, and some harnesses pass a server none of their environment."""

    def value_of(match: re.Match[str]) -> str:
        if match[1] not in environment:
            cure = "Export it and run `herdsman hub stop`, or take it out of the settings."
            raise HerdsmanError(Code.NOT_FOUND, f"The MCP server `{name}` needs {match[0]}, which is not set. {cure}")
        return environment[match[1]]

    return server.with_values(lambda text: _VARIABLE.sub(value_of, text))
