"""A real Chromium for the web view. A test fails if a page logs an error, or loads anything from elsewhere."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.rig.waiting import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


class Browser:
    def __init__(self, context):
        self.context, self.problems, self.requests = context, [], []
        context.set_default_timeout(PATIENCE * 1000)
        context.on("weberror", lambda error: self.problems.append(str(error.error)))
        context.on("console", lambda message: "Content Security" in message.text and self.problems.append(message.text))
        context.on("request", lambda request: self.requests.append(request.url))
        self.page = context.new_page()

    def sign_in(self, url):
        self.origin = url.partition("/#")[0]
        self.page.goto(url)
        self.page.get_by_role("heading", name="Needs you").wait_for()
        return self.page

    def visit(self, address):
        """Open an address, and wait until its page and the parts near the screen have loaded."""
        self.page.goto(self.origin + address)
        self.page.locator("main").wait_for()
        expect(self.page.locator("[data-part]:not([data-loaded])")).to_have_count(0)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def follow(self, name, within=None):
        (within or self.page).get_by_role("link", name=name).first.click()

    def confirm(self, name):
        """Press a button of the open dialog, and wait until that has closed."""
        self.press(name, dialog := self.page.get_by_role("dialog"))
        expect(dialog).to_be_hidden()

    def faults(self):
        """What axe finds on the page, and whether that is wider than the screen."""
        found = [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(self.page).response["violations"]]
        return found + ["too wide"] * self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


@contextmanager
def open_browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield (browser := Browser(chromium.new_context()))
    assert browser.problems == []
    assert {urlsplit(url).hostname for url in browser.requests} <= {"127.0.0.1", "localhost", None}
