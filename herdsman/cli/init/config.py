"""Drafts a project's config.toml, and writes it unless one exists."""

from pathlib import Path

import tomlkit

from herdsman.adapters.harness.catalog import CATALOG
from herdsman.cli.init.detection import Detected
from herdsman.cli.init.harnesses import Harnesses
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.sources import CONFIG_FILE, PROJECT_FOLDER, Source


def draft(harnesses: Harnesses, detected: Detected) -> str:
    example_harness = next(iter([*harnesses.ready, *harnesses.lacking_adapter, *CATALOG]))
    return f"""\
# Herdsman's settings for this project. They override your own. After an edit, run `herdsman trust`.
# The program that runs agents: {", ".join(CATALOG)} or builtin.
{_setting_line("harness", harnesses.chosen, example_harness)}

[worktrees]
# A new worktree holds committed files only. These ignored ones are copied into it.
{_setting_line("copy", None, detected.env_files or [".env"])}
# Runs in each new worktree, and before each check.
{_setting_line("setup", detected.setup, "make setup")}

[integration]
# A branch merges only if the merged tree passes this. You are asked if it changes what a test expects.
{_setting_line("check", detected.check, "make test")}
{_setting_line("proof", "require", None)}
# Merge whatever passes, without asking you.
{_setting_line("mode", None, "auto")}

[limits]
# Work on a branch pauses once it has cost this much.
{_setting_line("assignment_usd", None, 10)}
"""


def write_new(root: Path, text: str) -> Source:
    path = root / PROJECT_FOLDER / CONFIG_FILE
    path.parent.mkdir(exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content := text.encode())
    except FileExistsError as error:
        message = (
            f"{path} exists already, and stays as it is. Edit it and run `herdsman trust`, "
            "or move it away and run `herdsman init` again."
        )
        raise HerdsmanError(Code.CONFLICT, message) from error
    return Source(path, content)


def _setting_line(name: str, value: str | None, example: object) -> str:
    """Format a setting as TOML. With no `value`, format `example` and comment it out."""
    line = tomlkit.dumps({name: value or example}).strip()
    return line if value else f"# {line}"
