"""The repository's AGENTS.md reaches the model of each harness."""

import pytest

from tests.real_harnesses.programs import PROGRAMS, Builtin
from tests.real_harnesses.test_story import assigned_lead

RULE = "Spell café with its accent."
OWN_FILES = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}


@pytest.mark.parametrize("program", [*PROGRAMS.values(), Builtin()], ids=lambda program: program.name)
def test_a_lead_has_a_rule_once_and_keeps_the_programs_own_file(herd, manager, cast, program):
    for name in OWN_FILES.values():
        herd.repo.commit(name, f"This is the person's {name}.\n")
    herd.repo.commit("AGENTS.md", f"\ufeff# Rules\r\n\r\n{RULE}\r\n")

    shown = assigned_lead(herd, manager, program, cast(program)).request.text

    assert shown.count(RULE) == 1
    if name := OWN_FILES.get(program.name):
        assert f"This is the person's {name}." in shown
