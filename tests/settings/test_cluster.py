from pathlib import Path

import pytest

from herdsman.adapters.git.repository import Repository
from herdsman.policy.project_config import read_project_config
from herdsman.settings.parsing import parse_settings
from herdsman.settings.sources import Source
from tests.rig.waiting import refused


def parse(keys):
    return parse_settings(Source(Path("config.toml"), f"[cluster]\n{keys}".encode())).cluster


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:8786", "tcp://localhost:8786", "tcp://[::1]:8786"])
def test_loopback_needs_no_tls(address):
    assert parse(f'scheduler = "{address}"').scheduler == address


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('scheduler = "tcp://head.example:8786"', "must start with tls://"),
        ('scheduler = "tcp://127.0.0.1.example:8786"', "must start with tls://"),
        ('scheduler = "tcp://0.0.0.0:8786"', "must start with tls://"),
        ('scheduler = "head.example:8786"', "tls://HOST:8786"),
        ('scheduler = "tls://head.example"', "tls://HOST:8786"),
        ('scheduler = "tls://head.example:8786"\ntls_ca = "/ca.pem"', "`tls_cert`"),
        ('tls_ca = "ca.pem"', "must start with / or ~/"),
        ('roles = ["manager"]', "must be lead or reviewer"),
        ("patience = 0", "cluster.patience"),
    ],
)
def test_a_mistake_is_named(keys, words):
    with refused("invalid_argument", words):
        parse(keys)


def test_a_project_cannot_choose_the_scheduler(herd, manager):
    herd.repo.write(".herdsman/config.toml", '[cluster]\nscheduler = "tcp://127.0.0.1:1"\n')
    herd.cli("trust", "--yes")
    assert "`cluster.scheduler` counts only in" in read_project_config(herd.home, herd.repo.path).warnings()[0]
    assert herd.row(herd.lead(manager))["machine"] is None


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("url", "sent"),
    [("https://me:t@ken@forge.example/a@b.git", "https://forge.example/a@b.git"), ("ssh://git@forge.example/a",) * 2],
)
async def test_a_login_in_the_remotes_url_does_not_travel(repo, url, sent):
    repo.git("remote", "add", "shared", url)
    assert await Repository(repo.path).remote("shared", repo.environment).public_url() == sent
