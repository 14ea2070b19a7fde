import json
import sys

import pytest

from herdsman.adapters.git.location import Location
from herdsman.adapters.workspace.variables import environment_warnings, for_worktree


@pytest.fixture
def mine(cold_herd):
    return cold_herd.repo.path


@pytest.fixture
def project(mine):
    return Location(mine / ".git", mine)


@pytest.fixture
def own(cold_herd):
    cold_herd.repo.git("worktree", "add", "-q", "--detach", str(folder := cold_herd.root / "work é"))
    return folder


def activated(folder):
    return {"VIRTUAL_ENV": f"{folder}/.venv", "PATH": f"{folder}/.venv/bin:/usr/bin"}


def test_the_worktrees_environment_takes_the_place_of_the_persons(project, mine, own):
    def shell(top):
        paths = {"PYTHONPATH": f"{top}::src:{top}/src", "NODE_PATH": f"{top}/node_modules", "ROOT": str(top)}
        return activated(top) | paths | {"CONDA_PREFIX": f"{top}/env", "UV_PROJECT_ENVIRONMENT": f"{top}/not-yet"}

    for name in (".venv/bin", "src", "node_modules", "env"):
        (own / name).mkdir(parents=True)
    assert for_worktree(shell(mine), project, own) == shell(own)


def test_where_the_worktree_has_none_the_persons_tools_come_second_and_none_is_active(project, mine, own):
    assert for_worktree(activated(mine), project, own) == {"PATH": f"{own}/.venv/bin:{mine}/.venv/bin:/usr/bin"}


def test_a_symlink_to_the_checkout_and_the_persons_own_worktree_count_as_the_checkout(cold_herd, project, mine, own):
    (link := cold_herd.root / "link").symlink_to(mine)
    cold_herd.repo.git("worktree", "add", "-q", str(nested := mine / "trees/feature"))
    (own / ".venv/bin").mkdir(parents=True)
    for folder in (link, nested, f"{mine}/trees/.."):
        assert for_worktree(activated(folder), project, own) == activated(own)


def test_logins_ignored_files_neighbours_and_dotfiles_stay_the_persons(project, mine, own):
    (own / ".claude").mkdir()
    shell = {"CLAUDE_CONFIG_DIR": f"{mine}/.claude", "KEY": f"{mine}/key.json", **activated(f"{mine}-other")}
    assert for_worktree(shell, project, own) == shell
    dotfiles = {"HOME": str(mine), **activated(mine)}
    assert for_worktree(dotfiles, project, own) == dotfiles


def test_herdsman_itself_stays_on_the_path(monkeypatch, project, mine, own):
    monkeypatch.setattr(sys, "executable", f"{mine}/.venv/bin/python")
    (own / ".venv/bin").mkdir(parents=True)
    assert for_worktree(activated(mine), project, own)["PATH"] == f"{own}/.venv/bin:{mine}/.venv/bin:/usr/bin"


def test_an_environment_that_no_setup_makes_is_warned_of(project, mine):
    for shell in (activated(mine), {"CONDA_PREFIX": f"{mine}/env"}, {"PATH": f"{mine}/node_modules/.bin"}):
        (warning,) = environment_warnings(shell, project, None)
        assert (str(mine) in warning, "`setup`" in warning) == (True, True)
        assert environment_warnings(shell, project, "make install") == []


@pytest.mark.parametrize("record", ["app.pth", "app-1.dist-info/direct_url.json"])
def test_an_environment_elsewhere_is_warned_of_if_it_imports_the_checkout(cold_herd, project, mine, record):
    shell = activated(cold_herd.root)
    (file := cold_herd.root / ".venv/lib/python3.12/site-packages" / record).parent.mkdir(parents=True)
    file.write_text("/some/other/project\n")
    assert environment_warnings(shell, project, None) == []
    editable = json.dumps({"url": mine.as_uri(), "dir_info": {"editable": True}})
    file.write_text(f"{mine}/src\n" if record == "app.pth" else editable)
    assert "imports your checkout" in environment_warnings(shell, project, "make install")[0]


def test_one_uv_environment_for_all_worktrees_is_warned_of(project):
    assert environment_warnings({"UV_PROJECT_ENVIRONMENT": ".env"}, project, None) == []
    assert "/shared" in environment_warnings({"UV_PROJECT_ENVIRONMENT": "/shared"}, project, None)[0]
