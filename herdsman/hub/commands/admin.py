"""Commands for the hub itself: its status and its stop, trust in a project's files, and installing harnesses."""

import os

import anyio

from herdsman import __version__
from herdsman.adapters.harness import installation
from herdsman.adapters.process.child import Context
from herdsman.core.services import Services
from herdsman.hub.arguments import InFolder, NoArguments, Word, environment_or_default
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import require_location
from herdsman.hub.declare import command
from herdsman.model.api.commands import HubStatus, InstallationPlan, Installed, Trusted, UntrustedFiles
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import StrictModel
from herdsman.policy.project_config import ProjectConfig
from herdsman.settings.trust import Trust
from herdsman.store.transaction import Tx


class GrantTrust(InFolder):
    versions: list[str]


class OnHarness(StrictModel):
    harness: Word


class Install(OnHarness):
    environment: dict[str, str] | None = None


@command()
async def hub_status(call: CommandContext, arguments: NoArguments) -> HubStatus:
    """Describe the hub's process."""
    return status_of_hub(call.services)


@command()
async def hub_stop(call: CommandContext, arguments: NoArguments) -> HubStatus:
    """Tell the hub to stop. The answer comes before it has."""
    call.services.stop()
    return status_of_hub(call.services)


@command(action="trust")
async def untrusted(call: CommandContext, arguments: InFolder) -> UntrustedFiles:
    """Show the project's own settings and policies that the person has yet to trust."""
    sources = (await _valid_config(call)).untrusted
    return {"files": [{"path": str(each.path), "version": each.version, "text": each.text()} for each in sources]}


@command()
async def trust(call: CommandContext, arguments: GrantTrust) -> Trusted:
    """Trust the files that `untrusted` showed, if they still have those versions."""
    sources = (await _valid_config(call)).untrusted
    if [source.version for source in sources] != arguments.versions:
        raise HerdsmanError(Code.STALE, "The files changed while you read them. Run `herdsman trust` again.")
    paths = [str(source.path) for source in sources]
    if sources:
        await anyio.to_thread.run_sync(lambda: Trust(call.services.home).grant(sources))
        await call.services.store.run(Tx.record, None, {"type": "project.trusted", "files": paths})
    return {"trusted": paths}


@command(action="install")
async def review_installation(call: CommandContext, arguments: OnHarness) -> InstallationPlan:
    """Describe what `install` would do."""
    return {"summary": installation.describe_installation(call.services.home, arguments.harness)}


@command()
async def install(call: CommandContext, arguments: Install) -> Installed:
    """Install a harness's tested version under the hub's home."""
    services = call.services
    name = arguments.harness
    context = Context(
        inheritable(environment_or_default(arguments.environment)), services.address.mark(f"install-{name}")
    )
    async with services.locks.install(name):
        folder = await installation.install(services.home, name, context)
    await services.store.run(Tx.record, None, {"type": "harness.installed", "harness": name, "folder": str(folder)})
    return {"harness": name, "folder": str(folder)}


def status_of_hub(services: Services) -> HubStatus:
    return {
        "running": not services.stopping.is_set(),
        "pid": os.getpid(),
        "url": services.address.url,
        "version": __version__,
        "foreground": services.foreground,
    }


async def _valid_config(call: CommandContext) -> ProjectConfig:
    config = await call.services.config.read((await require_location(call.require_folder())).root)
    config.check()
    return config
