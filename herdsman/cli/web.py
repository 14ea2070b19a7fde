"""The command web."""

import os
import sys
import webbrowser
from argparse import Namespace

import segno

from herdsman.cli.output import respond, table, warn
from herdsman.cli.terminal import here
from herdsman.client.startup import connect
from herdsman.model.api.commands import DeviceList
from herdsman.model.clock import local_time


def web(arguments: Namespace) -> None:
    hub = connect()
    if arguments.devices or arguments.revoke:
        listed = hub.revoke(id=arguments.revoke) if arguments.revoke else hub.devices()
        respond(arguments, listed, _describe(listed))
        return
    link = hub.web(url=arguments.url, folder=here(), environment=dict(os.environ))
    if arguments.url and not arguments.json:
        warn(f"Have your front forward to {link['forward_to']}, and then scan this with the phone:")
        segno.make(link["url"], error="l").terminal(sys.stderr, compact=True)
    respond(arguments, link, link["url"])
    warn(f"That address signs one browser in, within {link['minutes']} minutes.")
    if not (arguments.url or arguments.no_open):
        open_browser(link["url"])


def open_browser(url: str) -> None:
    """Open a graphical browser, if there is one. One in the terminal cannot run the page."""
    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        webbrowser.open(url)


def _describe(listed: DeviceList) -> str:
    rows = [(row["id"], row["name"], local_time(row["time"]), row["origin"]) for row in listed["devices"]]
    return table(("ID", "BROWSER", "SINCE", "ADDRESS"), rows) if rows else "No browser is signed in."
