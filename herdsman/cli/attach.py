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

from herdsman.adapters.git.location import Location
from herdsman.adapters.workspace.variables import for_worktree
from herdsman.cli.output import respond, warn
from herdsman.cli.terminal import has_terminal, here
from herdsman.client.startup import connect, revive
from herdsman.model.api.commands import AttachedLead
from herdsman.model.environment import inheritable, with_added
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home


def attach(arguments: Namespace) -> None:
    lead = connect().attach(
        branch=arguments.branch,
        folder=here(),
        pid=os.getpid(),
        posix_session=os.getsid(0),
        path=os.environ.get("PATH", ""),
        has_terminal=has_terminal(),
    )
    name, program = lead["name"], Path(lead["command"][0]).name
    warn(f"{name} is paused, and yours until you quit. It has none of Herdsman's tools meanwhile.")
    try:
        status = _run(lead)
    except (OSError, ValueError) as error:
        raise HerdsmanError(Code.UNAVAILABLE, f"Could not start {program}: {error}. {_hand_back(lead)[1]}") from error
    if status < 0:  # it may be a mere wrapper, so the hub looks for what is left of it
        outcome = f"{name} is Herdsman's again once nothing of that program runs."
        raise HerdsmanError(Code.UNAVAILABLE, f"{program} was ended by signal {-status}. {outcome}")
    row, outcome = _hand_back(lead)
    if status:
        raise HerdsmanError(Code.UNAVAILABLE, f"{program} exited with status {status}. {outcome}")
    respond(arguments, row, outcome)


def _run(lead: AttachedLead) -> int:
    """Run the terminal program, and return its exit status."""
    environment = with_added(inheritable(os.environ), lead["variables"]) | {"PWD": lead["folder"]}
    if root := lead["project"]:
        environment = for_worktree(environment, Location(Path(root, ".git"), Path(root)), Path(lead["folder"]))
    modes = termios.tcgetattr(sys.stdin)
    # Ctrl-C and Ctrl-\ are for the program. They get an empty handler, because it would inherit SIG_IGN.
    for key in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(key, lambda *_: None)
    # The program draws on standard error, since standard output may be a pipe for --json.
    program = subprocess.Popen(lead["command"], cwd=lead["folder"], env=environment, stdout=sys.stderr)
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda number, _: program.send_signal(number))
    status = program.wait()
    with suppress(termios.error):  # the terminal may have closed
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)  # a program that crashes leaves it raw
    return status


def _hand_back(lead: AttachedLead) -> tuple[Mapping[str, object], str]:
    """Give the Lead back to the hub. Return its row, and a sentence on what became of it."""
    if not revive(Home.of_user()):
        stored = {key: value for key, value in lead.items() if key not in ("command", "variables")}
        return stored, f"The hub is stopped. {lead['name']} is Herdsman's again at `herdsman hub start`."
    row = connect().hand_back(session=lead["session"], pid=os.getpid())
    state = {"paused": ", and stays paused", "ended": ", and has ended"}.get(row["status"], "")
    return row, f"{row['name']} is Herdsman's again{state}."
