"""hub start, stop and status."""

import os
from argparse import Namespace

from herdsman.cli.output import respond
from herdsman.client.connection import running_hub
from herdsman.client.startup import HUB_COMMAND, connect, ensure_hub, hub_environment, wait_until_settled
from herdsman.home import Home

_NOT_RUNNING = {"hub": None, "running": False, "pid": None, "url": None}


def start(arguments: Namespace) -> None:
    home = Home.of_user()
    if arguments.foreground:
        home.create()
        environment = hub_environment(home)
        os.chdir(home.path)
        os.execve(HUB_COMMAND[0], [*HUB_COMMAND, *["--json"] * arguments.json], environment)
    ensure_hub(home)
    status(arguments)


def stop(arguments: Namespace) -> None:
    home = Home.of_user()
    if not running_hub(home):
        respond(arguments, _NOT_RUNNING, "The hub is not running.")
        return
    answer = connect(home).ask("hub_stop")
    wait_until_settled(home)
    respond(
        arguments, _NOT_RUNNING | {"hub": answer["hub"]}, "The hub has stopped. The next start carries on its work."
    )


def status(arguments: Namespace) -> None:
    if answer := running_hub(Home.of_user()):
        respond(arguments, answer, f"The hub runs as process {answer['pid']}, at {answer['url']}.")
    else:
        respond(arguments, _NOT_RUNNING, "The hub is not running.")
