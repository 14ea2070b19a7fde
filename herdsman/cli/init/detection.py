"""Finds a project's check, and the `setup` that a fresh worktree needs for it."""

import re
import shutil
from dataclasses import dataclass

from herdsman.cli.init.node import node_recipe
from herdsman.cli.init.python import MANIFESTS, python_recipe
from herdsman.cli.init.recipe import Recipe
from herdsman.cli.init.tree import Tree
from herdsman.model.errors import join_names

# By a file at the root. Of several for one language, the first counts.
_BY_MANIFEST = (
    {"Cargo.toml": Recipe("Rust", "cargo", "cargo test --workspace", litter=("target/", "Cargo.lock"))},
    {"go.mod": Recipe("Go", "go", "go test ./...")},
    {
        "gradlew": Recipe("Gradle", "java", "./gradlew test", litter=(".gradle/", "build/")),
        "mvnw": Recipe("Maven", "java", "./mvnw -B test", litter=("target/",)),
        "pom.xml": Recipe("Maven", "mvn", "mvn -B test", litter=("target/",)),
    },
    {"mix.exs": Recipe("Elixir", "mix", "mix test", ("mix deps.get",), ("deps/",), ("_build/",))},
    {".rspec": Recipe("Ruby", "bundle", "bundle exec rspec", ("bundle install", "git clean -fq Gemfile.lock"))},
    {"Package.swift": Recipe("Swift", "swift", "swift test", litter=(".build/",))},
)
_MAKE = Recipe("Make", "make", "make test")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order in which make looks
_TEST_TARGET = re.compile(r"^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *:(?!:*=)", re.MULTILINE)
_ENV_FILES = (".env", ".env.local", ".env.test")


@dataclass(frozen=True)
class Detected:
    kinds: list[str]
    check: str | None
    setup: str | None
    env_files: list[str]  # that a worktree would lack
    notes: list[str]


async def detect(tree: Tree, path: str) -> Detected:
    recipes = _recipes(tree)
    setup = [step for recipe in recipes for step in recipe.setup]
    litter = await tree.unignored(pattern for recipe in recipes for pattern in recipe.litter)
    if folders := await tree.unignored(folder for recipe in recipes for folder in recipe.installs):
        setup.append(_ignoring(folders))
    if setup and "__pycache__/" in litter:  # a build may import the package, for its version
        setup.insert(0, "export PYTHONDONTWRITEBYTECODE=1")
    env_files = await _ignored_env_files(tree)

    notes = [
        f"`{recipe.program}` is not on PATH, and the check needs it."
        for recipe in recipes
        if not shutil.which(recipe.program, path=path)
    ]
    if litter:
        notes.append(
            f"Add {join_names(litter)} to .gitignore and commit that, or a test run keeps a worktree from removal."
        )
    if env_files:
        notes.append(f"A worktree will lack {join_names(env_files)}. If the tests need that, uncomment `copy`.")
    if not tree.has_commit:
        notes.append("Make a first commit: agents see committed files only.")
    return Detected(
        kinds=[recipe.title for recipe in recipes],
        check=" && ".join(recipe.check for recipe in recipes) or None,
        setup=" && ".join(setup) or None,
        env_files=env_files,
        notes=notes,
    )


def _recipes(tree: Tree) -> list[Recipe]:
    """Each language that has a manifest. A Makefile comes after, as it seldom says what a fresh worktree needs."""
    python = python_recipe(tree)
    declared = [
        python if tree.among(*MANIFESTS) else None,
        node_recipe(tree),
        *(next((table[name] for name in tree.among(*table)), None) for table in _BY_MANIFEST),
    ]
    if recipes := [recipe for recipe in declared if recipe]:
        return recipes
    if any(_TEST_TARGET.search(tree.text(name)) for name in tree.among(*_MAKEFILES)[:1]):
        return [_MAKE]
    return [python] if python else []


def _ignoring(folders: list[str]) -> str:
    """A command that has each folder of these names ignore itself. An untracked file makes a removal `unsafe`."""
    names = " -o ".join(f"-name '{folder.rstrip('/')}'" for folder in folders)
    any_of = f"'(' {names} ')'" if len(folders) > 1 else names
    return f"""find . -type d {any_of} -prune -exec sh -c 'echo "*" > "$0/.gitignore"' {{}} ';'"""


async def _ignored_env_files(tree: Tree) -> list[str]:
    there = [name for name in _ENV_FILES if name not in tree.names and (tree.location.root / name).is_file()]
    unignored = await tree.unignored(there)
    return [name for name in there if name not in unignored]
