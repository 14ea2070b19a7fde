import shutil
import subprocess

import pytest

from herdsman.adapters.git.worktree_warnings import worktree_warnings
from herdsman.settings.schema import WorktreeSettings

pytestmark = pytest.mark.anyio

GIT_CRYPT = pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
ENCRYPT = "git-crypt init; filtered git-crypt"
SUBMODULE = 'git -c protocol.file.allow=always submodule add "$PWD" library; git commit -m Library'
IDENTITY = "git config --file ~/work.inc user.email work@example.invalid; git config --global"
HOOK = "mkdir hooks; touch hooks/pre-commit; git config core.hooksPath hooks"


@pytest.fixture
def warnings_after(repo):
    """Type a script in the primary checkout, where `filtered NAME` commits a file that has this filter."""
    filtered = 'filtered() { echo "*.dat filter=$1" > .gitattributes; echo text > a.dat; git add .; git commit -m A; }'

    def run(script, environment=None, on_cluster=False, **settings):
        subprocess.run(["sh", "-ec", f"{filtered}\n{script}"], cwd=repo.path, check=True)
        environment = repo.environment | (environment or {})
        return worktree_warnings(repo.path, environment, WorktreeSettings(**settings), on_cluster=on_cluster)

    return run


@pytest.mark.parametrize(
    ("script", "named"),
    [
        pytest.param(f"{ENCRYPT}; git-crypt lock", "a.dat, but the repository is locked", marks=GIT_CRYPT),
        ("filtered git-crypt-team", "git-crypt unlock"),
        ("filtered lfs", "git lfs install"),
        ("filtered big; git config filter.big.process 'absent-program --serve'", "`absent-program` is not found"),
        ("filtered big; cp /bin/cat .git/cat; git config filter.big.clean .git/cat", "lacks its program `.git/cat`"),
        (HOOK, "Commit hooks/pre-commit"),
        ("mkdir -p .git/hooks; git config core.hooksPath .git/hooks", "absolute path"),
        ("mkdir ../hooks; git config core.hooksPath ../hooks", "absolute path"),
        (SUBMODULE, "library. To fill them"),
        ("git sparse-checkout set src", "sparse"),
        (f"{IDENTITY} includeIf.gitdir:~/repo/.git.path work.inc", "work.inc apply to your checkout"),
        ("echo '[broken' >> .git/config", "bad config line"),
    ],
)
async def test_what_a_new_worktree_would_lack_is_named(warnings_after, script, named):
    [warning] = await warnings_after(script)
    assert named in warning


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(ENCRYPT, marks=GIT_CRYPT),
        "git config filter.unused.smudge absent-program",
        "filtered optional",
        "filtered big; git config filter.big.clean 'exec cat'; git config filter.big.smudge 'f() { cat; }; f'",
        "cp /bin/cat cat; filtered big; git config filter.big.clean ./cat",
        f"{HOOK}; git add hooks",
        f"{HOOK}; echo '*' > hooks/.gitignore",
        'mkdir ../hooks; git config core.hooksPath "$HOME/hooks"',
        f"{IDENTITY} includeIf.gitdir:~/repo/.path '~/work.inc'",
        f"{IDENTITY} includeIf.gitdir:~/other/.git.path work.inc",
        "git config extensions.worktreeConfig true; git config --worktree user.name Other",
        "git config core.bare true",
    ],
)
async def test_what_works_in_a_new_worktree_gets_no_warning(warnings_after, script):
    assert await warnings_after(script) == []


async def test_settings_that_supply_the_lack_end_the_warning(warnings_after):
    assert await warnings_after(f"{SUBMODULE}; {HOOK}", setup="git submodule update --init", copy=["hooks"]) == []


async def test_a_filters_program_is_looked_for_on_the_given_path(cold_herd, warnings_after):
    [warning] = await warnings_after("filtered big; git config filter.big.clean cat", cold_herd.bare_path("git"))
    assert "`cat` is not found" in warning


@GIT_CRYPT
async def test_a_cluster_is_said_to_lack_the_key(warnings_after):
    [warning] = await warnings_after(ENCRYPT, on_cluster=True)
    assert "plain text" in warning
