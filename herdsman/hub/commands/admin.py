"""The hub's own life.

Trusts a project's own settings and policies, in the version that the person was shown.

Installs a harness for the person.
"""

import os

import anyio

from herdsman import __version__
from herdsman.adapters.harness import installation
from herdsman.adapters.process.child import Context
from herdsman.core.services import Services
from herdsman.hub.arguments import NoArguments, Word
from herdsman.hub.commands.projects import Here, require_location
from herdsman.hub.declare import command
from herdsman.model.answers import JsonObject
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import StrictModel
from herdsman.policy.project_config import ProjectConfig
from herdsman.settings.trust import Trust
from herdsman.store.transaction import Tx


@command()
async def hub_status(services: Services, arguments: NoArguments) -> JsonObject:
    return status_of_hub(services)


@command()
async def hub_stop(services: Services, arguments: NoArguments) -> JsonObject:
    services.stop()
    return status_of_hub(services)


def status_of_hub(services: Services) -> JsonObject:
    return {
        "running": not services.stopping.is_set(),
        "pid": os.getpid(),
        "url": services.address.url,
        "version": __version__,
        "foreground": services.foreground,
    }


class Grant(Here):
    versions: list[str]


@command(action="trust")
async def untrusted(services: Services, arguments: Here) -> JsonObject:
    sources = (await _valid_config(services, arguments)).untrusted
    return {"files": [{"path": str(each.path), "version": each.version, "text": each.text()} for each in sources]}


@command()
async def trust(services: Services, arguments: Grant) -> JsonObject:
    sources = (await _valid_config(services, arguments)).untrusted
    if [source.version for source in sources] != arguments.versions:
        raise HerdsmanError(Code.STALE, "The files changed while you read them. Run `herdsman trust` again.")
    paths = [str(source.path) for source in sources]
    if sources:
        await anyio.to_thread.run_sync(lambda: Trust(services.home).grant(sources))
        await services.store.run(Tx.record, None, {"type": "project.trusted", "files": paths})
    return {"trusted": paths}


async def _valid_config(services: Services, here: Here) -> ProjectConfig:
    config = await services.config.read((await require_location(here.folder)).root)
    config.check()
    return config


class OnHarness(StrictModel):
    harness: Word


class Install(OnHarness):
    environment: dict[str, str]


@command(action="install")
async def review_installation(services: Services, arguments: OnHarness) -> JsonObject:
    """What `install` would do."""
    return {"summary": installation.describe_installation(services.home, arguments.harness)}


@command()
async def install(services: Services, arguments: Install) -> JsonObject:
    name = arguments.harness
    context = Context(inheritable(arguments.environment), services.address.mark(f"install-{name}"))
    async with services.locks.install(name):
        folder = await installation.install(services.home, name, context)
    await services.store.run(Tx.record, None, {"type": "harness.installed", "harness": name, "folder": str(folder)})
    return {"harness": name, "folder": str(folder)}
