import os
from unittest import mock

import pytest


@pytest.fixture
def repo(cold_herd):
    """A repository for code that runs Git in this process, away from the developer's own Git settings."""
    with mock.patch.dict(os.environ, cold_herd.environment, clear=True):
        yield cold_herd.repo
