"""Takes the manual's picture of `top`, in the middle of the demo. `make picture` runs it."""

import re
import sys
import threading
from pathlib import Path

import anyio

from herdsman.cli.demo.command import start_night
from herdsman.cli.demo.isolation import isolated_demo
from herdsman.cli.demo.model_server import Reply, Request
from herdsman.cli.demo.script import play
from herdsman.cli.top.app import Top
from herdsman.client.startup import connect
from herdsman.settings.home import Home

_SIZE = (120, 22)
_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 0.2
_WEB_FONTS = re.compile(r"@font-face \{.*?\}", re.DOTALL)


def take_picture() -> str:
    """Return an SVG of the moment when the first branch has merged, a question waits, and two reviewers are at work."""
    taken, held = threading.Event(), threading.Semaphore(0)

    def model(request: Request) -> Reply:
        if (reply := play(request)).text.startswith("The commit comes") and "test_tax" not in reply.text:
            held.release()
            taken.wait()
        return reply

    with isolated_demo(model) as (home, project):
        try:
            start_night(home, project.path)
            if not all(held.acquire(timeout=_TIMEOUT_SECONDS) for _ in range(2)):
                raise TimeoutError("The demo's reviewers did not start.")
            return _WEB_FONTS.sub("", anyio.run(_shoot, home))
        finally:
            taken.set()


async def _shoot(home: Home) -> str:
    with anyio.fail_after(_TIMEOUT_SECONDS):
        while not _is_settled(home):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
        async with (app := Top(home)).run_test(size=_SIZE) as pilot:
            while not app.query("#transcript .said"):
                await pilot.pause(_POLL_SECONDS)
            await pilot.pause(_POLL_SECONDS)
            return app.export_screenshot(simplify=True)


def _is_settled(home: Home) -> bool:
    status = connect(home).status()
    return any(row["merged"] for row in status["assignments"]) and status["sessions"][0]["status"] == "idle"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(take_picture(), encoding="utf-8")
