"""How soon the web view's largest pages can be used, in Chromium, and what an idle tab costs the hub."""

import inspect
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks import history
from benchmarks.figures import MS, Figure, medians, milliseconds
from benchmarks.stage import Stage

_SESSIONS, _GOALS, _LINES = 200, 500, 5000
_ROUNDS = 5
_IDLE_SECONDS = 30


def measure(stage: Stage) -> Iterator[Figure]:
    _fill(stage)
    hub, link = stage.start_hub(), stage.hub.web()
    review = "/projects/p1/review?branch="
    pages = {
        f"{_SESSIONS} sessions": ("/sessions", ".sessions a"),
        f"the board of {_GOALS} goals": ("/projects/p1", ".tile"),
        "their report": ("/projects/p1/report", ".rows a"),
        f"a diff of {_LINES} lines in 25 files": (f"{review}files-25", ".diff button"),
        "in one file": (f"{review}files-1", ".diff button"),
    }
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link["url"])
        page.locator("nav").wait_for()
        for name, (address, selector) in pages.items():
            timing = partial(milliseconds, partial(_open, page, link["forward_to"] + address, selector))
            with stage.profiled(selector):
                yield Figure(f"web: {name}", medians({name: timing}, _ROUNDS)[name], "ms", at_most=MS)
        for name, address in (("an idle tab", f"{link['forward_to']}/projects/p1"), ("no tab", "about:blank")):
            page.goto(address, wait_until="load")
            time.sleep(_ROUNDS)
            before = sum(hub.cpu_times()[:2])
            time.sleep(_IDLE_SECONDS)
            yield Figure(f"web: the hub with {name}", (sum(hub.cpu_times()[:2]) - before) / _IDLE_SECONDS * 100, "%")


def _open(page: Page, url: str, selector: str) -> None:
    """Load an address afresh, and return once its content has been drawn."""
    page.goto(url)
    page.evaluate(
        """async (selector) => {
            do await new Promise(requestAnimationFrame); while (!document.querySelector(selector));
            await new Promise(requestAnimationFrame);
        }""",
        selector,
    )


def _fill(stage: Stage) -> None:
    stage.start_hub()
    manager, code = stage.join("manager").client, inspect.getsource(inspect).splitlines(keepends=True) * 2
    for files in (25, 1):
        folder = Path(str(manager.delegate_work(task="Write much.", branch=f"files-{files}").get("worktree")))
        for number in range(files):
            (folder / f"part_{number}.py").write_text("".join(code[: _LINES // files]))
        stage.run("git", "add", ".", folder=folder)
        stage.run("git", "commit", "--message", "Write much", folder=folder)
    for number in range(_GOALS):
        stage.hub.add(text=f"Do the thing with the number {number}.", folder=str(stage.repository))
    stage.wait_until_idle()
    stage.herdsman("hub", "stop")
    history.fill(stage.home.database, stage.repository, "p1", _SESSIONS, _SESSIONS * 50)
