"""The recipe for a package.json that has a test script."""

import json
from typing import NamedTuple

from herdsman.cli.init.recipe import Recipe
from herdsman.cli.init.tree import Tree, table_in


class _Tool(NamedTuple):
    lockfiles: tuple[str, ...]
    locked: str
    unlocked: str  # writes no lockfile, which would be untracked


_TOOLS = {
    "pnpm": _Tool(("pnpm-lock.yaml",), "pnpm install --frozen-lockfile", "pnpm install --no-lockfile"),
    "yarn": _Tool(("yarn.lock",), "yarn install --frozen-lockfile", "yarn install --no-lockfile"),
    "bun": _Tool(("bun.lock", "bun.lockb"), "bun install --frozen-lockfile", "bun install --no-save"),
    "npm": _Tool(("package-lock.json", "npm-shrinkwrap.json"), "npm ci", "npm install --no-package-lock"),
}
_MODERN_YARN = _Tool(("yarn.lock",), "yarn install --immutable", "yarn install")  # it runs nothing without a lockfile
_PLACEHOLDER = "no test specified"


def node_recipe(tree: Tree) -> Recipe | None:
    manifest = tree.parsed("package.json", json.loads)
    script = table_in(manifest, "scripts").get("test")
    if not isinstance(script, str) or not script.strip() or _PLACEHOLDER in script:
        return None

    declared, _, version = str(manifest.get("packageManager")).partition("@")
    locked = (name for name, tool in _TOOLS.items() if tree.among(*tool.lockfiles))
    name = declared if declared in _TOOLS else next(locked, "npm")
    tool, litter = _TOOLS[name], tuple[str, ...]()
    if name == "yarn" and _is_modern_yarn(tree, version):
        has_modules = "node-modules" in tree.text(".yarnrc.yml")
        tool, litter = _MODERN_YARN, ("yarn.lock", ".yarn/install-state.gz", *([] if has_modules else [".pnp.cjs"]))
    return Recipe(
        f"Node.js ({name})",
        program=name,
        check=f"CI=true {name} run test",  # or some test runners go on to watch the files
        setup=(tool.locked if tree.among(*tool.lockfiles) else tool.unlocked,),
        installs=("node_modules/",),
        litter=litter,
    )


def _is_modern_yarn(tree: Tree, version: str) -> bool:
    if version:
        return not version.startswith("1.")
    return "__metadata:" in tree.text("yarn.lock")
