import json
import signal

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

NIGHT = 240_000  # milliseconds


def test_a_goal_goes_from_its_words_to_its_revert_with_no_terminal(source, installation, person, browser):
    installation.install_wheel(source)
    assert (installation.package / "hub/web/static/vendor/idiomorph-LICENSE.txt").exists()
    person.environment["TMPDIR"] = str(person.home)
    with person.start(installation.herdsman, "demo", "--web", "--json") as demo:
        try:
            browser.context.set_default_timeout(NIGHT)
            take_a_goal_through(browser, browser.sign_in(json.loads(demo.stdout.readline())["url"]))
        finally:
            demo.send_signal(signal.SIGINT)
    assert list(person.home.glob("herdsman-demo-*")) == []


def take_a_goal_through(browser, page):
    browser.follow("Goals")
    browser.press("New goal")
    page.get_by_label("What do you want done?").fill("Wrap gifts, it's €2.")
    browser.confirm("Add the goal")
    browser.press("Add 1 goal to this shift")
    browser.follow("Wrap gifts")
    browser.press("That it is urgent")

    browser.follow("Review")
    page.locator("tr", has_text="That it is urgent").first.get_by_role("button").click()
    page.keyboard.type("Say by when.")
    browser.press("Request changes")
    browser.follow("Show what is new")
    expect(page.locator(".code.added", has_text="Say by when.")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    browser.confirm("Approve")

    browser.press("Revert…")
    browser.confirm("Revert")
    browser.follow("g4", page.locator("header"))
    expect(page.locator(".facts .state")).to_have_text("reverted")
