from pathlib import Path

import pytest

from herdsman.harness.catalog import choose_program
from herdsman.home import Home
from herdsman.model.roles import Role
from herdsman.settings.schema import Settings
from tests.rig.waiting import refused

MINE = {"harnesses": {"mine": {"command": ["mine"]}}}
MIXED = {**MINE, "harness": "builtin", "model": "big", "roles": {"lead": {"harness": "mine"}}}


def choose(settings, harness=None, model=None):
    program = choose_program(Home(Path("/home")), Settings.model_validate(settings), Role.LEAD, harness, model)
    return program.name, program.model


@pytest.mark.parametrize(
    ("settings", "asked", "chosen"),
    [
        (MINE, {}, ("mine", None)),
        ({"model": "big"}, {}, ("builtin", "big")),
        ({"model": "big", "roles": {"lead": {"model": "small"}}}, {}, ("builtin", "small")),
        (MIXED, {}, ("mine", None)),
        (MIXED, {"harness": "builtin"}, ("builtin", "big")),
        (MIXED, {"model": "other"}, ("mine", "other")),
    ],
)
def test_the_nearest_choice_wins_and_a_model_stays_with_its_harness(settings, asked, chosen):
    assert choose(settings, **asked) == chosen


def test_with_no_harness_the_error_says_how_to_get_one():
    with refused("not_found", "/home/config.toml", 'harness = "builtin"', "[harnesses.mine]"):
        choose({})


def test_an_unknown_harness_lists_those_that_there_are():
    with refused("not_found", "mine, builtin"):
        choose(MINE, harness="mien")
