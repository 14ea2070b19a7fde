"""top: opens the screen, or prints `status` where there is no terminal."""

import sys
from argparse import Namespace

from herdsman.cli.output import Exit, is_screen
from herdsman.cli.status import status
from herdsman.cli.terminal import has_terminal, here
from herdsman.client.startup import connect
from herdsman.settings.home import Home


def top(arguments: Namespace) -> int | None:
    if arguments.json or not has_screen():
        status(Namespace(json=arguments.json, all=False))
        return None
    return open_top(Home.of_user())


def has_screen() -> bool:
    return has_terminal() and is_screen(sys.stdout)


def open_top(home: Home) -> int:
    warnings = connect(home).status(folder=here())["warnings"]  # it also finds what was merged by hand

    from herdsman.cli.top.app import Top  # on use: Textual is slow to import

    (app := Top(home, warnings)).run()
    return app.return_code or Exit.DONE
