import anyio
import pytest

from herdsman.cli.demo.model_server import Reply, ToolCall
from tests.builtin.harness import PATIENCE, SLEEPER, calls, sleeper_in, start_harness, until
from tests.rig.waiting import is_running

pytestmark = pytest.mark.anyio


async def end_during_a_command(end, harness, session, folder):
    """End the process mid-turn, see that the command ends with it, and return the exit code."""

    async def prompt():
        with pytest.raises(ConnectionError):
            await harness.prompt(session, "The task.")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(prompt)
        pid = await sleeper_in(folder)
        end()
    await until(lambda: not is_running(pid))
    (folder / "sleeper.pid").unlink()
    with anyio.fail_after(PATIENCE):
        return await harness.process.wait()


@pytest.mark.slow
async def test_a_killed_harness_resumes_and_one_whose_input_closes_exits(model, client, base_url, tmp_path):
    steps = [ToolCall("shell", {"command": "printf kept"}), ToolCall("shell", {"command": f"{SLEEPER}; wait"})]
    model.replies = [Reply("Starting.", steps)]
    async with start_harness(client, tmp_path, base_url) as harness:
        session = await harness.new(tmp_path)
        await end_during_a_command(harness.process.kill, harness, session, tmp_path)
    [before] = client.got("usage_update")
    client.updates.clear()

    async with start_harness(client, tmp_path, base_url) as harness:
        await harness.load(session, tmp_path, brief="You are a Manager.")
        await harness.prompt(session, "Go on.")

        finished, cut_short = model.last_saw("tool")
        assert finished == "kept"
        assert "interrupted" in cut_short
        assert [message.role for message in model.requests[-1].messages] == [
            "user",
            "assistant",
            "tool",
            "tool",
            "user",
        ]
        assert model.requests[-1].system.endswith("You are a Manager.")
        assert [chunk.content.text for chunk in client.got("user_message_chunk")] == ["The task."]
        assert client.said == ["Starting.", "Done."]
        assert client.got("usage_update")[0].cost.amount > 1.5 * before.cost.amount

        model.replies = [calls("shell", command=f"{SLEEPER}; wait")]
        assert await end_during_a_command(harness.process.stdin.close, harness, session, tmp_path) == 0
