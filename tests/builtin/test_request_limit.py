"""In process, where the limit can be lowered: reaching the real one takes seconds."""

import pytest
from acp import schema

from herdsman.builtin.agent import BuiltinAgent
from tests.builtin.harness import calls


@pytest.mark.anyio
@pytest.mark.usefixtures("clean_environment")
async def test_a_model_that_never_stops_is_stopped(model, client, base_url, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", base_url)
    monkeypatch.setattr("herdsman.builtin.session.MAX_REQUESTS_PER_TURN", 3)
    model.replies = [calls("read", path=".")] * 10
    agent = BuiltinAgent("openai:scripted", tmp_path / "conversations")
    agent.on_connect(client)
    session = await agent.new_session(str(tmp_path), mcp_servers=[], system_prompt=None)

    reply = await agent.prompt(session.session_id, [schema.TextContentBlock(text="Go.")])

    assert (reply.stop_reason, len(model.requests)) == ("max_turn_requests", 3)
