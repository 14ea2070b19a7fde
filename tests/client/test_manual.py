"""Runs each Python example of docs/code-mode.md."""

import re
from pathlib import Path

import pytest

from tests.rig.herd import outcome_of

PAGE = (Path(__file__).parents[2] / "docs/code-mode.md").read_text()
AS_A_MANAGER, AS_AN_AGENTS_SCRIPT, WITH_ASYNCIO = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.slow
def test_the_examples_do_what_the_page_says(herd, python):
    script = python("-c", AS_A_MANAGER)
    lead = herd.launch_of()
    lead.receive("task")
    lead.folder.commit("verbose.py")
    lead.finish()
    assert outcome_of(script).stdout == "confirmation_required\n"

    alone = python("-c", AS_AN_AGENTS_SCRIPT, env={"HERDSMAN_TOKEN": herd.join("lead").token})
    assert outcome_of(alone).stdout.startswith("Nobody to tell: You have no supervisor")
    assert outcome_of(python("-c", WITH_ASYNCIO)).stdout == "document-the-parser document-the-printer\n"
