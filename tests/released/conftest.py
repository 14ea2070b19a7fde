import pytest

from tests.released.interface import RELEASES


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of one release's recorded files."""
    return request.param
