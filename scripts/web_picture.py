"""Takes the README's picture of the web view: the review of the demo's goal. `make picture` runs it."""

import shutil
import sys

from playwright.sync_api import sync_playwright

from herdsman.cli.demo.command import start_night
from herdsman.cli.demo.isolation import isolated_demo
from herdsman.client.startup import connect

_TIMEOUT_MILLISECONDS = 240_000


def take_picture(path: str) -> None:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(viewport={"width": 1280, "height": 860}, device_scale_factor=1.5)
        page.set_default_timeout(_TIMEOUT_MILLISECONDS)
        with isolated_demo() as (home, project):
            start_night(home, project.path)
            page.goto(connect(home).web()["url"])
            page.get_by_role("link", name="Review").click()
            page.locator("tr", has_text="assertEqual").first.get_by_role("button").click()
            page.keyboard.type("Test a card with a negative value too.")
            page.screenshot(path=path, caret="hide")


if __name__ == "__main__":
    take_picture(sys.argv[1])
