import functools
import json
import os
import resource
import socket
import stat

import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import is_running, refused, until


@pytest.mark.slow
def test_commands_at_once_start_one_private_hub_that_stops_when_told(cold_herd):
    herd = cold_herd
    herd.home.path.chmod(0o755)
    assert herd.cli("hub", "status")["running"] is False
    starts = [herd.spawn("hub", "start", "--json") for _ in range(6)]
    (pid,) = {json.loads(outcome_of(start).stdout)["pid"] for start in starts}
    for private in (herd.home.path, herd.home.database, herd.home.path / "hub.json"):
        assert stat.S_IMODE(private.stat().st_mode) & 0o077 == 0

    with refused("conflict", "already runs"):
        herd.cli("hub", "start", "--foreground")
    herd.cli("hub", "stop")
    assert herd.cli("hub", "status")["running"] is False
    until(lambda: not is_running(pid))


@pytest.mark.slow
def test_a_hub_keeps_its_port_if_it_can_and_its_id_always(herd):
    first = herd.ask("hub_status")
    herd.crash()
    assert herd.ask("hub_status")["url"] == first["url"]

    herd.kill_hub()
    with socket.create_server(("127.0.0.1", herd.home.read_address().port)):
        assert herd.cli("hub", "status")["running"] is False
        herd.start_hub()
    moved = herd.ask("hub_status")
    assert (moved["url"] == first["url"], moved["hub"]) == (False, first["hub"])


@pytest.mark.slow
def test_without_git_the_error_says_so(cold_herd):
    with refused("unavailable", "Git is not installed"):
        cold_herd.cli("status", env={"PATH": str(cold_herd.root)})


def test_a_tree_gets_the_environment_of_its_command_and_no_secret_is_stored(herd):
    leaky = {"API_KEY": "hush-hush", "VIRTUAL_ENV": "/venv", "GIT_DIR": "/elsewhere", "CLAUDECODE": "1"}
    manager = herd.join("manager", environment=herd.environment | leaky)
    lead = herd.lead(manager)
    assert leaky.keys() & lead.environment.keys() == {"API_KEY", "VIRTUAL_ENV"}

    herd.crash()
    assert leaky.keys() & herd.launch_of(lead.id).environment.keys() == {"VIRTUAL_ENV"}
    stored = b"".join(file.read_bytes() for file in herd.home.path.iterdir() if file.is_file())
    assert not [secret for secret in ("hush-hush", manager.token, lead.token) if secret.encode() in stored]


@pytest.mark.slow
def test_a_low_limit_on_open_files_does_not_limit_its_sessions(cold_herd):
    limits = (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    cold_herd.start_hub(functools.partial(resource.setrlimit, resource.RLIMIT_NOFILE, limits))
    for _ in range(40):
        cold_herd.join("lead", agent_pid=os.getpid(), bridge_pid=os.getpid())
    assert len(cold_herd.ask("status")["sessions"]) == 40
