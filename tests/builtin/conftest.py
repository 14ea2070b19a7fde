import os
from unittest import mock

import pytest

from herdsman.cli.demo.model_server import serve_model
from tests.builtin.harness import Client, Model, start_harness


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def shared_model():
    return Model()


@pytest.fixture(scope="module")
def shared_client():
    return Client()


@pytest.fixture(scope="module")
def base_url(shared_model):
    with serve_model(shared_model) as url:
        yield url


@pytest.fixture(scope="module")
async def harness(shared_client, base_url, tmp_path_factory):
    """One process for a whole module, as each takes seconds to start."""
    async with start_harness(shared_client, tmp_path_factory.mktemp("home"), base_url) as harness:
        yield harness


@pytest.fixture
def clean_environment(tmp_path):
    with mock.patch.dict(os.environ, {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}, clear=True):
        yield


@pytest.fixture
def model(shared_model):
    vars(shared_model).update(vars(Model()))
    return shared_model


@pytest.fixture
def client(shared_client):
    vars(shared_client).update(vars(Client()))
    return shared_client
