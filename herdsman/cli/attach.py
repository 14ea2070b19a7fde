"""attach: runs a Lead's own terminal program, and hands the Lead back when that ends."""

import os
import signal
import subprocess
import sys
import termios
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from herdsman.cli.output import respond, warn
from herdsman.cli.terminal import has_terminal, here
from herdsman.client.startup import connect, revive
from herdsman.model.api.commands import AttachedLead
from herdsman.model.environment import inheritable, with_added
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home


def attach(arguments: Namespace) -> None:
    loan = connect().attach(
        branch=arguments.branch,
        folder=here(),
        pid=os.getpid(),
        posix_session=os.getsid(0),
        path=os.environ.get("PATH", ""),
        has_terminal=has_terminal(),
    )
    name, program = loan["name"], Path(loan["command"][0]).name
    warn(f"{name} is paused, and yours until you quit. It has none of Herdsman's tools meanwhile.")
    try:
        status = _run(loan)
    except (OSError, ValueError) as error:
        raise HerdsmanError(Code.UNAVAILABLE, f"Could not start {program}: {error}. {_hand_back(loan)[1]}") from error
    if status < 0:  # it may be a mere wrapper, so the hub looks for what is left of it
        fate = f"{name} is Herdsman's again once nothing of that program runs."
        raise HerdsmanError(Code.UNAVAILABLE, f"{program} was ended by signal {-status}. {fate}")
    row, fate = _hand_back(loan)
    if status:
        raise HerdsmanError(Code.UNAVAILABLE, f"{program} exited with status {status}. {fate}")
    respond(arguments, row, fate)


def _run(loan: AttachedLead) -> int:
    environment = with_added(inheritable(os.environ), loan["variables"]) | {"PWD": loan["folder"]}
    modes = termios.tcgetattr(sys.stdin)
    # These keys are the program's. A handler, as it would inherit their being ignored.
    for key in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(key, lambda *_: None)
    # Its screen is the terminal even where the output is taken for the JSON.
    program = subprocess.Popen(loan["command"], cwd=loan["folder"], env=environment, stdout=sys.stderr)
    for farewell in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(farewell, lambda number, _: program.send_signal(number))
    status = program.wait()
    with suppress(termios.error):  # the terminal may have closed
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)  # a program that crashes leaves it raw
    return status


def _hand_back(loan: AttachedLead) -> tuple[Mapping[str, object], str]:
    """The Lead's row, and its fate in words."""
    if not revive(Home.of_user()):
        stored = {key: value for key, value in loan.items() if key not in ("command", "variables")}
        return stored, f"The hub is stopped. {loan['name']} is Herdsman's again at `herdsman hub start`."
    row = connect().hand_back(session=loan["session"], pid=os.getpid())
    state = {"paused": ", and stays paused", "ended": ", and has ended"}.get(row["status"], "")
    return row, f"{row['name']} is Herdsman's again{state}."
