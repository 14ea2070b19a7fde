import pytest

pytest.register_assert_rewrite("tests.rig")

from tests.rig.herd import Herd  # noqa: E402


@pytest.fixture
def cold_herd(tmp_path):
    """A home and a repository, with no hub yet."""
    with Herd(tmp_path.resolve()) as herd:
        yield herd


@pytest.fixture
def herd(cold_herd):
    cold_herd.start_hub()
    return cold_herd


@pytest.fixture
def manager(herd):
    return herd.join("manager")


@pytest.fixture
def anyio_backend():
    return "asyncio"
