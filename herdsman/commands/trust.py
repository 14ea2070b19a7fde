"""Trusts a project's own settings and policies, in the version that the person was shown."""

from herdsman.commands.projects import Here, require_location
from herdsman.door.declarations import command
from herdsman.model.answers import Answer
from herdsman.model.errors import Code, HerdsmanError
from herdsman.policy.rulebook import Rulebook, read_rulebook
from herdsman.services import Services
from herdsman.settings.trust import Trust
from herdsman.store.transaction import Tx


class Grant(Here):
    versions: list[str]


@command(action="trust")
async def untrusted(services: Services, arguments: Here) -> Answer:
    sources = (await _valid_rulebook(services, arguments)).untrusted
    return {"files": [{"path": str(each.path), "version": each.version, "text": each.text()} for each in sources]}


@command()
async def trust(services: Services, arguments: Grant) -> Answer:
    sources = (await _valid_rulebook(services, arguments)).untrusted
    if [source.version for source in sources] != arguments.versions:
        raise HerdsmanError(Code.STALE, "The files changed while you read them. Run `herdsman trust` again.")
    paths = [str(source.path) for source in sources]
    if sources:
        Trust(services.home).grant(sources)
        await services.store.run(Tx.record, "project.trusted", None, files=paths)
    return {"trusted": paths}


async def _valid_rulebook(services: Services, here: Here) -> Rulebook:
    rulebook = read_rulebook(services.home, (await require_location(here.folder)).root)
    rulebook.check()
    return rulebook
