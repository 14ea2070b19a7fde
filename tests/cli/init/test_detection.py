import json
import os
import subprocess

import anyio
import pytest

from herdsman.adapters.git.location import locate
from herdsman.cli.init.detection import detect
from herdsman.cli.init.tree import read_tree
from tests.rig.repo import Repo

IGNORED = {".gitignore": ".venv\r\n\r\n*.egg-info/\r\n__pycache__/\r\nnode_modules/\r\n"}
PYTEST = {"tests/test_shop.py": "def test_it(): ...\n"}
UNITTEST = "import unittest, shop\nclass Shop(unittest.TestCase):\n    def test_it(self): assert shop.OPEN\n"
PROJECT = '[project]\nname = "shop"\n'
EXTRA = '[project.optional-dependencies]\ntest = ["pytest"]\ndocs = []\n'
GROUP = '[dependency-groups]\ndev = ["pytest"]\n'
VENV, PIP = "python3 -m venv .venv", ".venv/bin/python -m pip install -q"
RUN_PYTEST = 'python -m pytest -q --junitxml="$HERDSMAN_JUNIT"'
IN_VENV = f". .venv/bin/activate && {RUN_PYTEST}"


def package(test="jest", **more):
    return {"package.json": json.dumps({"scripts": {"test": test}, **more})}


def commit(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.git("add", "--all")
    repo.git("commit", "--allow-empty", "--message", "Add files")


def detected(repo):
    return anyio.run(detect, anyio.run(read_tree, anyio.run(locate, repo.path)), os.environ["PATH"])


@pytest.fixture
def found(repo):
    return lambda files: commit(repo, IGNORED | files) or detected(repo)


@pytest.fixture
def worktree(repo):
    def add():
        repo.git("worktree", "add", path := repo.path.with_name("worktree"))
        return Repo(path, repo.environment)

    return add


def status_of(script, folder):
    return subprocess.run(script, shell=True, cwd=folder.path, check=False).returncode


@pytest.mark.parametrize(
    ("files", "installs"),
    [
        ({}, ["pytest"]),
        ({"pyproject.toml": "[tool.ruff]"}, ["pytest"]),
        ({"pyproject.toml": PROJECT}, ["-e . pytest"]),
        ({"pyproject.toml": PROJECT + EXTRA}, ["-e '.[test]' pytest"]),
        ({"pyproject.toml": "\ufeff" + (PROJECT + EXTRA).replace("\n", "\r\n")}, ["-e '.[test]' pytest"]),
        ({"pyproject.toml": PROJECT + GROUP}, ["'pip>=25.1'", "--group dev -e . pytest"]),
        ({"setup.py": 'setup(extras_require={"tests": []})'}, ["-e '.[tests]' pytest"]),
        ({"setup.cfg": "[metadata]\n[options.extras_require]\ndev = six"}, ["-e '.[dev]' pytest"]),
        ({"requirements.txt": "", "pyproject.toml": PROJECT}, ["-r requirements.txt", "pytest"]),
        ({"requirements-dev.txt": "", "setup.py": ""}, ["-r requirements-dev.txt", "-e . pytest"]),
    ],
)
def test_pip_gives_each_worktree_an_environment_of_its_own(found, files, installs):
    result = found(PYTEST | files)
    assert (result.setup, result.check) == (" && ".join([VENV, *(f"{PIP} {each}" for each in installs)]), IN_VENV)


@pytest.mark.parametrize(
    ("pyproject", "setup", "check"),
    [
        (GROUP + EXTRA, "uv sync --frozen --extra test --group dev", f"uv run --no-sync {RUN_PYTEST}"),
        ("", "uv sync --frozen", f"uv run --no-sync --with pytest {RUN_PYTEST}"),
        (
            GROUP + "[tool.uv.workspace]\nmembers = []",
            "uv sync --frozen --all-packages --group dev",
            f"uv run --no-sync {RUN_PYTEST}",
        ),
    ],
)
def test_uv_installs_what_the_tests_need_and_leaves_its_lockfile_alone(found, pyproject, setup, check):
    result = found(PYTEST | {"uv.lock": "", "pyproject.toml": PROJECT + pyproject})
    assert (result.setup, result.check) == (setup, check)


@pytest.mark.parametrize("lock", [{"poetry.lock": ""}, {}])
def test_poetry_keeps_out_of_an_active_environment_and_leaves_no_new_lockfile(found, lock):
    result = found(PYTEST | lock | {"pyproject.toml": "[tool.poetry.group.test]\noptional = true"})
    assert result.setup.startswith("env -u VIRTUAL_ENV")
    assert "poetry install --with test" in result.setup
    assert ("git clean -fq poetry.lock" in result.setup, result.check) == (not lock, IN_VENV)


@pytest.mark.parametrize(
    "files",
    [
        {"shop.py": "OPEN = 1", "test_shop.py": UNITTEST},
        {"shop.py": "OPEN = 1", "tests/test_shop.py": UNITTEST},
        {"shop.py": "OPEN = 1", "tests/__init__.py": "", "tests/a/__init__.py": "", "tests/a/test_shop.py": UNITTEST},
        {"src/shop.py": "OPEN = 1", "test/test_shop.py": UNITTEST},
    ],
)
def test_a_unittest_check_needs_no_setup_and_tests_the_worktrees_own_code(found, worktree, files):
    result, folder = found(files), worktree()
    assert (result.setup, status_of(result.check, folder)) == (None, 0)
    folder.write(next(iter(files)), "OPEN = False")
    assert status_of(result.check, folder) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"tests/unit/test_shop.py": UNITTEST},
        {"shop_test.py": UNITTEST},
        {"test_shop.py": UNITTEST, **PYTEST},
        {"test_shop.py": UNITTEST, "conftest.py": ""},
    ],
)
def test_pytest_runs_the_tests_that_unittest_would_pass_over(found, files):
    assert found(files).check == IN_VENV


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        (package(), "npm install --no-package-lock"),
        (package() | {"package-lock.json": ""}, "npm ci"),
        ({"package.json": '\ufeff{\r\n"scripts": {"test": "jest"}}\r\n', "package-lock.json": ""}, "npm ci"),
        (package() | {"pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile"),
        (package(packageManager="pnpm@10.0.0") | {"package-lock.json": ""}, "pnpm install --no-lockfile"),
        (package() | {"yarn.lock": ""}, "yarn install --frozen-lockfile"),
        (package() | {"yarn.lock": "__metadata:"}, "yarn install --immutable"),
        (package() | {"bun.lock": ""}, "bun install --frozen-lockfile"),
    ],
)
def test_a_node_project_is_installed_and_tested_by_its_own_package_manager(found, files, setup):
    result = found(files)
    assert (result.setup, result.check) == (setup, f"CI=true {setup.split()[0]} run test")


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"Cargo.toml": "", "scripts/test_release.py": ""}, "cargo test --workspace"),
        ({"go.mod": "", "Makefile": "test:"}, "go test ./..."),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B test"),
        ({"Makefile": "all:\r\nlint test: all\r\n", **PYTEST}, "make test"),
        ({"manage.py": "DJANGO_SETTINGS_MODULE", "shop/tests.py": ""}, "python3 manage.py test"),
        ({"go.mod": "", **package()}, "CI=true npm run test && go test ./..."),
    ],
)
def test_every_language_with_a_manifest_is_checked_and_else_a_makefile_is(found, files, check):
    assert found(files).check == check


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"pyproject.toml": PROJECT},
        package('echo "Error: no test specified" && exit 1'),
        package(["jest"]),
        {"package.json": "{"},
        {"package.json": "[" * 100_000},
        {"package.json": '{"scripts": 1}'},
        {"package.json/inside": ""},
        {"Makefile": ".PHONY: test\ntest := 1\ntest ::= 1\nunit-test:\n# test:\n"},
    ],
)
def test_no_check_is_made_up_where_there_are_no_tests(found, files):
    result = found(files)
    assert (result.check, result.setup, result.kinds) == (None, None, [])


