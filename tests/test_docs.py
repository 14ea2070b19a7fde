import re
from pathlib import Path

import pytest

from herdsman.harness.catalog import CATALOG
from herdsman.hub.wiring import TOOLS
from herdsman.policy.cases import run_cases
from herdsman.policy.rulebook import bundled_policies, combine
from herdsman.settings.parsing import parse_settings
from herdsman.settings.schema import RoleSettings
from herdsman.settings.sources import Source

ROOT = Path(__file__).parent.parent


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return [Source(Path(page), block.encode()) for block in blocks]


def test_the_settings_that_a_new_user_copies_are_valid_together():
    settings = parse_settings(*examples("getting-started.md", "toml"))
    assert (settings.harness, settings.integration.check) == ("builtin", ".venv/bin/pytest -q")


@pytest.mark.parametrize("page", ["harnesses.md", "settings.md"])
def test_the_example_settings_are_valid(page):
    assert parse_settings(*examples(page, "toml")).roles.lead != RoleSettings()


def test_the_versions_said_to_be_tested_are_the_pinned_ones():
    page = (ROOT / "docs/harnesses.md").read_text()
    assert [version for entry in CATALOG.values() for version in entry.packages.values() if version not in page] == []


def test_the_example_policies_pass_the_example_case(tmp_path):
    (case,) = examples("policies.md", "toml")
    (tmp_path / "case.toml").write_bytes(case.content)
    policies = combine((*bundled_policies(), *examples("policies.md", "cedar")))
    assert [outcome.failure for outcome in run_cases(tmp_path, policies)] == [None]


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_each_tool_is_listed_with_its_arguments(tool):
    row = re.search(rf"^\| `{tool.name}` \|[^|]*\|([^|]*)\|", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    arguments = [name if field.is_required() else f"{name}?" for name, field in tool.arguments.model_fields.items()]
    assert row[1].strip(" `") == ", ".join(arguments)
