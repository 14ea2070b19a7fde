import pytest

from tests.rig.backlog import Backlog


@pytest.fixture
def backlog(herd, manager):
    return Backlog(herd, manager)
