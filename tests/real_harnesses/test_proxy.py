"""With a proxy set, each program reaches the hub directly, and its commands still use the proxy."""

import json

import pytest

from tests.real_harnesses.model import Model
from tests.real_harnesses.programs import PROGRAMS
from tests.real_harnesses.test_story import assigned_lead
from tests.rig.proxy import refusing_proxy


@pytest.fixture
def proxy():
    with refusing_proxy() as proxy:
        yield proxy


@pytest.fixture
def model():
    with Model() as model:
        yield model


def reports_past_the_proxy(herd, program, model, proxy):
    manager = herd.join("manager", environment=herd.environment)
    lead = assigned_lead(herd, manager, program, model)
    lead.use(program.mcp("message_supervisor", message="I have my tools."))
    manager.receive("message", text="I have my tools.")
    assert not [target for target in proxy.heard if f":{herd.home.read_address().port}" in target]
    return lead


def log_in(herd, program, model, proxy):
    herd.environment |= dict.fromkeys(program.switches, "1") | program.log_in(model.url, herd.root)
    herd.environment["npm_config_registry"] = proxy.url


@pytest.mark.parametrize("theirs", [{}, {"no_proxy": ".corp.invalid"}], ids=["no exceptions", "some"])
def test_a_proxy_in_the_shell(herd, program, model, proxy, theirs):
    log_in(herd, program, model, proxy)
    herd.environment |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), proxy.url) | theirs
    lead = reports_past_the_proxy(herd, program, model, proxy)
    if program.name != "codex":  # its sandbox has no network
        lead.use(program.run("curl -s http://elsewhere.invalid/"))
        assert "http://elsewhere.invalid/" in proxy.heard


def test_a_proxy_in_claude_codes_own_settings(herd, model, proxy):
    log_in(herd, program := PROGRAMS["claude"], model, proxy)
    (herd.root / ".claude/settings.json").write_text(json.dumps({"env": {"HTTPS_PROXY": proxy.url}}))
    reports_past_the_proxy(herd, program, model, proxy)
