import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from herdsman.cli.parser import build_parser
from tests.rig.herd import outcome_of


def test_every_command_has_an_example_that_parses_and_help_that_fits():
    for command in (parser := build_parser()).descendants():
        shown = command.format_help()
        assert command.examples, command.prog
        for example in command.examples:
            assert example.startswith(command.prog)
            assert example in shown
            parser.parse_args(shlex.split(example.partition(" < ")[0])[1:])
    assert max(map(len, parser.format_help().splitlines())) < 80


def test_no_command_or_a_misspelt_one_shows_the_way(cold_herd):
    bare, misspelt = cold_herd.shell(), cold_herd.shell("aprove")
    assert (bare.returncode, "Examples:" in bare.stderr) == (2, True)
    assert (misspelt.returncode, "there is `approve`" in misspelt.stderr) == (2, True)


@pytest.mark.parametrize("command", ["--help", "--version", "status", "log absent --json", "completion bash", "events"])
def test_a_closed_pipe_is_left_quietly(herd, manager, command):
    reading, writing = os.pipe()
    os.close(reading)
    ended = outcome_of(herd.spawn(*command.split(), stdout=writing))
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, "")


@pytest.mark.slow
def test_bash_completes_commands_flags_and_live_names_and_starts_no_hub(cold_herd):
    def offers(line):
        script = f"""
            eval "$(herdsman completion bash)"
            COMP_LINE='{line}' COMP_POINT={len(line)} COMP_TYPE=9
            $(complete -p herdsman | sed 's/.*-F \\([^ ]*\\).*/\\1/') herdsman 2> /dev/null
            echo ${{COMPREPLY[@]}}"""
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        bash = subprocess.run(["bash", "-c", script], env=cold_herd.environment | path, capture_output=True, check=True)
        return bash.stdout.decode().split()

    assert (offers("herdsman appro"), offers("herdsman run --au")) == (["approvals", "approve"], ["--auto-merge"])
    assert (offers("herdsman log m"), cold_herd.home.is_held()) == ([], False)
    cold_herd.start_hub()
    cold_herd.lead(cold_herd.join("manager"), "fix/login")
    assert (offers("herdsman log m"), offers("herdsman diff ")) == (["manager"], ["fix/login"])
