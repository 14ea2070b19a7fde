from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def me(herd):
    return herd.join("lead", name="me")


@pytest.fixture
def meanwhile():
    """Runs a call that waits, and gives its future."""
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)
