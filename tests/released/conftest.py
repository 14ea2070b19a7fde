from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*.[0-9]*"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of one release's recorded files."""
    return request.param
