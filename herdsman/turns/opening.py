"""What a session's conversation is opened with."""

import functools

from herdsman.harness.outfitting import Outfit
from herdsman.harness.port import Opening, Program
from herdsman.services import Services
from herdsman.sessions.briefs import brief_for
from herdsman.store.tables import Session
from herdsman.turns.definition import thinking_of
from herdsman.turns.permissions import editing_for


async def outfit_for(services: Services, session: Session, token: str, program: Program) -> Outfit:
    settings = (rulebook := services.rulebook(session.project)).settings
    needs_git_dirs = session.project and program.entry.sandboxed
    opening = functools.partial(
        Opening,
        folder=session.folder,
        brief=brief_for(session, settings),
        resume=session.conversation if session.conversation_harness == program.name else None,
        editing=editing_for(rulebook, session),
        asks_for_commands=settings.permissions == "ask",
        git_dirs=await services.workspace(session).git_dirs() if needs_git_dirs else (),
        toolset=session.toolset,
        thinking=thinking_of(session.definition),
    )
    return Outfit(program, settings, session.id, token, settings.roles.of(session.role).mcp_servers, opening)
