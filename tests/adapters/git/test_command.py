import os
import signal

import pytest

from herdsman.adapters.git.command import run_git
from tests.rig.waiting import is_running, refused, until

pytestmark = pytest.mark.anyio


async def test_a_missing_folder_is_an_error_and_never_stands_for_another_repository(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    with refused("unavailable", repo.path / "missing"):
        await run_git(repo.path / "missing", "status")


async def test_a_job_that_a_hook_leaves_in_the_background_is_neither_awaited_nor_ended(repo):
    repo.hook("post-checkout", "(sleep 20; touch finished) & echo $! > job; echo indexing >&2; exit 1")
    with refused("unavailable", "indexing"):
        await run_git(repo.path, "switch", "--create", "other")
    assert not repo.has("finished")
    job = int(repo.read("job"))
    assert is_running(job)
    os.killpg(os.getpgid(job), signal.SIGTERM)


async def test_a_command_that_hangs_is_ended_with_all_that_it_started_and_leaves_no_lock(repo):
    repo.hook("reference-transaction", "sleep 60 & echo $! > job; wait")
    with refused("unavailable", "`git branch`", "1 s"):
        await run_git(repo.path, "branch", "other", seconds=1)
    assert list(repo.path.glob(".git/**/*.lock")) == []
    until(lambda: not is_running(int(repo.read("job"))))
