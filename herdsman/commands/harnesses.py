"""Installs a harness for the person."""

from herdsman.door.arguments import Word
from herdsman.door.declarations import command
from herdsman.harness import installation
from herdsman.model.answers import Answer
from herdsman.model.environment import inheritable
from herdsman.model.shapes import Shape
from herdsman.process.child import Context
from herdsman.services import Services
from herdsman.store.transaction import Tx


class OnHarness(Shape):
    harness: Word


class Install(OnHarness):
    environment: dict[str, str]


@command(action="install")
async def review_installation(services: Services, arguments: OnHarness) -> Answer:
    """What `install` would do."""
    return {"summary": installation.describe_installation(services.home, arguments.harness)}


@command()
async def install(services: Services, arguments: Install) -> Answer:
    name = arguments.harness
    context = Context(inheritable(arguments.environment), services.mark(f"install-{name}"))
    async with services.lock("install", name):
        folder = await installation.install(services.home, name, context)
    await services.store.run(Tx.record, "harness.installed", None, harness=name, folder=str(folder))
    return {"harness": name, "folder": str(folder)}
