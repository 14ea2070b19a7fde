import inspect
import pydoc
import subprocess
import sys

import pytest

import herdsman
from herdsman.hub.routes import TOOLS

TYPED_USE = """
from typing import Literal, assert_type
from herdsman import AsyncClient, Client, Code, HerdsmanError

with Client.join("manager") as manager:
    assert_type(manager.delegate_work(task="Work.")["hub"], str)
    assert_type(manager.list_staff()["staff"][0]["usage"]["usd"], float | None)
    assert_type(manager.remove_worktree(branch="b")["status"], Literal["removed", "confirmation_required"])
    if (member := manager.inspect_staff(branch="b"))["session"] is not None:
        assert_type(member["last_result"], str | None)
    manager.delegate_work()  # type: ignore[call-arg]
    manager.stop_lead(branch=1)  # type: ignore[arg-type]
    manager.stop_lead(branch="b")["head"]  # type: ignore
    manager.delegate  # type: ignore[attr-defined]

async def wait() -> None:
    async with AsyncClient.join("lead") as lead:
        try:
            assert_type((await lead.wait_for_messages(timeout=1))["inbox"][0]["from"], str)
        except HerdsmanError as error:
            assert_type(error.code, Code)
        lead.wait_for_messages()  # type: ignore[unused-coroutine]
"""


def test_the_public_names_are_the_promised_ones():
    assert herdsman.__all__ == ["AsyncClient", "Client", "Code", "HerdsmanError", "__version__"]
    assert all(hasattr(herdsman, name) and name in dir(herdsman) for name in herdsman.__all__)
    for kind in (herdsman.Client, herdsman.AsyncClient):
        public = {name for name in dir(kind(token="any")) if not name.startswith("_")}
        assert public == {"call", "join", *(tool.name for tool in TOOLS)}


def test_help_shows_each_tools_arguments_and_description():
    client = herdsman.Client(token="any")
    for tool in TOOLS:
        assert list(inspect.signature(getattr(client, tool.name)).parameters) == list(tool.arguments.model_fields)
    assert "Start a Lead on a task" in pydoc.render_doc(herdsman.AsyncClient)


@pytest.mark.slow
def test_mypy_knows_each_clients_arguments_and_results(tmp_path, pytestconfig):
    """With --strict, an `ignore` that silences nothing is an error too."""
    mypy = [sys.executable, "-m", "mypy", "--strict", "--config-file=", f"--cache-dir={tmp_path}", "-c", TYPED_USE]
    checked = subprocess.run(mypy, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_package_imports_nothing_and_the_blocking_client_no_library_and_no_asyncio():
    def imported_by(statement):
        script = f"import sys; before = set(sys.modules); {statement}; print(*set(sys.modules) - before)"
        return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())

    assert imported_by("import herdsman") == {"herdsman"}
    packages = {name.partition(".")[0] for name in imported_by("from herdsman import Client; import herdsman.cli.call")}
    assert packages - (sys.stdlib_module_names - {"asyncio"}) == {"herdsman"}