@pytest.mark.parametrize("content", [b"[project", b"\xff\xfe\0", b"project = 1\ntool = []\ndependency-groups = 2"])
def test_a_broken_manifest_counts_as_an_empty_one(repo, found, content):
    (repo.path / "pyproject.toml").write_bytes(content)
    assert found(PYTEST).setup == f"{VENV} && {PIP} pytest"


def test_no_text_of_the_repository_gets_into_a_command(found):
    pyproject = f'{PROJECT}[project.optional-dependencies]\n"test; surprise" = []\n[dependency-groups]\nsurprise = []'
    files = {"pyproject.toml": pyproject, "requirements-surprise.txt": "", "surprise/test_a.py": UNITTEST}
    result = found(files | package("surprise", packageManager="surprise@1"))
    assert result.kinds == ["Python", "Node.js (npm)"]
    assert "surprise" not in result.setup + result.check


def test_only_committed_files_count(repo, found):
    found(package())
    repo.write("package-lock.json")
    repo.git("add", "package-lock.json")
    assert detected(repo).setup == "npm install --no-package-lock"


def test_before_the_first_commit_the_files_that_it_will_hold_count(repo):
    repo.git("switch", "--orphan", "new")
    repo.write("go.mod")
    result = detected(repo)
    assert (result.check, "first commit" in result.notes[-1]) == ("go test ./...", True)


def test_setup_leaves_nothing_untracked_where_no_committed_rule_ignores_what_it_installs(repo, worktree, cold_herd):
    commit(repo, package())
    repo.write(".gitignore", "node_modules/")
    repo.write("node_modules/.gitignore", "*")
    tools = Repo(cold_herd.root / "tools", {})
    tools.write("npm", "#!/bin/sh\nmkdir -p node_modules a/node_modules; touch node_modules/x a/node_modules/x")
    (tools.path / "npm").chmod(0o755)

    folder = worktree()
    assert status_of(f"PATH={tools.path}:$PATH; {detected(repo).setup}", folder) == 0
    assert (folder.has("a/node_modules/x"), folder.git("status", "--porcelain")) == (True, "")


@pytest.mark.parametrize(("backend", "makes_one"), [("setuptools.build_meta", True), ("hatchling.build", False)])
def test_setup_ignores_an_egg_info_only_where_the_build_makes_one(found, backend, makes_one):
    pyproject = f'{PROJECT}[build-system]\nbuild-backend = "{backend}"'
    assert ("*.egg-info" in found(PYTEST | {"pyproject.toml": pyproject, ".gitignore": ""}).setup) == makes_one


def test_the_person_is_told_what_a_test_run_would_leave_untracked(found):
    assert "Add target/, Cargo.lock to .gitignore" in found({"Cargo.toml": ""}).notes[-1]
    assert ".gitignore" not in " ".join(found({"Cargo.lock": "", ".gitignore": "/target"}).notes)


def test_the_person_is_told_of_a_program_that_the_check_needs_and_they_lack(found, cold_herd):
    os.environ.update(cold_herd.bare_path("git"))
    assert found({"go.mod": ""}).notes == ["`go` is not on PATH, and the check needs it."]


def test_only_an_env_file_that_is_there_and_ignored_is_suggested_for_copying(repo, found):
    found({".gitignore": ".env\n.env.test\n"})
    repo.write(".env")
    repo.write(".env.local")
    assert detected(repo).env_files == [".env"]
