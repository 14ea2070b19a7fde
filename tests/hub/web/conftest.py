import pytest

from tests.rig.backlog import Backlog


@pytest.fixture
def backlog(herd, manager):
    return Backlog(herd, manager)


@pytest.fixture
def page(herd, browser):
    """A browser that is signed in, at what needs the person."""
    return browser.sign_in(herd.ask("web", folder=str(herd.repo.path))["url"])
